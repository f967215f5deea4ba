"""Random bodies and drift leave an object as they leave its twin, to which every write is sent."""

import contextlib
import random

import pytest

import deckwatch
from tests.support.admin import ApiError
from tests.support.manifests import crd, database
from tests.support.stepping import shown, stepping

MANAGER = "operator"
SEEDS = [1]
STEPS = 60
ABSENT = object()
TWINS = ("skipping", "reference")


class OneOf:
    """A place in a template that keeps its choice until it is told to choose again."""

    def __init__(self, *options):
        self.options, self.chosen = options, options[0]


def maybe(*options):
    return OneOf(*options, ABSENT)


def render(template, places):
    if isinstance(template, OneOf):
        places.append(template)
        return render(template.chosen, places)
    if isinstance(template, dict):
        fields = {name: render(it, places) for name, it in template.items()}
        return {name: it for name, it in fields.items() if it is not ABSENT}
    if isinstance(template, list):
        return [it for item in template if (it := render(item, places)) is not ABSENT]
    return template


def vary(template, chance, times):
    for _ in range(times):
        render(template, places := [])
        place = chance.choice(places)
        place.chosen = chance.choice(place.options)
    return render(template, [])


def strings(null=None):
    return maybe({"a": maybe("1", "2"), "b": maybe("x", "")}, {}, null)


def either_order(one, other):
    return maybe([one, other], [other, one], [one], [])


def deployment():
    ports = either_order(
        {"containerPort": 53, "protocol": OneOf(ABSENT, "TCP", "SCTP"), "name": maybe("dns")},
        {"containerPort": 53, "protocol": "UDP"},
    )
    field = {"fieldRef": {"fieldPath": OneOf("metadata.name", "metadata.uid")}}
    env = either_order({"name": "A", "value": maybe("1", "")}, {"name": "B", "valueFrom": field})
    web = {
        "name": "web",
        "image": OneOf("web:1", "web:2"),
        "args": maybe(["a", "b"], ["b", "a"], [], None),
        "ports": ports,
        "env": env,
        "resources": maybe({}, {"limits": {"cpu": maybe("500m", "0.5", 1)}}),
    }
    pod = {
        "containers": OneOf([web], [web, {"name": "b", "image": "b"}]),
        "nodeSelector": strings(),
        "hostPID": maybe(True, False),
        "affinity": maybe({}, None),
    }
    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, "spec": pod}
    spec = {"replicas": maybe(1, 2), "selector": {"matchLabels": labels}, "template": template}
    return {"spec": spec}


def service():
    port = {"name": "a", "port": OneOf(80, 81), "targetPort": maybe(80, "80a")}
    ports = either_order(port, {"name": "b", "port": 53, "protocol": maybe("UDP", "TCP")})
    return {"spec": {"clusterIP": "None", "selector": strings(), "ports": ports}}


def secret():
    plain = maybe({"a": maybe("1", "é<"), "b": maybe("")}, {})
    return {"stringData": plain, "data": maybe({"b": maybe("eA=="), "c": maybe("eQ==")}, {})}


def budget():
    selector = maybe(None, {}, {"matchLabels": maybe({"a": "1"}, {"a": "1", "b": "2"}, {})})
    return {"spec": {"minAvailable": maybe(1, "1%"), "selector": selector}}


def schemaless():
    inner = maybe({"x": maybe(1, 1.0, 2**53 + 1, 2**53), "y/~": maybe({}, {"z": 1})}, {})
    items = maybe([{"a": maybe(1, None, {}, [])}], [], [1, 2], [2, 1])
    return {"spec": {"inner": inner, "items": items, "on": maybe(True, False)}}


def gadget():
    ports = either_order({"port": 1, "mode": OneOf(ABSENT, "a", "b")}, {"port": 2, "n": maybe(1)})
    rules = maybe([{"port": 1, "mode": maybe("a", "b")}], [])
    spec = {"ports": ports, "tags": either_order("t", OneOf("u", 'v"<')), "rules": rules}
    return {"spec": spec | {"whole": strings(null=ABSENT), "parts": strings(null=ABSENT)}}


@pytest.fixture(scope="module", autouse=True)
def _gadget_definition(admin):
    text, number = {"type": "string"}, {"type": "integer"}
    fields = {"port": number, "mode": text | {"default": "a"}, "n": number}
    items = {"type": "array", "items": {"type": "object", "properties": fields}}
    keyed = items | {"items": items["items"] | {"required": ["port"]}}
    keyed |= {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["port", "mode"]}
    # An apply that empties a map leaves null there.
    parts = {"type": "object", "additionalProperties": text, "nullable": True}
    spec = {
        "ports": keyed,
        "rules": items,
        "tags": {"type": "array", "items": text, "x-kubernetes-list-type": "set"},
        "whole": parts | {"x-kubernetes-map-type": "atomic"},
        "parts": parts,
    }
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": spec}}}
    definition = crd("skipping.example.com", "Gadget")
    definition["spec"]["versions"][0]["schema"] = {"openAPIV3Schema": schema}
    admin.install_crd(definition)
    yield
    admin.remove_crd(definition["metadata"]["name"])


@pytest.fixture
async def cluster(kubeconfig):
    async with deckwatch.connect(kubeconfig, qps=0) as unlimited:
        yield unlimited


@pytest.fixture(scope="module")
def quick_admin(admin):
    with admin.on_one_connection() as kept:
        yield kept


def state(stored):
    """Its values and which are ours, without what tells twins apart.

    Others' entries may differ: a forced `labels: {}` takes their claim to a map that is not there.
    """
    metadata = stored["metadata"]
    ours = [it["fieldsV1"] for it in metadata["managedFields"] if it["manager"] == MANAGER]
    shared = {name: metadata.get(name) for name in ("labels", "annotations", "ownerReferences")}
    return stored | {"metadata": shared, "ours": ours}


def find(objects, name):
    with contextlib.suppress(ApiError):
        return objects.get(name)


def removal(value, chance):
    """A merge patch that removes one field, at any depth."""
    if not isinstance(value, dict) or not value or chance.random() < 0.2:
        return None
    name = chance.choice(sorted(value))
    return {name: removal(value[name], chance)}


def drift(objects, head, body, chance):
    """Somebody else does the same to both twins."""
    stored = find(objects, TWINS[0]) or {}
    fields = {name: stored[name] for name in ("spec", "data") if name in stored}
    removed = removal(fields, chance) or {"metadata": {"labels": None}}
    how = chance.choice(["apply", "apply", "patch", "patch", "remove", "remove", "delete"])
    for name in TWINS if stored else ():
        with contextlib.suppress(ApiError):
            if how == "apply":
                objects.apply(named(head | body, name), "other")
            elif how == "delete":
                objects.delete(name)
            else:
                objects.patch(name, body if how == "patch" else removed)


def named(body, name, **metadata):
    return body | {"metadata": body["metadata"] | {"name": name} | metadata}


async def succeeds(write):
    try:
        await write
    except deckwatch.InvalidError:
        return False
    return True


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("version", "kind", "fields"),
    [
        ("apps/v1", "Deployment", deployment),
        ("v1", "Service", service),
        ("v1", "Secret", secret),
        ("policy/v1", "PodDisruptionBudget", budget),
        ("example.com/v1", "Widget", schemaless),
        ("skipping.example.com/v1", "Gadget", gadget),
    ],
)
async def test_applies_end_in_the_same_state_with_skipping_as_without(
    cluster,
    synced,
    quick_admin,
    namespace,
    databases,
    widgets,
    requests,
    version,
    kind,
    fields,
    seed,
):
    chance, head = random.Random(seed), {"apiVersion": version, "kind": kind}
    template = fields() | {"metadata": {"labels": strings(), "annotations": strings()}}
    theirs = fields() | {"metadata": {"labels": strings()}}
    objects = quick_admin.resource(f"{kind.lower()}s", namespace, version)
    uid = databases.create(database("owner"))["metadata"]["uid"]
    owner = {"apiVersion": "example.com/v1", "kind": "Database", "name": "owner", "uid": uid}
    owners = [owner | {"controller": True, "blockOwnerDeletion": True}]
    watch, plain = await synced(f"{version}/{kind}"), cluster.resource(f"{version}/{kind}")
    controller = cluster.controller(await synced("databases.example.com"), name=MANAGER)

    def sent():
        return sum(it.path.endswith("/skipping") for it in requests.all(verb="patch"))

    skips = 0
    async with stepping(cluster, controller.owns(watch), "owner") as step:
        for at in range(STEPS):
            body = head | vary(template, chance, chance.choice([0, 1, 1, 2]))
            if chance.random() < 0.4:
                drift(objects, head, vary(theirs, chance, 3), chance)
            await shown(watch, "skipping", find(objects, "skipping"))

            def apply(ctx, body=body):
                return ctx.apply(named(body, "skipping"))

            reference = named(body, "reference", ownerReferences=owners)
            for repeat in range(chance.choice([1, 1, 3])):
                before = sent()
                is_valid = await succeeds(plain.apply(reference, field_manager=MANAGER, force=True))
                assert await succeeds(step(apply)) == is_valid, (at, body)
                if not is_valid:
                    break
                ours, expected = (state(objects.get(name)) for name in TWINS)
                assert ours == expected, (at, body)
                skips += repeat == 0 and sent() == before
                # After a removal, the first repeat may still change something.
                assert repeat < 2 or sent() == before, (at, body)
    assert STEPS / 10 < skips < STEPS * 0.9


@pytest.mark.parametrize("seed", SEEDS)
async def test_statuses_end_in_the_same_state_with_skipping_as_without(
    cluster, synced, quick_admin, namespace, databases, requests, seed
):
    def status():
        condition = {"type": OneOf("A", "B"), "reason": maybe("r", None)}
        return {
            "phase": maybe("a", "", None),
            "readyReplicas": maybe(0, 1, 1.0, None),
            "sizes": maybe({"a": maybe(1, 2, None), "b/~": maybe(1, None)}, {}, None),
            "conditions": maybe([condition], [condition, {"type": "C"}], [], None),
        }

    chance, template, theirs = random.Random(seed), status(), status()
    objects = quick_admin.resource("databases", namespace, "example.com/v1")
    for name in TWINS:
        objects.create(database(name))
    watch, plain = await synced("databases.example.com"), cluster.resource("databases.example.com")
    async with stepping(cluster, cluster.controller(watch, name=MANAGER), "skipping") as step:
        for at in range(STEPS):
            body = vary(template, chance, chance.choice([0, 1, 1, 2]))
            if chance.random() < 0.3:
                patch = {"status": vary(theirs, chance, 3)}
                for name in TWINS:
                    objects.patch(name, patch, "status")
            await shown(watch, "skipping", objects.get("skipping"))
            await plain.patch("reference", {"status": body}, subresource="status")
            await step(lambda ctx, body=body: ctx.status(body))
            assert objects.get("skipping")["status"] == objects.get("reference")["status"], at
            before = len(requests.all(verb="patch"))
            await step(lambda ctx, body=body: ctx.status(body))
            assert len(requests.all(verb="patch")) == before, (at, body)
    sent = sum("/skipping" in it.path for it in requests.all(verb="patch"))
    assert STEPS / 10 < sent < STEPS * 0.9
