import asyncio
import logging
import threading
import time

import pytest

import deckwatch
from tests.support.controllers import child, reconcile_once, record, running
from tests.support.manifests import configmap, pod, widget
from tests.support.waiting import TIMEOUT, eventually


@pytest.fixture
async def primary(synced, widgets):
    widgets.create(widget("a", config="first"))
    return await synced("widgets.example.com", indexes={"config": "spec.config"})


@pytest.fixture
def controller(cluster, primary):
    return cluster.controller(primary, name="tester", workers=1)


async def test_nothing_is_reconciled_until_every_watch_has_synced(cluster, controller):
    rows = deckwatch.source(key="id")
    seen = record(controller.watches(rows.watch(), map=lambda row: None))
    async with running(cluster, controller):
        with pytest.raises(AssertionError):
            await eventually(lambda: seen, timeout=0.3)
        rows.reset([])
        await eventually(lambda: seen == ["a"])


async def test_changes_during_a_reconcile_cause_exactly_one_more(cluster, primary, widgets):
    controller, seen, gate = cluster.controller(primary, workers=2), [], asyncio.Event()

    @controller.reconcile
    async def reconcile(obj, ctx):
        seen.append((obj.name, obj.labels.get("step")))
        if obj.name == "a":
            await gate.wait()

    async with running(cluster, controller):
        await eventually(lambda: seen)
        for step in "123":
            widgets.label("a", step=step)
        widgets.create(widget("b"))
        await eventually(lambda: len(seen) == 2)
        gate.set()
        await eventually(lambda: len(seen) == 3)
        widgets.create(widget("c"))
        await eventually(lambda: ("c", None) in seen)
    assert seen == [("a", None), ("b", None), ("a", "3"), ("c", None)]


@pytest.mark.parametrize(
    "options",
    [
        {"trigger": "generation"},
        {"when": lambda it: not it.old or it.old["spec"] != it.object["spec"]},
    ],
)
async def test_a_filtered_modification_causes_no_reconcile(cluster, primary, widgets, options):
    seen = record(controller := cluster.controller(primary, workers=1, **options))
    async with running(cluster, controller):
        await eventually(lambda: seen)
        widgets.label("a", step="1")
        widgets.create(widget("b"))
        await eventually(lambda: "b" in seen)
        widgets.patch("a", {"spec": {"size": 2}})
        await eventually(lambda: seen == ["a", "b", "a"])


async def test_every_change_to_a_kind_without_a_generation_passes(cluster, synced, configmaps):
    configmaps.create(configmap("a"))
    seen = record(controller := cluster.controller(await synced(), trigger="generation"))
    async with running(cluster, controller):
        await eventually(lambda: seen)
        configmaps.label("a", step="1")
        await eventually(lambda: seen == ["a", "a"])


async def test_an_owned_object_is_repaired(cluster, controller, synced, configmaps, widgets):
    @controller.owns(await synced()).reconcile
    async def reconcile(obj, ctx):
        await ctx.apply(child(obj.name, size="1"))

    async with running(cluster, controller):
        await eventually(configmaps.names)
        configmaps.patch("a", {"data": {"size": "2"}})
        await eventually(lambda: configmaps.get("a")["data"] == {"size": "1"})
        configmaps.delete("a")
        await eventually(configmaps.names)
    metadata = configmaps.get("a")["metadata"]
    [owner] = metadata["ownerReferences"]
    assert (owner["uid"], owner["controller"]) == (widgets.get("a")["metadata"]["uid"], True)
    assert [each["manager"] for each in metadata["managedFields"]] == ["tester"]


async def test_an_index_leads_to_the_objects_that_name_another(
    cluster, controller, synced, configmaps
):
    seen = record(controller.watches(await synced(), index="config"))
    async with running(cluster, controller):
        await eventually(lambda: seen)
        configmaps.create(configmap("first"))
        await eventually(lambda: seen == ["a", "a"])


async def test_a_map_is_given_both_the_old_and_the_new_object(
    cluster, controller, synced, configmaps, widgets
):
    configmaps.create(configmap("link", to="a"))
    widgets.create(widget("b"))
    maps = await synced()
    controller.watches(maps, map=lambda it: it["data"]["to"], when=lambda it: not it.initial)
    seen = record(controller)
    async with running(cluster, controller):
        await eventually(lambda: len(seen) == 2)
        configmaps.patch("link", {"data": {"to": "b"}})
        await eventually(lambda: sorted(seen) == ["a", "a", "b", "b"])


async def test_enqueue_reconciles_only_an_object_that_exists(cluster, controller, namespace):
    seen = record(controller)
    async with running(cluster, controller):
        await eventually(lambda: seen)
        controller.enqueue(f"{namespace}/absent")
        await asyncio.to_thread(controller.enqueue, "a", after=0.05)
        await eventually(lambda: seen == ["a", "a"])


async def test_requeue_calls_again_after_its_delay(cluster, controller):
    calls = []

    @controller.reconcile
    async def reconcile(obj, ctx):
        calls.append((time.monotonic(), ctx.attempt))
        return deckwatch.Requeue(after=0.1)

    async with running(cluster, controller):
        await eventually(lambda: len(calls) > 1)
    assert calls[1][0] - calls[0][0] >= 0.1 and calls[1][1] == 1


@pytest.mark.parametrize("error", [KeyError, asyncio.CancelledError])
async def test_what_a_handler_raises_is_logged_with_its_traceback_and_retried(
    cluster, controller, logs, error
):
    attempts = []

    @controller.reconcile
    async def stumble(obj, ctx):
        attempts.append(ctx.attempt)
        if ctx.attempt < 3:
            raise error("broken")

    async with running(cluster, controller):
        await eventually(lambda: attempts == [1, 2, 3])
    assert logs(logging.ERROR).count("in stumble") == 2


async def test_a_handler_past_its_time_out_is_cancelled_and_retried(cluster, primary, logs):
    controller, attempts = cluster.controller(primary, timeout=0.1), []

    @controller.reconcile
    async def reconcile(obj, ctx):
        attempts.append(ctx.attempt)
        if ctx.attempt == 1:
            await asyncio.Event().wait()

    async with running(cluster, controller):
        await eventually(lambda: attempts == [1, 2] and "time-out" in logs())


async def test_a_plain_handler_runs_in_a_thread_and_keeps_its_key_past_a_time_out(
    cluster, primary, configmaps
):
    controller, steps = cluster.controller(primary, workers=2, timeout=0.3), []
    gate = threading.Event()

    @controller.reconcile
    def reconcile(obj, ctx):
        steps.append(ctx)
        if ctx.attempt == 1:
            gate.wait(TIMEOUT)
            steps.append("ended")
        else:
            ctx.apply(child("made"))

    async with running(cluster, controller):
        await eventually(lambda: steps and steps[0].cancelled)
        gate.set()
        await eventually(configmaps.names)
    assert steps[1] == "ended"


async def test_a_context_creates_patches_and_deletes(
    cluster, controller, configmaps, widgets, new_namespace, synced
):
    elsewhere, headers = new_namespace(), await synced(metadata_only=True)

    async def write(obj, ctx):
        made = await ctx.create(child("kept"))
        await ctx.patch(made, {"data": {"by": "object"}})
        await ctx.patch("configmaps", "kept", {"data": {"and": "name"}})
        await ctx.patch({"spec": {"size": 2}})
        await ctx.create(child("gone"))
        await ctx.delete(await eventually(lambda: headers.get("gone")))
        assert await ctx.delete("configmaps", "gone") is None
        with pytest.raises(deckwatch.InvalidError, match="cannot own"):
            await ctx.apply(child("far"), namespace=elsewhere)
        return await ctx.apply(child("far"), namespace=elsewhere, owned=False)

    far = await reconcile_once(cluster, controller, write)
    assert far.namespace == elsewhere and "ownerReferences" not in far["metadata"]
    assert configmaps.names() == ["kept"]
    assert configmaps.get("kept")["data"] == {"by": "object", "and": "name"}
    assert widgets.get("a")["spec"]["size"] == 2


async def test_a_context_refuses_a_pruned_body(cluster, synced, configmaps):
    configmaps.create(configmap("a", size="1"))

    async def write(obj, ctx):
        for verb in (ctx.create, ctx.apply, ctx.patch):
            with pytest.raises(deckwatch.InvalidError, match="pruned"):
                await verb(obj.to_dict())

    await reconcile_once(cluster, cluster.controller(await synced(drop=["data"])), write)


async def test_status_is_merged(cluster, synced, pods):
    pods.create(pod("a"))
    controller = cluster.controller(await synced("pods"))
    await reconcile_once(cluster, controller, lambda obj, ctx: ctx.status({"message": "hello"}))
    assert pods.get("a")["status"].items() >= {"message": "hello", "phase": "Pending"}.items()


async def test_repeated_events_fold_into_one_even_after_it_expires(
    cluster, controller, admin, namespace
):
    events = admin.resource("events", namespace)

    async def write(obj, ctx):
        await ctx.event("Synced", "fine")
        events.delete(*events.names())
        await ctx.event("Synced", "fine")
        await ctx.event("Synced", "fine")
        await ctx.event("Failed", "broken", type="Warning")

    await reconcile_once(cluster, controller, write)
    stored = [events.get(name) for name in events.names()]
    assert {(it["type"], it["reason"], it["count"]) for it in stored} == {
        ("Normal", "Synced", 3),
        ("Warning", "Failed", 1),
    }
    assert {it["involvedObject"]["name"] for it in stored} == {"a"}
