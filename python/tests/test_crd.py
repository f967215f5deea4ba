"""A real server accepts the CRD of a type, and enforces what the type says."""

import dataclasses
import enum
import json
import uuid
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal

import pydantic
import pytest
from kubernetes.client import V1Condition, V1JSONSchemaProps, V1PodTemplateSpec
from pydantic.alias_generators import to_camel

import deckwatch
from deckwatch import InvalidError, Schema
from deckwatch._core import library
from deckwatch.testing import FakeCluster
from tests.support.controllers import reconcile_once
from tests.support.manifests import widget

ODD = {"rule": "self.replicas % 2 == 1", "message": "replicas must be odd"}
OPTIONS = {
    "scale": True,
    "columns": {
        "Size": ".spec.replicas",
        "Ready": '.status.conditions[?(@.type=="Ready")].status',
        "Age": ".metadata.creationTimestamp",
    },
    "rules": ["self.metadata.name != 'forbidden'"],
}


class Engine(enum.Enum):
    POSTGRES = "postgres"
    MYSQL = "mysql"


@dataclass
class User:
    name: str
    is_admin: bool = False


@dataclass
class Spec:
    """What is wanted."""

    replicas: Annotated[int, Schema(minimum=1, exclusive_maximum=9, description="How many.")]
    engine: Engine = Engine.POSTGRES
    tier: Literal["hot", "cold"] | None = None
    release: Annotated[str | None, pydantic.Field(pattern=r"^v\d+$", max_length=4)] = None
    users: Annotated[list[User], Schema(list_keys=["name"], max_items=2)] = field(
        default_factory=list
    )
    zones: set[str] | None = None
    limits: dict[str, int] | None = None
    port: int | str | None = None
    extra: Any = None
    timeout: timedelta = timedelta(seconds=90)
    token: bytes | None = None
    since: datetime | None = None
    pod_template: V1PodTemplateSpec | None = None


@dataclass
class Status:
    replicas: int = 0
    conditions: list[V1Condition] | None = None


@deckwatch.kind("types.example.com/v1", short_names=["sto"], **OPTIONS)
@dataclass
class Store:
    spec: Annotated[Spec, Schema(rules=[ODD])]
    status: Status | None = None


class Camel(pydantic.BaseModel, alias_generator=to_camel, populate_by_name=True):
    pass


class PydanticUser(Camel):
    name: str
    is_admin: bool = False


class PydanticSpec(Camel):
    """What is wanted."""

    replicas: int = pydantic.Field(ge=1, lt=9, description="How many.")
    engine: Engine = Engine.POSTGRES
    tier: Literal["hot", "cold"] | None = None
    release: str | None = pydantic.Field(None, pattern=r"^v\d+$", max_length=4)
    users: Annotated[list[PydanticUser], Schema(list_keys=["name"], max_items=2)] = []
    zones: set[str] | None = None
    limits: dict[str, int] | None = None
    port: int | str | None = None
    extra: Any = None
    timeout: timedelta = timedelta(seconds=90)
    token: bytes | None = None
    since: datetime | None = None
    pod_template: V1PodTemplateSpec | None = None


class PydanticStatus(Camel):
    replicas: int = 0


@deckwatch.kind("types.example.com/v1", kind="Pantry", **OPTIONS)
class PydanticStore(Camel):
    spec: Annotated[PydanticSpec, Schema(rules=[ODD])]
    status: PydanticStatus | None = None


@pytest.fixture(scope="module", params=[Store, PydanticStore])
def model(admin, request):
    admin.install_crd(definition := deckwatch.crd(request.param))
    yield request.param
    admin.remove_crd(definition["metadata"]["name"])


@pytest.fixture
def untyped(cluster, model):
    return cluster.resource(deckwatch.crd(model)["metadata"]["name"])


def store(name="a", **spec):
    return {"metadata": {"name": name}, "spec": {"replicas": 1} | spec}


def spec_schema(model):
    return deckwatch.crd(model)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"][
        "spec"
    ]


def with_field(hint, *default):
    spec = dataclasses.make_dataclass("Spec", [("it", hint, *default)])
    holder = dataclasses.make_dataclass("Holder", [("spec", spec)])
    return deckwatch.kind("types.example.com/v1")(holder)


async def test_the_server_fills_in_defaults_and_every_field_makes_the_round_trip(
    cluster, model, untyped
):
    probe = {"exec": {"command": ["true"]}}
    container = {"name": "db", "livenessProbe": probe, "readinessProbe": {"tcpSocket": {"port": 1}}}
    spec = {
        "tier": "hot",
        "release": "v12",
        "zones": ["a"],
        "limits": {"rows": 1},
        "port": "http",
        "extra": [{"any": None}],
        "token": "/w==",
        "since": "2001-01-01T00:00:00Z",
        "podTemplate": {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [container]}},
    }
    made = await untyped.create(store(users=[{"name": "ann"}], **spec))
    defaults = {"engine": "postgres", "timeout": "1m30s"}
    users = [{"name": "ann", "isAdmin": False}]
    assert made["spec"] == {"replicas": 1, "users": users} | defaults | spec

    typed = cluster.resource(model)
    read = await typed.get("a")
    assert (read.spec.token, read.spec.timeout) == (b"\xff", timedelta(seconds=90))
    assert read.spec.pod_template.spec.containers[0].readiness_probe.tcp_socket.port == 1
    read.spec.port = 80
    assert (await typed.modify("a", lambda _: read)).spec.port == 80
    assert (await untyped.get("a"))["spec"] == made["spec"] | {"port": 80}
    await untyped.apply(store("b", port=None), field_manager="nulls")
    assert "tier" not in (await untyped.create(store("c", tier=None)))["spec"]


async def test_the_server_refuses_what_the_type_forbids(untyped):
    refused = [
        ({"metadata": {"name": "a"}}, "spec: Required"),
        ({"metadata": {"name": "a"}, "spec": {}}, "spec.replicas: Required"),
        (store("forbidden"), "failed rule"),
        (store(replicas=-1), "greater than or equal to 1"),
        (store(replicas=9), "less than 9"),
        (store(replicas=2), "replicas must be odd"),
        (store(engine="oracle"), "spec.engine"),
        (store(tier="warm"), "spec.tier"),
        (store(release="12"), "spec.release"),
        (store(release="v1234"), "spec.release"),
        (store(users=[{"name": "a"}, {"name": "a", "isAdmin": True}]), "Duplicate"),
        (store(users=[{"name": name} for name in "abc"]), "Too many"),
        (store(zones=["a", "a"]), "Duplicate"),
        (store(limits={"rows": "many"}), "spec.limits.rows"),
        (store(port=True), "spec.port"),
        (store(timeout="PT30S"), "spec.timeout"),
        (store(token="!"), "spec.token"),
        (store(since="today"), "spec.since"),
        (store(podTemplate={"spec": {"containers": [{}]}}), r"containers\[0\].name: Required"),
        (store(podTemplate={"sepc": {}}), "unknown field"),
    ]
    for body, message in refused:
        with pytest.raises(InvalidError, match=message):
            await untyped.create(body)


async def test_a_type_with_no_metadata_is_reconciled_scaled_and_shown(
    cluster, model, untyped, namespace
):
    await untyped.create(store())

    async def handler(obj, ctx):
        await ctx.condition("Ready", True)
        await ctx.status(Status(replicas=obj.spec.replicas))
        assert (await ctx.patch(obj, {"spec": {"port": 1}})).spec.port == 1
        return obj, await ctx.get(model, "a")

    watch = cluster.watch(model, namespace=namespace)
    seen, fresh = await reconcile_once(cluster, cluster.controller(watch), handler)
    assert (type(seen), fresh.status.replicas) == (model, 1)
    assert (await untyped.get("a"))["status"]["conditions"][0]["type"] == "Ready"

    typed = cluster.resource(model)
    scale = await typed.patch("a", {"spec": {"replicas": 3}}, subresource="scale")
    assert (scale["kind"], scale["status"]["replicas"]) == ("Scale", 1)
    assert [it.spec.replicas for it in await typed.list(namespace=namespace)] == [3]
    columns = deckwatch.crd(model)["spec"]["versions"][0]["additionalPrinterColumns"]
    assert [it["type"] for it in columns] == ["integer", "string", "date"]


def test_descriptions_are_kept_and_a_pod_template_leaves_room_for_kubectl_apply(model):
    spec = spec_schema(model)
    assert spec["description"] == "What is wanted."
    assert spec["properties"]["replicas"]["description"] == "How many."
    assert len(json.dumps(spec)) < 128 * 1024


@dataclass
class Size:
    size: int = 1


async def test_the_fake_takes_the_crd_and_bodies_of_the_type(model):
    async with FakeCluster() as fake, fake.connect() as cluster:
        await fake.load(deckwatch.crd(model))
        made = await cluster.resource(model).create(store())
        assert (type(made), made.spec.engine) == (model, Engine.POSTGRES)


def version(name, **options):
    fields = [("metadata", dict[str, Any]), ("spec", Size)]
    return deckwatch.kind(f"types.example.com/{name}", **options)(
        dataclasses.make_dataclass("Policy", fields)
    )


async def test_each_version_is_served_as_its_own_type(admin, cluster):
    old, new = version("v1beta1"), version("v1", storage=True, scope="Cluster")
    definition = deckwatch.crd(old, new)
    assert definition == deckwatch.crd(new, old)
    admin.install_crd(definition)
    try:
        made = await cluster.resource(old).create(old({"name": "a"}, Size(2)))
        assert type(made) is old
        assert "namespace" not in made.metadata
        assert (await cluster.resource(new).get("a")).spec == Size(2)
        assert made.metadata["managedFields"][0]["apiVersion"] == "types.example.com/v1beta1"
    finally:
        admin.remove_crd("policies.types.example.com")


@pytest.mark.parametrize(
    ("versions", "message"),
    [
        ([], "at least one type"),
        ([Size], "Size has no kind"),
        ([version("v1"), version("v2")], "exactly one of its versions"),
        ([version("v1"), version("v1")], "two types declare the version v1"),
        ([version("v1", plural="a"), version("v2", plural="b")], "differ in their plural"),
        ([Store, PydanticStore], "differ in their kind"),
        ([version("v1", scope="cluster")], "scope: unknown variant"),
        ([version("v1", columns={"Size": ".spec.sise"})], 'column "Size" reads ".spec.sise"'),
        ([version("v1", scale=True)], 'scale reads ".spec.replicas"'),
    ],
)
def test_a_bad_declaration_is_named(versions, message):
    with pytest.raises(InvalidError, match=message):
        deckwatch.crd(*versions)


def test_a_bad_name_is_refused_at_the_decorator():
    with pytest.raises(InvalidError, match="needs an API version"):
        deckwatch.kind(Size)
    with pytest.raises(InvalidError, match="is not an API version"):
        version("v1/x")


@dataclass
class Tree:
    children: "list[Tree]"


class PydanticTree(pydantic.BaseModel):
    children: "list[PydanticTree]"


class Opaque(pydantic.BaseModel, arbitrary_types_allowed=True):
    inner: range


class Embedding(pydantic.BaseModel):
    inner: V1JSONSchemaProps


@pytest.mark.parametrize(
    ("hint", "message"),
    [
        (Tree, r"spec\.it\.children\[\] is recursive"),
        (PydanticTree, r"spec\.it\.children\[\] is recursive"),
        (Embedding, r"spec\.it\.inner\..* is (recursive|a union)"),
        (User | Size, r"spec\.it is a union"),
        (bool | str, r"spec\.it is a union of boolean and string"),
        (tuple[int, str], r"spec\.it is a tuple"),
        (complex, r"spec\.it is a complex"),
        (Opaque, r"spec\.it\.inner has the type range"),
        (Annotated[str, Schema(pattern="^(?!a)")], r"spec\.it has a pattern with a lookahead"),
        (Annotated[list[User], Schema(list_keys=["id"])], r'spec\.it is keyed by "id"'),
    ],
)
def test_what_a_crd_cannot_express_names_the_field(hint, message):
    with pytest.raises(InvalidError, match=f"cannot make the CRD of Holder: {message}"):
        deckwatch.crd(with_field(hint))


def test_a_default_that_differs_each_time_stays_out_of_the_crd():
    made = with_field(uuid.UUID, field(default_factory=uuid.uuid4))
    assert spec_schema(made)["properties"]["it"] == {"type": "string", "format": "uuid"}


async def test_a_typed_patch_with_no_name_goes_to_the_primary(cluster, synced, widgets):
    @deckwatch.kind("example.com/v1", kind="Widget")
    @dataclass
    class Resized:
        spec: dict[str, int]

    async def handler(obj, ctx):
        return await ctx.patch(Resized({"size": 2}))

    widgets.create(widget("a", size=1))
    controller = cluster.controller(await synced(Resized))
    assert await reconcile_once(cluster, controller, handler) == Resized({"size": 2})


def test_the_spellings_of_other_schema_libraries_are_accepted(admin):
    fields = {
        "listed": {"type": ["integer", "null"], "exclusiveMinimum": 0, "minimum": -5},
        "either": {"type": ["integer", "string"]},
        "fixed": {"const": "a"},
        "again": {"$ref": "#/properties/spec/properties/fixed", "description": "Again."},
        "old": {"allOf": [{"$ref": "#/definitions/a~1b%20c"}]},
        "anything": True,
        "mail": {"type": "string", "format": "email", "pattern": "^(?!x)"},
        "choice": {"oneOf": [{"const": "a"}, {"const": "b"}, {"type": "null"}]},
        "pair": {"type": "array", "items": [{"type": "number"}, {"type": "number"}]},
        "byKey": {"propertyNames": {"enum": ["a"]}, "additionalProperties": {"type": "boolean"}},
    }
    one = [{"required": ["fixed"]}, {"required": ["again"]}]
    spec = {"type": "object", "properties": fields, "additionalProperties": False, "oneOf": one}
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "definitions": {"a/b c": {"type": "boolean", "title": "Old"}},
        "properties": {"spec": spec, "status": True, "metadata": {"$ref": "#"}},
        "required": ["metadata", "status"],
    }
    declared = {"apiVersion": "types.example.com/v1", "kind": "Box", "schema": schema}
    admin.install_crd(definition := json.loads(library.crd(json.dumps([declared]))))
    admin.remove_crd("boxes.types.example.com")
    root = definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    assert (sorted(root["properties"]), root.get("required")) == (["spec", "status"], None)
    assert root["properties"]["spec"]["properties"] == {
        "listed": {"type": "integer", "nullable": True, "minimum": 0, "exclusiveMinimum": True},
        "either": {
            "x-kubernetes-int-or-string": True,
            "anyOf": [{"type": "integer"}, {"type": "string"}],
        },
        "fixed": {"type": "string", "enum": ["a"]},
        "again": {"type": "string", "enum": ["a"], "description": "Again."},
        "old": {"type": "boolean"},
        "anything": {"x-kubernetes-preserve-unknown-fields": True, "nullable": True},
        "mail": {"type": "string", "format": "email"},
        "choice": {"type": "string", "enum": ["a", "b"]},
        "pair": {"type": "array", "items": {"type": "number"}},
        "byKey": {"type": "object", "properties": {"a": {"type": "boolean"}}},
    }


async def test_a_type_that_has_no_crd_can_still_be_used():
    async with FakeCluster() as fake, fake.connect() as cluster:
        await fake.load(deckwatch.crd(with_field(Any)))
        holders = cluster.resource(with_field(Tree))
        made = await holders.create({"metadata": {"name": "a"}, "spec": {"it": {"children": []}}})
        assert made.spec.it == Tree([])


def root_of(definition):
    return definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]


def test_no_field_is_lost_to_an_intersection_or_to_the_standard_conditions():
    def part(name):
        return {"properties": {"spec": {"type": "object", "properties": {name: {"const": "a"}}}}}

    status = {"properties": {"conditions": {"type": "array", "items": {"type": "object"}}}}
    schema = {"allOf": [part("one"), part("other"), {"properties": {"status": status}}]}
    declared = {"apiVersion": "types.example.com/v1", "kind": "Box", "schema": schema}
    root = root_of(json.loads(library.crd(json.dumps([declared]))))
    assert sorted(root["spec"]["properties"]) == ["one", "other"]
    items = root["status"]["properties"]["conditions"]["items"]
    assert items["x-kubernetes-preserve-unknown-fields"]


def test_a_pydantic_models_crd_has_what_it_writes():
    class Computed(pydantic.BaseModel):
        size: int

        @pydantic.computed_field
        def double(self) -> int:
            return self.size * 2

    class Renamed(pydantic.BaseModel):
        ready: int = pydantic.Field(0, serialization_alias="readyReplicas")

    it = root_of(deckwatch.crd(with_field(Computed)))["spec"]["properties"]["it"]
    assert sorted(it["properties"]) == ["double", "size"]
    with pytest.raises(InvalidError, match="read as ready but written as readyReplicas"):
        deckwatch.crd(with_field(Renamed))
