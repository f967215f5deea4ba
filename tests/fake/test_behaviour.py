"""What a client may rely on. Every test runs on the fake and on the real server."""

import itertools
import re

import pytest

from tests.fake.bodies import DEFINITIONS, configmap, gadget, owned_by
from tests.fake.rest import APPLY, JSON_PATCH, STRATEGIC, Collection, names, version
from tests.support.manifests import crd, deployment, pod
from tests.support.waiting import eventually_blocking

HOLD = ["example.com/hold"]
RELEASE = {"metadata": {"finalizers": None}}
INVALID, BAD_REQUEST, CONFLICT = (422, "Invalid"), (400, "BadRequest"), (409, "Conflict")


@pytest.fixture
def configmaps(kind):
    return kind("configmaps")


@pytest.fixture
def gadgets(kind):
    return kind("gadgets", "example.com")


@pytest.fixture
def deployments(kind):
    return kind("deployments", "apps")


def take(events, count):
    taken = itertools.islice(events, count)
    return [(event["type"], event["object"]["metadata"].get("name")) for event in taken]


def owners(body):
    return {it["manager"]: it["fieldsV1"] for it in body["metadata"]["managedFields"]}


class TestDiscovery:
    def test_groups_name_their_preferred_version(self, api):
        groups = {it["name"]: it for it in api.send("GET", "/apis").ok["groups"]}
        assert groups["apps"]["preferredVersion"]["groupVersion"] == "apps/v1"
        assert groups["example.com"]["preferredVersion"]["version"] == "v1"
        assert api.send("GET", "/api").ok["versions"] == ["v1"]

    @pytest.mark.parametrize(
        ("path", "plural", "expected"),
        [
            ("/api/v1", "nodes", ("Node", False, ["no"])),
            ("/apis/apps/v1", "deployments", ("Deployment", True, ["deploy"])),
            ("/apis/example.com/v1", "gadgets", ("Gadget", True, ["gd"])),
        ],
    )
    def test_a_resource_has_its_kind_scope_and_short_names(self, api, path, plural, expected):
        served = {it["name"]: it for it in api.send("GET", path).ok["resources"]}
        assert tuple(served[plural][it] for it in ("kind", "namespaced", "shortNames")) == expected
        assert f"{plural}/status" in served

    def test_it_cannot_be_written_to(self, api):
        assert api.send("POST", "/apis/apps/v1", {}).code == 405

    def test_a_definition_serves_all_its_versions_until_it_is_deleted(self, api, namespace):
        definitions = Collection(api, DEFINITIONS)
        assert definitions.create(crd("short.example.com", "Bolt", ["v1", "v2"])).code == 201

        def established():
            conditions = definitions.get("bolts.short.example.com").ok["status"]["conditions"]
            return ("Established", "True") in [
                (it["type"], it["status"]) for it in conditions or []
            ]

        # Until then, the scope may still change.
        eventually_blocking(established)
        assert definitions.get("bolts.short.example.com").ok["status"]["storedVersions"] == ["v1"]
        moved = definitions.patch("bolts.short.example.com", {"spec": {"scope": "Cluster"}})
        assert moved.refusal == INVALID

        def serves(name):
            groups = api.send("GET", "/apis").ok["groups"]
            return [it["preferredVersion"]["version"] for it in groups if it["name"] == name]

        eventually_blocking(lambda: serves("short.example.com") == ["v2"])
        assert definitions.delete("bolts.short.example.com").code == 200
        eventually_blocking(lambda: not serves("short.example.com"))


class TestNamespaces:
    def test_a_new_one_is_active_and_labelled_with_its_name(self, namespaces, namespace):
        made = namespaces.get(namespace).ok
        assert made["status"] == {"phase": "Active"}
        assert made["metadata"]["labels"] == {"kubernetes.io/metadata.name": namespace}

    def test_each_has_its_own_objects(self, api, kind, configmaps, namespace, new_namespace):
        other = kind("configmaps", namespace=new_namespace())
        for each, name in [(configmaps, "a"), (other, "a"), (other, "b")]:
            assert each.create(configmap(name, labels={"run": namespace})).code == 201
        assert names(configmaps.list()) == ["a"]
        everywhere = api.send("GET", "/api/v1/configmaps", labelSelector=f"run={namespace}")
        assert sorted(names(everywhere)) == ["a", "a", "b"]

    def test_nothing_is_made_in_an_absent_one(self, kind):
        reply = kind("configmaps", namespace="absent").create(configmap("a"))
        assert (reply.code, reply.body["message"]) == (404, 'namespaces "absent" not found')

    def test_nothing_is_made_in_a_terminating_one(self, namespaces, namespace, configmaps):
        assert configmaps.create(configmap("held", finalizers=HOLD)).code == 201
        assert namespaces.delete(namespace).ok["status"]["phase"] == "Terminating"
        eventually_blocking(lambda: configmaps.create(configmap("a"), dryRun="All").code == 403)
        causes = configmaps.create(configmap("a")).causes
        assert causes == [("NamespaceTerminating", "metadata.namespace")]

    def test_a_body_may_not_name_another(self, configmaps):
        assert configmaps.create(configmap("a", namespace="default")).refusal == BAD_REQUEST

    def test_they_cannot_be_deleted_as_a_collection(self, api, namespaces):
        assert api.send("DELETE", namespaces.path, labelSelector="no=such").code == 405


class TestCreating:
    @pytest.mark.parametrize(
        "name", ["Upper", "a_b", "-a", "a..b", "a" * 254], ids=lambda it: it[:5]
    )
    def test_a_name_must_be_a_subdomain(self, configmaps, name):
        reply = configmaps.create(configmap(name))
        assert (reply.refusal, reply.causes) == (INVALID, [("FieldValueInvalid", "metadata.name")])

    def test_a_name_is_required(self, configmaps):
        assert configmaps.create({}).causes == [("FieldValueRequired", "metadata.name")]

    def test_a_namespace_has_no_dot_in_its_name(self, namespaces):
        assert namespaces.create({"metadata": {"name": "a.b"}}).refusal == INVALID

    @pytest.mark.parametrize(
        "body",
        [
            configmap("a", labels={"app": "two words"}),
            configmap("a", annotations={"a/b/c": ""}),
            configmap("a", annotations={"a": "x" * 2**18}),
            configmap("a", finalizers=["bare"]),
            configmap("a", finalizers=["orphan", "foregroundDeletion"]),
            configmap("a", ownerReferences=[{"name": "b"}]),
            configmap("a", {"a/b": ""}),
            configmap("a", {"..": ""}),
            configmap("a", {"a": "x" * (2**20 + 1)}),
            configmap("a", {"a": ""}) | {"binaryData": {"a": ""}},
        ],
    )
    def test_bad_metadata_and_data_are_invalid(self, configmaps, body):
        assert configmaps.create(body).refusal == INVALID

    @pytest.mark.parametrize(
        "body",
        [
            b"{",
            configmap("a", {"a": 1}),
            configmap("a") | {"immutable": "yes"},
            configmap("a") | {"binaryData": {"a": "!"}},
            configmap("a") | {"kind": "Secret"},
        ],
    )
    def test_a_body_of_the_wrong_shape_is_a_bad_request(self, configmaps, body):
        assert configmaps.create(body).refusal == BAD_REQUEST

    def test_generated_names_share_their_stem(self, configmaps):
        made = [configmaps.create(configmap("", generateName="job-")).ok for _ in range(2)]
        first, second = (it["metadata"]["name"] for it in made)
        assert first != second
        assert re.fullmatch("job-[a-z0-9]{5}", first)

    def test_an_object_that_is_made_again_has_a_new_uid(self, configmaps):
        first = configmaps.create(configmap("a")).ok["metadata"]["uid"]
        assert configmaps.delete("a").ok["details"]["uid"] == first
        assert configmaps.create(configmap("a", uid=first)).ok["metadata"]["uid"] != first

    def test_a_dry_run_stores_nothing(self, configmaps):
        assert configmaps.create(configmap("a"), dryRun="All").code == 201
        kept = configmaps.create(configmap("b")).ok
        assert configmaps.patch("b", {"data": {"k": "v"}}, dryRun="All").ok["data"] == {"k": "v"}
        assert configmaps.delete("b", {"dryRun": ["All"]}).code == 200
        assert (names(configmaps.list()), configmaps.get("b").ok) == (["b"], kept)

    def test_a_secret_encodes_its_plain_data(self, kind):
        made = kind("secrets").create({"metadata": {"name": "a"}, "stringData": {"k": "v"}}).ok
        assert (made["data"], made["type"], "stringData" in made) == (
            {"k": "dg=="},
            "Opaque",
            False,
        )

    def test_unknown_fields_are_dropped_or_refused_if_strict(self, configmaps, gadgets):
        for each, body in [
            (configmaps, configmap("a") | {"typo": 1}),
            (configmaps, configmap("b", typo=1)),
            (gadgets, gadget("a", typo=1)),
            (gadgets, gadget("b") | {"metadata": {"name": "b", "typo": 1}}),
        ]:
            assert each.create(body, fieldValidation="Strict").refusal == BAD_REQUEST
            assert "typo" not in str(each.create(body).ok)

    def test_a_schema_fills_in_defaults(self, gadgets):
        spec = {"step": 10, "source": {"url": "u"}}
        assert gadgets.create(gadget("a", **spec)).ok["spec"] == spec | {"mode": "slow"}

    @pytest.mark.parametrize(
        "spec",
        [
            {"size": "big"},
            {"size": -1},
            {"mode": "other"},
            {"parts": [{"count": 1}]},
            {"parts": [{"name": "a"}, {"name": "a", "count": 1}]},
            {"tags": ["a", "a"]},
            {"step": 7},
            {"step": 15},
            {"source": {}},
            {"source": {"url": "u", "file": "f"}},
        ],
        ids=str,
    )
    def test_what_breaks_the_schema_is_invalid(self, gadgets, spec):
        assert gadgets.create(gadget("a", **spec)).refusal == INVALID

    def test_a_pattern_must_match_somewhere_in_the_text(self, gadgets):
        expected = {"a1": 201, "--a1": 201, "<a>": 201, "a": 422, "a1\n": 422, "": 422}
        made = {it: gadgets.create(gadget("a", code=it), dryRun="All").code for it in expected}
        assert made == expected

    @pytest.mark.parametrize(
        ("name", "good", "bad"),
        [
            ("date", ["2024-02-29"], ["2023-02-29", "20240229", ""]),
            (
                "date-time",
                ["2024-02-29T23:59:59Z", "2024-02-29t01:00:00.5+01:00"],
                ["2024-02-29", "2024-02-29T24:00:00Z", "2024-02-29T01:00:00"],
            ),
            ("duration", ["0", "1h30m", "-1.5s", "3 days", "2w"], ["5", "soon", "1y", ""]),
            ("byte", ["YQ==", "YWI=", "YWJj"], ["YQ", "a-b_", "YQ=a", ""]),
            ("uuid", ["0123abcd-0000-0000-0000-0123456789AB", "a" * 32], ["a" * 31, "g" * 32]),
            ("uuid4", ["00000000-0000-4000-8000-000000000000"], ["0" * 32]),
            ("ipv4", ["192.0.2.1", "192.0.02.1"], ["192.0.2", "192.0.2.256", "::1"]),
            ("ipv6", ["::1", "::ffff:192.0.2.1"], ["192.0.2.1", ":::", "fe80::1%lo"]),
            ("cidr", ["192.0.2.1/24", "::/128"], ["192.0.2.0", "192.0.2.0/33", "::/129"]),
            ("mac", ["00:00:5e:00:53:01", "0000.5e00.5301"], ["00:00:5e:00:53", "00:00-5e"]),
            ("hexcolor", ["#fff", "00FF00"], ["#ffff"]),
            ("ssn", ["000-00-0000"], ["000000000"]),
            ("made-up", ["anything"], []),
        ],
    )
    def test_a_value_must_fit_its_format(self, gadgets, name, good, bad):
        def code(value):
            return gadgets.create(gadget("a", formats={name: value}), dryRun="All").code

        expected = dict.fromkeys(good, 201) | dict.fromkeys(bad, 422)
        assert {value: code(value) for value in expected} == expected

    @pytest.mark.parametrize(
        "containers", [[], [{"name": "c"}], [{"image": "i"}], [{"name": "c", "image": "i"}] * 2]
    )
    def test_a_pod_needs_containers_with_images_and_distinct_names(self, kind, containers):
        assert (
            kind("pods").create(pod("a") | {"spec": {"containers": containers}}).refusal == INVALID
        )


class TestUpdating:
    def test_a_stale_version_conflicts(self, configmaps):
        old = configmaps.create(configmap("a")).ok
        new = configmaps.replace("a", old | {"data": {"k": "1"}}).ok
        assert int(version(new)) > int(version(old))
        assert configmaps.replace("a", old).refusal == CONFLICT
        stale = {"metadata": {"resourceVersion": version(old)}, "data": {"k": "2"}}
        assert configmaps.patch("a", stale).refusal == CONFLICT
        assert configmaps.get("a").ok == new

    def test_a_write_that_changes_nothing_keeps_the_version(self, configmaps):
        made = configmaps.create(configmap("a", {"k": "v"})).ok
        assert configmaps.replace("a", made).ok == made
        assert configmaps.patch("a", {"data": {"k": "v"}}).ok == made

    def test_only_a_custom_resource_needs_a_version_to_be_replaced(self, configmaps, gadgets):
        for each, body, code in [(configmaps, configmap("a"), 200), (gadgets, gadget("a"), 422)]:
            assert each.create(body).code == 201
            assert each.replace("a", body).code == code

    def test_replacing_what_is_absent_makes_a_lease_but_no_configmap(self, kind, configmaps):
        body = {"metadata": {"name": "a"}}
        assert kind("leases", "coordination.k8s.io").replace("a", body).code == 201
        assert configmaps.replace("a", body).code == 404

    def test_name_and_uid_cannot_change(self, configmaps):
        assert configmaps.create(configmap("a")).code == 201
        assert configmaps.replace("a", configmap("b")).refusal == BAD_REQUEST
        assert configmaps.replace("a", configmap("a", uid="other")).refusal == CONFLICT
        assert configmaps.patch("a", {"metadata": {"uid": "other"}}).refusal == INVALID

    def test_generation_counts_changes_to_the_spec_alone(self, gadgets):
        made = [
            gadgets.create(gadget("a")),
            gadgets.patch("a", {"metadata": {"labels": {"k": "v"}, "generation": 9}}),
            gadgets.patch("a/status", {"status": {"seen": 1}}),
            gadgets.patch("a", {"spec": {"size": 2}}),
        ]
        assert [it.ok["metadata"]["generation"] for it in made] == [1, 1, 1, 2]

    def test_status_is_written_through_its_subresource_alone(self, gadgets):
        assert "status" not in gadgets.create(gadget("a") | {"status": {"seen": 1}}).ok
        both = {"spec": {"size": 1}, "status": {"seen": 2}}
        after = gadgets.patch("a/status", both).ok
        assert (after["spec"], after["status"]) == ({"mode": "slow"}, {"seen": 2})
        assert gadgets.patch("a", {"status": {"seen": 3}}).ok["status"] == {"seen": 2}

    def test_a_built_in_status_write_may_carry_annotations(self, deployments):
        assert deployments.create(deployment("a")).code == 201
        metadata = {"annotations": {"k": "v"}, "labels": {"k": "v"}}
        after = deployments.patch("a/status", {"metadata": metadata, "spec": {"replicas": 5}}).ok
        assert (after["metadata"]["annotations"], after["spec"]["replicas"]) == ({"k": "v"}, 1)
        assert ("labels" in after["metadata"], after["metadata"]["generation"]) == (False, 1)

    def test_a_kind_without_status_has_no_such_subresource(self, configmaps):
        assert configmaps.create(configmap("a")).code == 201
        assert configmaps.patch("a/status", {}).code == 404

    def test_immutable_fields_stay(self, kind, configmaps, deployments):
        role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "r"}
        template = {"spec": pod("a")["spec"] | {"restartPolicy": "Never"}}
        job = {"metadata": {"name": "a"}, "spec": {"template": template}}
        binding = {"metadata": {"name": "a"}, "roleRef": role}
        for each, body, change in [
            (configmaps, configmap("a") | {"immutable": True}, {"data": {"k": "v"}}),
            (deployments, deployment("a"), {"spec": {"selector": {"matchLabels": {"app": None}}}}),
            (kind("pods"), pod("a"), {"spec": {"hostname": "other"}}),
            (kind("jobs", "batch"), job, {"spec": {"template": {"spec": {"hostname": "other"}}}}),
            (kind("rolebindings", role["apiGroup"]), binding, {"roleRef": {"name": "other"}}),
        ]:
            assert each.create(body).code == 201
            assert each.patch("a", change).refusal == INVALID, each.path


class TestPatching:
    def test_a_merge_patch_merges_maps_replaces_lists_and_removes_nulls(self, gadgets):
        assert gadgets.create(gadget("a", settings={"a": "1", "b": "2"}, tags=["x"])).code == 201
        patch = {"spec": {"settings": {"a": None, "c": "3"}, "tags": ["y"]}}
        spec = gadgets.patch("a", patch).ok["spec"]
        assert (spec["settings"], spec["tags"]) == ({"b": "2", "c": "3"}, ["y"])

    def test_a_json_patch_happens_whole_or_not_at_all(self, configmaps):
        assert configmaps.create(configmap("a", {"k": "1"})).code == 201
        steps = [
            {"op": "add", "path": "/data/new", "value": "x"},
            {"op": "test", "path": "/data/k", "value": "2"},
        ]
        assert configmaps.patch("a", steps, JSON_PATCH).refusal == INVALID
        assert configmaps.get("a").ok["data"] == {"k": "1"}
        assert configmaps.patch("a", steps[:1], JSON_PATCH).ok["data"] == {"k": "1", "new": "x"}

    def test_a_strategic_patch_merges_containers_by_name(self, kind):
        assert kind("pods").create(pod("a", images=["web:1", "log:1"])).code == 201
        patch = {"spec": {"containers": [{"name": "c1", "image": "log:2"}]}}
        containers = kind("pods").patch("a", patch, STRATEGIC).ok["spec"]["containers"]
        assert [it["image"] for it in containers] == ["web:1", "log:2"]

    def test_a_strategic_patch_replaces_the_ports_of_an_endpoint_slice(self, kind):
        slices = kind("endpointslices", "discovery.k8s.io")
        body = {"metadata": {"name": "a"}, "addressType": "IPv4", "ports": [{"port": 1}]}
        assert slices.create(body).code == 201
        ports = slices.patch("a", {"ports": [{"port": 2}]}, STRATEGIC).ok["ports"]
        assert [it["port"] for it in ports] == [2]

    def test_a_custom_resource_takes_no_strategic_patch(self, gadgets):
        assert gadgets.create(gadget("a")).code == 201
        assert gadgets.patch("a", {}, STRATEGIC).refusal == (415, "UnsupportedMediaType")


class TestApplying:
    def test_it_creates_and_then_changes_nothing(self, configmaps):
        first, second = (configmaps.apply("one", configmap("a", {"k": "v"})) for _ in range(2))
        assert (first.code, second.code, second.body) == (201, 200, first.body)
        assert owners(first.ok) == {"one": {"f:data": {"f:k": {}}}}

    def test_it_removes_only_what_no_one_else_owns(self, configmaps):
        assert configmaps.apply("one", configmap("a", {"mine": "1", "ours": "1"})).code == 201
        assert configmaps.apply("two", configmap("a", {"ours": "1", "theirs": "1"})).code == 200
        assert configmaps.apply("one", configmap("a")).ok["data"] == {"ours": "1", "theirs": "1"}

    def test_changing_a_field_of_another_manager_needs_force(self, configmaps):
        assert configmaps.apply("one", configmap("a", {"k": "1"})).code == 201
        reply = configmaps.apply("two", configmap("a", {"k": "2"}))
        assert (reply.refusal, reply.causes) == (CONFLICT, [("FieldManagerConflict", ".data.k")])
        assert reply.body["message"] == 'Apply failed with 1 conflict: conflict with "one": .data.k'
        forced = configmaps.apply("two", configmap("a", {"k": "2"}), force="true").ok
        assert (forced["data"], list(owners(forced))) == ({"k": "2"}, ["two"])

    def test_an_update_takes_a_field_from_its_applier(self, configmaps):
        assert configmaps.apply("one", configmap("a", {"k": "1"})).code == 201
        assert list(owners(configmaps.patch("a", {"data": {"k": "2"}}).ok)) == ["tester"]
        assert configmaps.apply("one", configmap("a", {"k": "1"})).refusal == CONFLICT

    @pytest.mark.parametrize(
        ("field", "full"), [("tags", ["x"]), ("parts", [{"name": "x"}]), ("settings", {"x": "1"})]
    )
    def test_it_cannot_empty_a_list_or_map_that_another_made(self, gadgets, field, full):
        assert gadgets.create(gadget("a", **{field: type(full)()})).code == 201
        before = gadgets.apply("one", gadget("a", **{field: full})).ok
        assert gadgets.apply("one", gadget("a", size=1)).refusal == INVALID
        assert gadgets.get("a").ok == before

    def test_a_nullable_list_that_it_empties_becomes_null(self, gadgets):
        assert gadgets.create(gadget("a", spares=[])).code == 201
        assert gadgets.apply("one", gadget("a", spares=["x"])).code == 200
        assert gadgets.apply("one", gadget("a", size=1)).ok["spec"]["spares"] is None

    def test_a_null_is_invalid_unless_a_default_replaces_it(self, gadgets):
        assert gadgets.apply("one", gadget("a", size=None)).refusal == INVALID
        assert gadgets.apply("one", gadget("a", mode=None)).ok["spec"] == {"mode": "slow"}

    def test_keyed_lists_and_sets_are_shared_by_item(self, gadgets):
        for name in "xy":
            spec = gadgets.apply(name, gadget("a", parts=[{"name": name}], tags=[name])).ok["spec"]
        assert (spec["parts"], spec["tags"]) == ([{"name": "x"}, {"name": "y"}], ["x", "y"])
        spec = gadgets.apply("x", gadget("a", size=1)).ok["spec"]
        assert (spec["parts"], spec["tags"]) == ([{"name": "y"}], ["y"])

    def test_an_item_goes_with_its_applier_though_another_changed_it(self, gadgets):
        assert gadgets.apply("one", gadget("a", parts=[{"name": "x"}, {"name": "y"}])).code == 201
        change = [{"op": "add", "path": "/spec/parts/0/count", "value": 1}]
        assert gadgets.patch("a", change, JSON_PATCH).code == 200
        after = gadgets.apply("one", gadget("a", parts=[{"name": "y"}])).ok
        assert after["spec"]["parts"] == [{"name": "y"}]

    def test_atomic_lists_and_maps_have_one_owner(self, gadgets):
        assert gadgets.apply("one", gadget("a", args=["x"], route={"x": ""})).code == 201
        reply = gadgets.apply("two", gadget("a", args=["y"], route={"y": ""}))
        assert sorted(field for _, field in reply.causes) == [".spec.args", ".spec.route"]

    def test_managers_share_the_containers_of_a_deployment(self, deployments):
        head = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "a"}}
        body = deployment("a") | head
        assert deployments.apply("one", body).code == 201
        sidecar = {"template": {"spec": {"containers": [{"name": "log", "image": "log:1"}]}}}
        spec = deployments.apply("two", head | {"spec": sidecar}).ok["spec"]["template"]["spec"]
        assert [it["name"] for it in spec["containers"]] == ["c0", "log"]

    def test_a_status_is_applied_to_an_object_that_exists(self, gadgets):
        body = gadget("a", size=1) | {"status": {"seen": 1}}
        assert gadgets.apply("one", body, "/status").code == 404
        assert gadgets.create(gadget("a")).code == 201
        after = gadgets.apply("one", body, "/status").ok
        assert (after["status"], "size" in after["spec"]) == ({"seen": 1}, False)

    def test_fields_that_had_no_owner_get_one_at_the_first_apply(self, configmaps):
        assert configmaps.create(configmap("a", {"k": "1"})).code == 201
        cleared = configmaps.patch("a", {"metadata": {"managedFields": [{}]}, "data": {"k": "2"}})
        assert "managedFields" not in cleared.ok["metadata"]
        reply = configmaps.apply("one", configmap("a", {"k": "3"}))
        assert 'conflict with "before-first-apply"' in reply.body["message"]

    def test_a_uid_keeps_it_from_creating(self, configmaps):
        assert configmaps.apply("one", configmap("a", uid="gone")).refusal == CONFLICT

    def test_it_needs_a_manager(self, configmaps):
        assert configmaps.patch("a", configmap("a"), APPLY).refusal == INVALID

    @pytest.mark.parametrize("spec", [{"typo": 1}, {"tags": ["a", "a"]}], ids=str)
    def test_unknown_fields_and_repeated_items_are_refused(self, gadgets, spec):
        assert gadgets.apply("one", gadget("a", **spec)).code == 500


class TestDeleting:
    def test_a_finalizer_holds_an_object_until_it_is_removed(self, configmaps):
        assert configmaps.create(configmap("a", finalizers=HOLD)).code == 201
        marked = configmaps.delete("a").ok
        assert "deletionTimestamp" in marked["metadata"]
        assert configmaps.delete("a").ok == marked
        more = {"metadata": {"finalizers": [*HOLD, "example.com/more"]}}
        assert configmaps.patch("a", more).refusal == INVALID
        assert configmaps.patch("a", RELEASE).code == 200
        assert configmaps.get("a").code == 404

    @pytest.mark.parametrize("field", ["uid", "resourceVersion"])
    def test_a_precondition_must_hold(self, configmaps, field):
        actual = configmaps.create(configmap("a")).ok["metadata"][field]
        assert configmaps.delete("a", {"preconditions": {field: "1"}}).refusal == CONFLICT
        assert configmaps.delete("a", {"preconditions": {field: actual}}).code == 200

    @pytest.mark.parametrize(
        "options",
        [
            {"propagationPolicy": "Soon"},
            {"propagationPolicy": "Orphan", "orphanDependents": True},
            {"dryRun": ["Some"]},
        ],
        ids=str,
    )
    def test_bad_options_are_invalid(self, configmaps, options):
        assert configmaps.create(configmap("a")).code == 201
        assert configmaps.delete("a", options).refusal == INVALID

    def test_a_collection_is_deleted_by_selector(self, api, configmaps):
        for name in "abc":
            assert configmaps.create(configmap(name, labels={"k": name})).code == 201
        assert api.send("DELETE", configmaps.path, labelSelector="k!=b").code == 200
        assert names(configmaps.list()) == ["b"]


class TestGarbageCollection:
    @pytest.fixture
    def owner(self, configmaps):
        return configmaps.create(configmap("owner")).ok

    def test_dependents_follow_their_owner_at_any_depth(self, configmaps, gadgets):
        owner = gadgets.create(gadget("owner")).ok
        child = configmaps.create(configmap("child", ownerReferences=owned_by(owner))).ok
        assert configmaps.create(configmap("leaf", ownerReferences=owned_by(child))).code == 201
        assert gadgets.delete("owner").code == 200
        # The real collector looks for new kinds every 30 s.
        eventually_blocking(lambda: names(configmaps.list()) == [], timeout=60)

    def test_a_dependent_stays_while_it_has_another_owner(self, configmaps, owner):
        other = configmaps.create(configmap("other")).ok
        assert configmaps.create(configmap("a", ownerReferences=owned_by(owner, other))).code == 201
        assert configmaps.delete("owner").code == 200
        eventually_blocking(
            lambda: configmaps.get("a").ok["metadata"]["ownerReferences"] == owned_by(other)
        )

    def test_an_owner_in_another_namespace_counts_as_absent(self, kind, new_namespace, owner):
        elsewhere = kind("configmaps", namespace=new_namespace())
        assert elsewhere.create(configmap("a", ownerReferences=owned_by(owner))).code == 201
        eventually_blocking(lambda: elsewhere.get("a").code == 404)

    def test_orphans_lose_their_reference_and_stay(self, configmaps, owner):
        assert configmaps.create(configmap("a", ownerReferences=owned_by(owner))).code == 201
        assert configmaps.delete("owner", propagationPolicy="Orphan").code == 200
        eventually_blocking(lambda: names(configmaps.list()) == ["a"])
        assert "ownerReferences" not in configmaps.get("a").ok["metadata"]

    def test_a_job_orphans_its_dependents_by_default(self, kind):
        template = {"spec": pod("a")["spec"] | {"restartPolicy": "Never"}}
        jobs = kind("jobs", "batch")
        assert jobs.create({"metadata": {"name": "a"}, "spec": {"template": template}}).code == 201
        assert jobs.delete("a").ok["metadata"]["finalizers"] == ["orphan"]

    def test_a_policy_overrides_the_finalizer_of_another(self, configmaps):
        assert configmaps.create(configmap("a", finalizers=["orphan", *HOLD])).code == 201
        marked = configmaps.delete("a", propagationPolicy="Background").ok
        assert marked["metadata"]["finalizers"] == HOLD

    def test_a_foreground_deletion_waits_for_blocking_dependents(self, configmaps, owner):
        references = owned_by(owner, blockOwnerDeletion=True)
        child = configmap("a", ownerReferences=references, finalizers=HOLD)
        assert configmaps.create(child).code == 201
        assert configmaps.delete("owner", propagationPolicy="Foreground").code == 200
        eventually_blocking(lambda: "deletionTimestamp" in configmaps.get("a").ok["metadata"])
        assert configmaps.get("owner").ok["metadata"]["finalizers"] == ["foregroundDeletion"]
        assert configmaps.patch("a", RELEASE).code == 200
        eventually_blocking(lambda: names(configmaps.list()) == [])


class TestListing:
    @pytest.fixture
    def three(self, configmaps):
        labels = {"c": {}, "a": {"tier": "web"}, "b": {"tier": "db"}}
        return [configmaps.create(configmap(name, labels=it)).ok for name, it in labels.items()]

    def test_selectors_choose_by_label_and_by_field(self, configmaps, three):
        by_label = {"tier=web": "a", "tier!=web": "bc", "tier": "ab", "!tier": "c"}
        by_label |= {"tier in (web,db),tier notin (web)": "b", "": "abc"}
        found = {it: "".join(names(configmaps.list(labelSelector=it))) for it in by_label}
        assert found == by_label
        assert names(configmaps.list(fieldSelector="metadata.name!=b")) == ["a", "c"]

    def test_a_definition_may_make_a_field_selectable(self, gadgets):
        for mode in ("slow", "fast"):
            assert gadgets.create(gadget(mode, mode=mode)).code == 201
        assert names(gadgets.list(fieldSelector="spec.mode=fast")) == ["fast"]

    @pytest.mark.parametrize(
        ("query", "code"),
        [
            ({"labelSelector": "a in"}, 400),
            ({"fieldSelector": "data.k=v"}, 400),
            ({"continue": "nonsense"}, 400),
            ({"resourceVersionMatch": "Exact"}, 422),
            ({"resourceVersionMatch": "Exact", "resourceVersion": 0}, 422),
            ({"resourceVersionMatch": "Near", "resourceVersion": 1}, 422),
            ({"sendInitialEvents": "true"}, 422),
            ({"watch": "true", "sendInitialEvents": "true"}, 422),
            ({"watch": "true", "resourceVersionMatch": "NotOlderThan", "timeoutSeconds": 1}, 422),
        ],
        ids=str,
    )
    def test_bad_options_are_refused(self, configmaps, query, code):
        assert configmaps.list(**query).code == code

    def test_pages_show_one_moment(self, configmaps, three):
        first = configmaps.list(limit=2)
        assert (names(first), first.ok["metadata"]["remainingItemCount"]) == (["a", "b"], 1)
        assert (configmaps.delete("c").code, configmaps.create(configmap("d")).code) == (200, 201)
        rest = configmaps.list(limit=2, **{"continue": first.ok["metadata"]["continue"]})
        assert (names(rest), rest.ok["metadata"]) == (["c"], {"resourceVersion": version(first.ok)})

    @pytest.mark.parametrize("query", [{"resourceVersionMatch": "Exact"}, {"limit": 9}], ids=str)
    def test_a_past_version_can_be_listed(self, configmaps, three, query):
        assert names(configmaps.list(resourceVersion=version(three[1]), **query)) == ["a", "c"]

    def test_expired_history_ends_pages_and_watches(self, api, configmaps, three):
        first = configmaps.list(limit=1).ok
        api.expire_history()
        token = {"continue": first["metadata"]["continue"]}
        assert configmaps.list(limit=1, **token).refusal == (410, "Expired")
        with configmaps.watch(resourceVersion=version(first)) as events:
            assert [(it["type"], it["object"]["code"]) for it in events] == [("ERROR", 410)]

    def test_metadata_alone_can_be_asked_for(self, configmaps):
        def accept(name):
            return {"Accept": f"application/json;as={name};g=meta.k8s.io;v=v1"}

        made = configmaps.create(configmap("a", {"k": "v"})).ok
        head = {"kind": "PartialObjectMetadata", "apiVersion": "meta.k8s.io/v1"}
        partial = head | {"metadata": made["metadata"]}
        assert configmaps.get("a", headers=accept(head["kind"])).ok == partial
        listed = configmaps.list(headers=accept("PartialObjectMetadataList")).ok
        assert (listed["kind"], listed["items"]) == ("PartialObjectMetadataList", [partial])
        with configmaps.watch(headers=accept(head["kind"])) as events:
            assert next(events)["object"] == partial


class TestWatching:
    def test_it_resumes_after_a_version_in_order(self, configmaps):
        start = version(configmaps.create(configmap("old")).ok)
        assert configmaps.create(configmap("a")).code == 201
        changed = configmaps.patch("a", {"data": {"k": "v"}}).ok
        with configmaps.watch(resourceVersion=start) as events:
            assert take(events, 2) == [("ADDED", "a"), ("MODIFIED", "a")]
            assert configmaps.delete("a").code == 200
            last = next(events)
        assert (last["type"], last["object"]["data"]) == ("DELETED", {"k": "v"})
        assert int(version(last["object"])) > int(version(changed))

    def test_entering_and_leaving_a_selector_adds_and_deletes(self, configmaps):
        assert configmaps.create(configmap("a", labels={"k": "in"})).code == 201
        with configmaps.watch(labelSelector="k=in") as events:
            assert take(events, 1) == [("ADDED", "a")]
            for value in ("out", "far", "in"):
                assert configmaps.patch("a", {"metadata": {"labels": {"k": value}}}).code == 200
            assert take(events, 2) == [("DELETED", "a"), ("ADDED", "a")]

    def test_a_streaming_list_ends_with_a_bookmark_and_goes_on(self, configmaps):
        assert configmaps.create(configmap("a")).code == 201
        streaming = {"sendInitialEvents": "true", "resourceVersionMatch": "NotOlderThan"}
        with configmaps.watch(allowWatchBookmarks="true", **streaming) as events:
            assert take(events, 1) == [("ADDED", "a")]
            end = next(events)
            assert end["type"] == "BOOKMARK"
            assert end["object"]["metadata"]["annotations"] == {"k8s.io/initial-events-end": "true"}
            assert configmaps.create(configmap("b")).code == 201
            assert take(events, 1) == [("ADDED", "b")]

    def test_a_bookmark_before_the_timeout_passes_what_was_not_selected(self, kind):
        secrets = kind("secrets")
        # The real server sends one two seconds before the end, on a clock that ticks in seconds.
        query = {"labelSelector": "no=such", "timeoutSeconds": 4, "allowWatchBookmarks": "true"}
        start = version(secrets.create({"metadata": {"name": "a"}}).ok)
        with secrets.watch(resourceVersion=start, **query) as events:
            unseen = secrets.create({"metadata": {"name": "b"}}).ok
            event = next(events)
        assert event["type"] == "BOOKMARK"
        assert int(version(event["object"])) >= int(version(unseen))

    def test_it_ends_at_its_timeout_with_no_bookmark_unless_asked(self, configmaps):
        with configmaps.watch(timeoutSeconds=1) as events:
            assert list(events) == []


class TestErrors:
    def test_an_absent_object_is_described(self, gadgets):
        assert gadgets.get("a").body == {
            "kind": "Status",
            "apiVersion": "v1",
            "metadata": {},
            "status": "Failure",
            "message": 'gadgets.example.com "a" not found',
            "reason": "NotFound",
            "details": {"name": "a", "group": "example.com", "kind": "gadgets"},
            "code": 404,
        }

    def test_a_name_that_is_taken_is_described(self, configmaps):
        _, again = (configmaps.create(configmap("a")) for _ in range(2))
        assert again.refusal == (409, "AlreadyExists")
        assert again.body["message"] == 'configmaps "a" already exists'

    def test_an_unknown_kind_is_not_found(self, kind):
        assert kind("nothings").list().refusal == (404, "NotFound")

    def test_a_collection_cannot_be_replaced(self, api, configmaps):
        assert api.send("PUT", configmaps.path, {}).refusal == (405, "MethodNotAllowed")

    @pytest.mark.parametrize("option", ["dryRun", "fieldValidation"])
    def test_an_unknown_value_for_an_option_is_invalid(self, configmaps, option):
        assert configmaps.create(configmap("a"), **{option: "Some"}).refusal == INVALID
