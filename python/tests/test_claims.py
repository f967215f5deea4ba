"""An object that has left the selector can still be deleted, and one instance cleans up."""

import contextlib

import pytest

import deckwatch
from tests.support.controllers import child, reconcile_once, running
from tests.support.manifests import configmap, pod
from tests.support.waiting import eventually

OURS = "example.com/cleanup"


@pytest.fixture
def instance(cluster, synced):
    """Runs a controller in a block, which is given what it reconciles and what it cleans up."""

    @contextlib.asynccontextmanager
    async def run(labels=None, name="first", lease=None, shards=None, **options):
        controller = cluster.controller(await synced(labels=labels, **options), name=name)
        seen, cleaned = [], []
        controller.reconcile(lambda obj, ctx: seen.append(obj.name))
        controller.finalize(OURS)(lambda obj, ctx: cleaned.append((obj.name, obj.get("data"))))
        async with running(cluster, controller, lease=lease, shards=shards):
            yield seen, cleaned

    return run


@pytest.fixture
def pass_by(configmaps):
    """Waits until an instance has dealt with all that came before, by way of one more object."""

    async def wait(seen, labels):
        name = f"marker-{len(configmaps.names())}"
        configmaps.create(configmap(name, labels))
        await eventually(lambda: name in seen)

    return wait


@pytest.fixture(autouse=True)
def _an_object(configmaps):
    configmaps.create(configmap("a", {"app": "web"}, size="1"))


CLEANED = [("a", {"size": "1"})]


@pytest.mark.parametrize("labels", [{"app": "other"}, None], ids=["one label", "all labels"])
@pytest.mark.parametrize(
    "options", [{}, {"lease": "l", "shards": 2, "shard_by": "uid"}], ids=["", "shards"]
)
async def test_leaving_runs_no_clean_up_and_the_deletion_does(
    instance, configmaps, pass_by, labels, options
):
    async with instance("app=web", **options) as (seen, cleaned):
        await eventually(lambda: seen)
        configmaps.patch("a", {"metadata": {"labels": labels}})
        await pass_by(seen, {"app": "web"})
        assert (configmaps.get("a")["metadata"]["finalizers"], cleaned) == ([OURS], [])
        configmaps.delete("a")
        await eventually(lambda: "a" not in configmaps.names())
    assert (seen.count("a") >= 1, cleaned) == (True, CLEANED)


async def test_an_object_that_leaves_a_field_selector_is_cleaned_up(instance, pods):
    pods.create(pod("a"))
    async with instance(kind="pods", fields="status.phase=Pending") as (seen, cleaned):
        await eventually(lambda: seen)
        pods.patch("a", {"status": {"phase": "Succeeded"}}, "status")
        pods.delete("a")
        await eventually(lambda: not pods.names())
    assert cleaned == [("a", None)]


@pytest.mark.parametrize(
    ("before", "after"), [("app=web", "app=web"), ("app=web", "app=api"), (None, "app=api")]
)
async def test_it_is_cleaned_up_after_a_restart_whatever_the_selector(
    instance, configmaps, before, after
):
    async with instance(before) as (seen, _):
        await eventually(lambda: seen)
    configmaps.label("a", app="other")
    configmaps.delete("a")
    async with instance(after) as (_, cleaned):
        await eventually(lambda: not configmaps.names())
    assert cleaned == CLEANED


@pytest.mark.parametrize("twin", [{"name": "second"}, {"lease": "second"}], ids=["name", "lease"])
async def test_only_the_instance_that_claimed_it_last_cleans_up(
    instance, configmaps, pass_by, twin
):
    async with instance("app=web", lease="first") as (seen, cleaned):
        await eventually(lambda: seen)
        async with instance("app=api", **twin) as (taken, _):
            configmaps.label("a", app="api")
            await eventually(lambda: taken)
        configmaps.label("a", app="neither")
        configmaps.delete("a")
        await pass_by(seen, {"app": "web"})
        assert "a" in configmaps.names()
        async with instance("app=api", **twin) as (_, by_the_twin):
            await eventually(lambda: "a" not in configmaps.names())
    assert (cleaned, by_the_twin) == ([], CLEANED)


async def test_instances_whose_selectors_overlap_do_not_fight(
    instance, configmaps, requests, pass_by
):
    async with instance("app=web") as (first, _), instance("app", name="second") as (second, _):
        await eventually(lambda: first and second)
        await pass_by(first, {"app": "web"})
    assert len([it for it in requests.all("configmaps", "patch") if it.path.endswith("/a")]) <= 8


async def test_objects_finalized_in_format_1_are_cleaned_up(instance, configmaps):
    for name, app, manager in (
        ("in", "web", "first"),
        ("out", "x", "first"),
        ("theirs", "x", "second"),
    ):
        metadata = {"name": name, "labels": {"app": app}, "finalizers": [OURS]}
        configmaps.create({"metadata": metadata}, manager)
        configmaps.delete(name)
    async with instance("app=web") as (_, cleaned):
        await eventually(lambda: configmaps.names() == ["a", "theirs"])
    assert sorted(cleaned) == [("in", None), ("out", None)]


async def test_a_claim_is_not_copied_with_the_primarys_labels(cluster, synced, configmaps):
    controller = cluster.controller(await synced(labels="app=web", fields="metadata.name=a"))
    controller.finalize(OURS)(lambda obj, ctx: None)
    controller.reconcile(lambda obj, ctx: ctx.apply(child("copy", obj.labels)))
    async with running(cluster, controller):
        await eventually(lambda: "copy" in configmaps.names())
    assert len(configmaps.get("a")["metadata"]["labels"]) == 2
    assert configmaps.get("copy")["metadata"]["labels"] == {"app": "web"}


async def test_a_handler_sees_no_claim_and_writing_its_object_back_keeps_it(
    cluster, synced, configmaps
):
    controller = cluster.controller(await synced(labels="app=web"))
    controller.finalize(OURS)(lambda obj, ctx: None)

    async def write_back(obj, ctx):
        assert obj.labels == obj["metadata"]["labels"] == {"app": "web"}
        return await cluster.resource("configmaps").replace(obj.to_dict() | {"data": {"b": "2"}})

    written = await reconcile_once(cluster, controller, write_back)
    assert (len(written.labels), written["data"]) == (2, {"b": "2"})


async def test_an_object_that_loses_all_labels_while_terminating_is_cleaned_up(
    cluster, synced, configmaps
):
    controller = cluster.controller(await synced(labels="app=web"))

    @controller.finalize(OURS)
    def clean_up(obj, ctx):
        if obj.labels:
            configmaps.patch("a", {"metadata": {"labels": None}})
            return deckwatch.Requeue(after=0.2)

    async with running(cluster, controller):
        await eventually(lambda: configmaps.get("a")["metadata"].get("finalizers"))
        configmaps.delete("a")
        await eventually(lambda: not configmaps.names())
