"""What was written is what is stored."""

import dataclasses
import datetime
import logging
from dataclasses import dataclass, field

import pydantic
import pytest

import deckwatch
from deckwatch.testing import FakeCluster
from tests.support.controllers import reconcile_once
from tests.support.manifests import (
    configmap,
    database,
    database_crd,
    deployment,
    pod,
    secret,
    widget,
)


@dataclass
class Condition:
    type: str
    status: str
    reason: str | None = None


@dataclass
class Status:
    ready_replicas: int = 0
    error: str | None = None
    address: str | None = field(default=None, metadata={"key": "podIP"})
    sizes: dict[str, int] = field(default_factory=dict)
    conditions: list[Condition] = field(default_factory=list)


class PydanticStatus(pydantic.BaseModel):
    ready_replicas: int = pydantic.Field(0, alias="readyReplicas")
    error: str | None = None
    address: str | None = pydantic.Field(
        None, validation_alias="address", serialization_alias="podIP"
    )
    sizes: dict[str, int] = {}
    conditions: list[Condition] = []


@dataclass
class Named:
    name: str


@dataclass
class Settings:
    metadata: Named
    data: dict[str, str] | None = None


@pytest.fixture
def write_status(cluster, synced, databases):
    """Writes the status of a primary that has one already, and returns what is stored."""
    conditions = [
        {"type": "Theirs", "status": "True"},
        {"type": "Ready", "status": "False", "reason": "Old"},
    ]
    status = {"readyReplicas": 2, "error": "old", "phase": "Kept", "sizes": {"a": 1, "b": 2}}
    databases.create(database("main"))
    databases.patch("main", {"status": status | {"conditions": conditions}}, "status")

    async def write(status, pruning=None, **options):
        controller = cluster.controller(await synced("databases", **pruning or {}))
        await reconcile_once(cluster, controller, lambda obj, ctx: ctx.status(status, **options))
        return databases.get("main")["status"]

    return write


@pytest.mark.parametrize("pruning", [None, {"drop": ["status"]}])
@pytest.mark.parametrize("model", [Status, PydanticStatus])
async def test_a_status_model_sets_every_field_that_it_declares(write_status, model, pruning):
    status = model(address="192.0.2.1", sizes={"a": 3}, conditions=[Condition("Ready", "True")])
    assert await write_status(status, pruning) == {
        "readyReplicas": 0,
        "podIP": "192.0.2.1",
        "phase": "Kept",
        "sizes": {"a": 3},
        "conditions": [{"type": "Theirs", "status": "True"}, {"type": "Ready", "status": "True"}],
    }


async def test_a_status_mapping_merges_unless_it_is_to_replace(write_status):
    merged = await write_status({"error": None, "sizes": {"a": None, "c": 3}})
    assert ("error" in merged, merged["sizes"]) == (False, {"b": 2, "c": 3})
    replaced = await write_status({"sizes": {"d": 4}, "conditions": []}, replace=True)
    assert replaced == {"readyReplicas": 2, "phase": "Kept", "sizes": {"d": 4}, "conditions": []}


async def test_a_typo_in_a_status_is_refused(write_status):
    with pytest.raises(deckwatch.InvalidError, match=r'unknown field "status.phse"'):
        await write_status({"phse": "Ready"})


@pytest.mark.parametrize("verb", ["create", "apply", "patch"])
async def test_an_unknown_field_is_refused(cluster, admin, namespace, verb):
    deployments, body = admin.resource("deployments", namespace, "apps/v1"), deployment("a")
    before = deployments.create(body)
    body["spec"]["replcas"] = 3
    write = getattr(cluster.resource("deployments"), verb)
    with pytest.raises(deckwatch.InvalidError, match=r"spec.replcas") as raised:
        await write(*["a"] * (verb == "patch"), body, field_manager="mine")
    assert "may have been applied" not in str(raised.value)
    assert deployments.get("a") == before


async def test_the_fake_refuses_an_unknown_field_of_a_custom_object():
    definition = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    async with FakeCluster() as fake, fake.connect(name="mine") as cluster:
        await fake.load(definition | database_crd())
        databases = cluster.resource("databases")
        for write in (databases.create, databases.apply):
            with pytest.raises(deckwatch.InvalidError, match=r"spec.replcas"):
                await write(database("a", replcas=3))
        assert (await databases.create(database("a", replcas=3), field_validation="ignore"))[
            "spec"
        ] == {}


async def test_each_warning_is_logged_once(cluster, databases, logs):
    for name in "ab":
        await cluster.resource("databases").create(
            database(name, replcas=3), field_validation="warn"
        )
    await cluster.resource("databases").create(database("c", imge=""), field_validation="ignore")
    assert logs(logging.WARNING).count('unknown field "spec.replcas"') == 1
    assert "imge" not in logs()


async def test_a_dataclass_writes_the_key_that_it_read_or_else_camel_case(cluster, synced, widgets):
    @dataclass
    class Spec:
        pod_ip: str
        max_size: int
        ready_replicas: int | None = None

    @dataclass
    class Widget:
        metadata: Named
        spec: Spec

    widgets.create(widget("a", podIP="192.0.2.1", max_size=1, hidden=True))
    read = (await synced("widgets.example.com", decode=Widget)).get("a")
    read.spec = dataclasses.replace(read.spec, pod_ip="192.0.2.2", max_size=2, ready_replicas=3)
    await cluster.resource("widgets.example.com").replace(read)
    expected = {"podIP": "192.0.2.2", "max_size": 2, "readyReplicas": 3, "hidden": True}
    assert widgets.get("a")["spec"] == expected


async def test_a_typed_patch_writes_only_what_was_set_or_is_refused(cluster, databases):
    @dataclass
    class Vague:
        image: str
        replicas: int = 0

    @dataclass
    class Nullable:
        image: str
        replicas: int | None = None

    class Tracked(pydantic.BaseModel):
        image: str
        replicas: int = 0

    databases.create(database("a", replicas=3))
    resource = cluster.resource("databases")
    with pytest.raises(deckwatch.InvalidError, match=r"spec.replicas.*make it nullable"):
        await resource.patch("a", {"spec": Vague("first")})
    for spec in Nullable("second"), Tracked(image="third"):
        assert (await resource.patch("a", {"spec": spec}))["spec"] == {
            "image": spec.image,
            "replicas": 3,
        }
    assert (await resource.patch("a", {"spec": Tracked(image="", replicas=0)}))["spec"][
        "replicas"
    ] == 0


async def test_a_default_that_the_stored_object_lacks_is_refused_in_a_write_back(
    cluster, configmaps
):
    @dataclass
    class Vague:
        metadata: Named
        immutable: bool = False

    configmaps.create(configmap("a"))
    with pytest.raises(deckwatch.InvalidError, match=r"immutable.*make it nullable"):
        await cluster.resource("configmaps").replace(Vague(Named("a")))


async def test_a_pydantic_model_writes_back_what_was_set_and_keeps_the_rest(
    cluster, synced, configmaps
):
    class Map(pydantic.BaseModel):
        metadata: Named
        immutable: bool = False
        data: dict[str, str] = {}

    configmaps.create(configmap("a", {"app": "web"}))
    model = (await synced(decode=Map)).get("a")
    model.data["size"] = "1"
    assert await cluster.resource("configmaps").replace(model) == model
    stored = await cluster.resource("configmaps").get("a")
    assert (stored["data"], stored.labels, "immutable" in stored) == (
        {"size": "1"},
        {"app": "web"},
        False,
    )


async def test_what_a_decode_function_strips_survives_a_replace(cluster, synced, configmaps):
    configmaps.create(configmap("a", {"app": "web"}, size="1"))
    watch = await synced(decode=lambda it: {"metadata": {"name": it.name}, "data": it["data"]})
    maps = cluster.resource("cm")
    stored = await maps.replace(watch.get("a") | {"data": {"size": "2"}})
    assert (stored["data"], stored.labels) == ({"size": "2"}, {"app": "web"})
    whole = stored.to_dict()
    del whole["metadata"]["labels"]
    assert (await maps.replace(whole)).labels == {}


async def test_a_model_from_a_pruned_watch_erases_nothing(cluster, synced, configmaps):
    before = configmaps.create(configmap("a", size="1"))
    model = (await synced(drop=["data"], decode=Settings)).get("a")
    with pytest.raises(deckwatch.InvalidError, match="pruned watch that lacks data"):
        await cluster.resource("configmaps").replace(dataclasses.replace(model))
    assert configmaps.get("a") == before


async def test_what_a_change_returns_takes_effect_or_is_an_error(cluster, configmaps):
    before, maps = (
        configmaps.create(configmap("a", {"app": "web"}, size="1")),
        cluster.resource("cm"),
    )
    for part in ({"data": {"size": "2"}}, {"metadata": {"name": "a"}, "data": {"size": "2"}}):
        with pytest.raises(deckwatch.InvalidError, match="lacks"):
            await maps.modify("a", lambda _, part=part: part)
    assert configmaps.get("a") == before
    stored = await maps.modify("a", lambda _: Settings(Named("a"), {"size": "3"}))
    assert (stored["data"], stored.labels) == ({"size": "3"}, {"app": "web"})
    assert (await maps.modify("a", lambda body: body["metadata"].pop("labels"))).labels == {}


async def test_an_object_that_was_edited_in_place_is_written_so(cluster, configmaps):
    configmaps.create(configmap("a", size="1"))
    read = await cluster.resource("configmaps").get("a")
    read["data"]["size"] = "2"
    assert (await cluster.resource("configmaps").replace(read))["data"] == {"size": "2"}


@pytest.mark.parametrize("microsecond", [0, 120_000])
@pytest.mark.parametrize("zone", [None, datetime.timezone(datetime.timedelta(hours=2))])
async def test_any_time_fits_a_lease(cluster, microsecond, zone):
    time = datetime.datetime(2026, 1, 2, 3, 4, 5, microsecond, zone)
    lease = await cluster.resource("leases").create(
        {"metadata": {"name": "a"}, "spec": {"renewTime": time}}
    )
    assert lease["spec"]["renewTime"] == f"{time.astimezone(datetime.timezone.utc):%FT%T.%fZ}"


@pytest.mark.parametrize(
    "declare",
    [
        dataclass,
        lambda it: pydantic.create_model(
            "Spec", **{name: (hint, ...) for name, hint in it.__annotations__.items()}
        ),
    ],
    ids=["dataclass", "pydantic"],
)
async def test_bytes_and_durations_have_kubernetes_forms_both_ways(
    cluster, synced, widgets, declare
):
    @declare
    class Spec:
        keys: dict[str, bytes]
        period: datetime.timedelta | None

    class Whole(pydantic.BaseModel):
        spec: Spec

    spec = Spec(keys={"a": b"\xff\x00"}, period=datetime.timedelta(minutes=1.5))
    await cluster.resource("widgets.example.com").create(widget("a") | {"spec": spec})
    assert widgets.get("a")["spec"] == {"keys": {"a": "/wA="}, "period": "1m30s"}
    model = dataclasses.make_dataclass("Whole", [("spec", Spec)]) if declare is dataclass else Whole
    assert (await synced("widgets.example.com", decode=model)).get("a").spec == spec


async def test_each_mistake_shows_with_its_field_and_reason(cluster):
    body = deployment("a")
    body["spec"] |= {"replicas": -1, "selector": {"matchLabels": {"app": "other"}}}
    body["spec"]["template"]["spec"]["containers"] = [{"name": "A_b"}]
    with pytest.raises(deckwatch.InvalidError) as raised:
        await cluster.resource("deployments").create(body)
    for part in (
        "spec.replicas: Invalid value: -1: must be greater",
        "spec.template.metadata.labels: Invalid value: …: `selector` does not match",
        'containers[0].name: Invalid value: "A_b": a lowercase RFC 1123 label',
        "containers[0].image: Required value",
    ):
        assert part in str(raised.value)


async def test_no_error_quotes_an_object_or_a_secret(cluster, pods):
    pods.create(pod("a"))
    container = {"name": "c0", "image": "web:1", "env": [{"name": "KEY", "value": "hunter2"}]}
    with pytest.raises(deckwatch.InvalidError, match="pod updates may not change") as raised:
        await cluster.resource("pods").patch("a", {"spec": {"containers": [container]}})
    assert "hunter2" not in str(raised.value)
    for wrong in ({"data": "hunter2"}, {"data": {"a": ["hunter2"]}}, {"data": {"a": "hunter2!"}}):
        with pytest.raises(deckwatch.InvalidError) as raised:
            await cluster.resource("secrets").apply(secret("a") | wrong, field_manager="mine")
        assert ("hunter2" in str(raised.value), raised.value.retryable) == (False, False)
