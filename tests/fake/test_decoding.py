"""Single values, patches and versions, on the fake and on the real server."""

import contextlib
import itertools
import json
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.fake.bodies import DEFINITIONS, configmap, gadget
from tests.fake.mutations import KINDS
from tests.fake.rest import STRATEGIC, Collection, differences, version
from tests.support.manifests import crd
from tests.support.waiting import eventually_blocking
from tools.built_in_kinds import collection_path

_namespaces = (f"decoding-{number}" for number in itertools.count())


@pytest.fixture
def on_both(fake_api, real_api):
    """Runs a function on each server, and returns its result, which must be the same."""
    namespace = next(_namespaces)

    def run(act):
        def result(api):
            api.send("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
            return act(lambda root, it: Collection(api, f"{root}/namespaces/{namespace}/{it}"))

        fake, real = result(fake_api), result(real_api)
        assert not list(differences(fake, real))
        return real

    return run


def template(name, *containers, **spec):
    spec["containers"] = [{"name": "a", "image": "a"} | it for it in containers or [{}]]
    head = {"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": name}}
    return head | {"template": {"spec": spec}}


def test_quantities_are_checked_and_made_canonical(on_both):
    numbers = "0 1 +1 -1 01 0.5 .5 5. 1.5 1.500 1000 1024 1536 0.0001 1e-12 12345678901 1.2.3"
    suffixes = ["", "n", "m", "k", "K", "M", "Ki", "Gi", "e3", "E2", "e-2", "e", " ", "mi"]
    written = [a + b for a in numbers.split() for b in suffixes] + ["", 0.5, 2, 1.0, None]

    def act(collection):
        templates = collection("/api/v1", "podtemplates")
        found = {}
        for size in written:
            body = template("a", volumes=[{"name": "a", "emptyDir": {"sizeLimit": size}}])
            reply = templates.create(body, dryRun="All")
            if reply.code != 422:
                spec = reply.body.get("template", {}).get("spec", {})
                found[repr(size)] = spec.get("volumes", reply.code)
        return {key: it for key, it in found.items() if "'-" not in key or it == 400}

    found = on_both(act)
    assert found["0.5"] == [{"name": "a", "emptyDir": {"sizeLimit": "500m"}}]
    assert found["'1K'"] == 400


@pytest.mark.parametrize(
    ("spec", "code"),
    [
        ({"renewTime": "2024-05-01T23:30:00.123456-02:00"}, 201),
        ({"renewTime": "2024-05-01T12:00:00.1234567Z"}, 400),
        ({"renewTime": "2024-05-01t12:00:00.123456z"}, 400),
        ({"renewTime": "2024-02-30T12:00:00.123456Z"}, 400),
        ({"renewTime": ""}, 400),
        ({"leaseTransitions": 2**31 - 1, "holderIdentity": ""}, 201),
        ({"leaseTransitions": 2**31}, 400),
    ],
)
def test_times_and_integers_must_fit_their_types(on_both, spec, code):
    def act(collection):
        leases = collection("/apis/coordination.k8s.io/v1", "leases")
        reply = leases.create({"metadata": {"name": "a"}, "spec": spec})
        return [reply.code, reply.body.get("spec")]

    assert on_both(act)[0] == code


def test_a_custom_object_gets_whole_numbers_and_a_warning_of_each_unknown_field(on_both):
    def act(collection):
        body = gadget("a", size=1.0, colour="red")
        body["metadata"]["label"] = "x"
        reply = collection("/apis/example.com/v1", "gadgets").create(body)
        return [repr(reply.ok["spec"]["size"]), sorted(reply.warnings)]

    warnings = [f'299 - "unknown field \\"{it}\\""' for it in ("metadata.label", "spec.colour")]
    assert on_both(act) == ["1", warnings]


async def test_a_manifest_may_write_a_whole_number_with_a_point(fake_cluster, tmp_path):
    path = tmp_path / "class.json"
    head = '"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass"'
    path.write_text(f'{{{head}, "metadata": {{"name": "a"}}, "value": 1.0}}')
    await fake_cluster.load(path)
    with contextlib.closing(HTTPConnection(urlsplit(fake_cluster.url).netloc)) as connection:
        connection.request("GET", "/apis/scheduling.k8s.io/v1/priorityclasses/a")
        assert repr(json.load(connection.getresponse())["value"]) == "1"


def test_the_same_apply_a_second_later_is_a_change_only_where_the_server_makes_it_one(
    fake_api, real_api
):
    bodies = {
        "podtemplates": [
            template("args", {"args": []}),
            template("env", {"env": []}),
            template("null", {"args": None}),
            template("zero", hostNetwork=False, nodeSelector={}),
            template("quantity", {"resources": {"limits": {"cpu": 0.5}}}),
        ],
        "configmaps": [
            configmap("labels", {"a": "b"}, labels={}),
            configmap("shared", {"a": "b"}, labels={}),
            configmap("time", {"a": "b"}, creationTimestamp=None),
        ],
        "gadgets": [
            gadget("list", args=[], tags=[], size=1.0),
            gadget("a", size=1) | {"metadata": {"name": "empty-labels", "labels": {}}},
            gadget("a", size=1) | {"metadata": {"name": "no-finalizers", "finalizers": []}},
            gadget("a", size=1) | {"metadata": {"name": "no-time", "creationTimestamp": None}},
        ],
    }

    def apply(api, plural, body, manager="one"):
        root = "/apis/example.com/v1" if plural == "gadgets" else "/api/v1"
        return Collection(api, f"{root}/namespaces/default/{plural}").apply(manager, body).ok

    def apply_all(api):
        applied = [apply(api, plural, it) for plural, some in bodies.items() for it in some]
        return {it["metadata"]["name"]: version(it) for it in applied}

    def settled(api):
        apply_all(api)
        versions = apply_all(api)
        # Managers are sorted by time, so the other one writes last, whenever a second ends.
        shared = apply(api, "configmaps", configmap("shared", {"c": "d"}), "two")
        return versions | {"shared": version(shared)}

    apis = fake_api, real_api
    before = [settled(api) for api in apis]
    time.sleep(1.01 - time.time() % 1)
    fake, real = [
        {name for name, it in apply_all(api).items() if it != versions[name]}
        for api, versions in zip(apis, before, strict=True)
    ]
    assert fake == real
    assert {"empty-labels", "shared"} <= real
    assert "args" not in real


def named(*names):
    return [{"name": it} for it in names]


@pytest.mark.parametrize(
    "patch",
    [
        {"$setElementOrder/containers": named("c", "a")},
        {
            "$setElementOrder/containers": named("d", "b"),
            "containers": [{"name": "d", "image": "d"}],
        },
        {"$setElementOrder/containers": named("a", "b"), "containers": named("b", "a")},
        {"$setElementOrder/containers": "a"},
        {"containers": [{"name": "b", "$patch": "delete"}, {"name": "d", "image": "d"}]},
        {"containers": [{"$patch": "replace"}, {"name": "d", "image": "d"}]},
        {"containers": [{"name": "c", "args": ["x"]}, {"name": "a", "env": named("X")}]},
        {"containers": [{"image": "d"}]},
        {"containers": [{"name": "a", "$patch": "explode"}]},
        {
            "volumes": [
                {"name": "v", "$retainKeys": ["name", "secret"], "secret": {"secretName": "s"}}
            ]
        },
        {"volumes": [{"name": "v", "$retainKeys": ["name"], "secret": {"secretName": "s"}}]},
        {"nodeSelector": {"$patch": "replace", "c": "d"}},
        {"nodeSelector": {"$patch": "delete"}},
        {"nodeSelector": {"a": None, "c": "d"}},
        {"affinity": {"$patch": "delete"}},
        {"tolerations": [{"key": "b", "operator": "Exists"}]},
    ],
)
def test_a_strategic_patch_follows_its_directives(on_both, patch):
    def act(collection):
        templates = collection("/api/v1", "podtemplates")
        spec = {
            "volumes": [{"name": "v", "emptyDir": {}}],
            "nodeSelector": {"a": "b"},
            "tolerations": [{"key": "a", "operator": "Exists"}],
        }
        assert templates.create(template("a", *named("a", "b", "c"), **spec)).ok
        reply = templates.patch("a", {"template": {"spec": patch}}, STRATEGIC)
        return [reply.code, reply.body.get("template")]

    on_both(act)


def test_a_strategic_patch_deletes_from_a_list_of_text_and_orders_it(on_both):
    def act(collection):
        configmaps = collection("/api/v1", "configmaps")
        assert configmaps.create(configmap("a", finalizers=["a.io/a", "a.io/b"])).ok
        metadata = {
            "$deleteFromPrimitiveList/finalizers": ["a.io/a"],
            "$setElementOrder/finalizers": ["a.io/b", "a.io/c"],
            "finalizers": ["a.io/c"],
        }
        return configmaps.patch("a", {"metadata": metadata}, STRATEGIC).ok["metadata"]["finalizers"]

    assert on_both(act) == ["a.io/b", "a.io/c"]


def test_an_event_is_served_in_both_groups(on_both):
    def act(collection):
        old, new = collection("/api/v1", "events"), collection("/apis/events.k8s.io/v1", "events")
        about = {"name": "web", "namespace": old.path.split("/")[-2]}
        assert old.create({"metadata": {"name": "a"}, "involvedObject": about, "message": "Hi"}).ok
        assert new.patch("a", {"metadata": {"labels": {"a": "b"}}}).ok
        listed = new.list(fieldSelector="regarding.name=web").ok["items"]
        return [it | {"metadata": it["metadata"]["labels"]} for it in [*listed, old.get("a").ok]]

    new, old = on_both(act)
    assert new["note"] == old["message"] == "Hi"


def test_an_autoscaler_is_served_in_both_versions(on_both):
    def act(collection):
        old, new = (
            collection(f"/apis/autoscaling/{it}", "horizontalpodautoscalers") for it in ("v1", "v2")
        )
        spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"}}
        created = old.create({"metadata": {"name": "a"}, "spec": spec | {"maxReplicas": 2}}).ok
        assert old.patch("a", {"spec": {"targetCPUUtilizationPercentage": 30}}).ok
        return [it | {"metadata": {}} for it in (created, new.get("a").ok, old.get("a").ok)]

    assert on_both(act)[1]["spec"]["metrics"][0]["resource"]["target"]["averageUtilization"] == 30


def test_the_old_autoscaler_version_is_refused_where_it_would_lose_fields(fake_api):
    path = "/apis/autoscaling/{}/namespaces/default/horizontalpodautoscalers"
    spec = {"scaleTargetRef": {"kind": "Deployment", "name": "a"}, "maxReplicas": 2, "behavior": {}}
    assert (
        Collection(fake_api, path.format("v2")).create({"metadata": {"name": "a"}, "spec": spec}).ok
    )
    reply = Collection(fake_api, path.format("v1")).patch("a", {"spec": {"maxReplicas": 3}})
    assert reply.body["message"].startswith("the fake cluster does not implement autoscaling/v1")


@pytest.mark.parametrize("name", ["Binding", "TokenReview", "SelfSubjectReview"])
def test_a_kind_that_is_never_stored_is_refused_by_name(fake_api, name):
    [kind] = [it for it in KINDS if it["kind"] == name]
    reply = fake_api.send("POST", collection_path(kind, "default"), {})
    assert reply.body["message"] == f"the fake cluster does not implement the creation of a {name}"
    assert fake_api.send("GET", collection_path(kind, "default")).code == 405


def test_a_deprecated_version_of_a_custom_kind_warns(fake_api, real_api):
    names = ["v1", "v1beta1", "v1alpha1"]
    definition = crd("old.example.com", "Rivet", versions=names)
    definition["spec"]["versions"][1]["deprecated"] = True
    definition["spec"]["versions"][2] |= {"deprecated": True, "deprecationWarning": "Move on."}

    def is_served(collection):
        # The real server's 404 for an unknown group is plain text.
        with contextlib.suppress(json.JSONDecodeError):
            return collection.list().code == 200

    def warnings(api):
        rivets = [Collection(api, f"/apis/old.example.com/{it}/rivets") for it in names]
        assert Collection(api, DEFINITIONS).create(definition).ok
        eventually_blocking(lambda: is_served(rivets[0]))
        found = [it.list().warnings for it in rivets]
        assert Collection(api, DEFINITIONS).delete(definition["metadata"]["name"]).ok
        return found

    advice = "old.example.com/v1beta1 Rivet is deprecated; use old.example.com/v1 Rivet"
    expected = [[], [f'299 - "{advice}"'], ['299 - "Move on."']]
    assert warnings(fake_api) == warnings(real_api) == expected
