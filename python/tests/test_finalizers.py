import sys

import pytest

import deckwatch
from tests.support.controllers import record, running
from tests.support.manifests import configmap, widget
from tests.support.program import launch
from tests.support.waiting import eventually

OURS = "example.com/cleanup"
THEIRS = ["example.com/first", "example.com/last"]

CRASHING = f"""
import asyncio, os, sys
import deckwatch

def reach(step):
    if step == sys.argv[2]:
        os._exit(0)

async def main():
    cluster = deckwatch.connect()
    controller = cluster.controller(cluster.watch("configmaps", namespace=sys.argv[1]))
    controller.reconcile(lambda obj, ctx: reach("reconcile"))

    @controller.finalize("{OURS}")
    async def cleanup(obj, ctx):
        reach("before cleanup")
        await ctx.delete("secrets", obj.name)
        reach("after cleanup")

    await cluster.run(controller)

asyncio.run(main())
"""


@pytest.fixture
def finalizers(configmaps):
    """Makes the object "a", and reads its finalizers."""
    configmaps.create(configmap("a", {"app": "web"}))
    return lambda: configmaps.get("a")["metadata"].get("finalizers", [])


def finalizing(cluster, watch, **options):
    controller, cleaned = cluster.controller(watch, workers=1, **options), []
    controller.finalize(OURS)(lambda obj, ctx: cleaned.append(obj.name))
    return controller, cleaned


async def test_a_finalizer_is_stored_before_the_first_reconcile_and_removed_after_cleanup(
    cluster, synced, configmaps, finalizers
):
    controller, cleaned = finalizing(cluster, await synced(), when=lambda it: it.type == "added")
    seen = []
    controller.reconcile(lambda obj, ctx: seen.append(obj["metadata"].get("finalizers")))
    async with running(cluster, controller):
        await eventually(lambda: seen)
        configmaps.delete("a")
        await eventually(lambda: not configmaps.names())
    assert (seen, cleaned) == ([[OURS]], ["a"])


async def test_a_finalizer_stays_while_its_handler_fails_or_requeues(
    cluster, synced, configmaps, finalizers
):
    controller, held = cluster.controller(await synced()), []

    @controller.finalize(OURS)
    async def cleanup(obj, ctx):
        held.append(finalizers())
        assert len(held) > 1
        return deckwatch.Requeue(after=0.01) if len(held) == 2 else None

    async with running(cluster, controller):
        await eventually(finalizers)
        configmaps.delete("a")
        await eventually(lambda: not configmaps.names())
    assert held == [[OURS]] * 3


async def test_a_crash_at_any_step_is_made_good_by_the_next_process(
    cluster, synced, kubeconfig, namespace, configmaps, secrets, finalizers
):
    def crash(step):
        with launch([sys.executable, "-c", CRASHING, namespace, step], kubeconfig) as program:
            program.finish()
        return finalizers(), secrets.names()

    secrets.create({"metadata": {"name": "a"}})
    assert crash("reconcile") == crash("reconcile") == ([OURS], ["a"])
    configmaps.delete("a")
    assert crash("before cleanup") == ([OURS], ["a"])
    assert crash("after cleanup") == ([OURS], [])
    controller, cleaned = finalizing(cluster, await synced())
    async with running(cluster, controller):
        await eventually(lambda: not configmaps.names())
    assert cleaned == ["a"]


async def test_a_lost_reply_repeats_neither_the_finalizer_nor_the_cleanup(
    proxied_kubeconfig, proxy, synced, configmaps, finalizers
):
    async with deckwatch.connect(proxied_kubeconfig) as writer:
        await writer.resource("configmaps").get("a")
        controller, cleaned = finalizing(writer, await synced())
        seen = record(controller)
        proxy.delay(0.2)
        async with running(writer, controller):
            await eventually(finalizers)
            proxy.reset()
            await eventually(lambda: seen)
            assert finalizers() == [OURS]
            configmaps.delete("a")
            await eventually(lambda: not configmaps.names())
            proxy.reset()
            proxy.restore()
            configmaps.create(configmap("b"))
            await eventually(lambda: "b" in seen)
    assert cleaned == ["a"]


async def test_the_finalizers_of_others_are_left_alone_even_as_they_change(
    cluster, synced, configmaps, finalizers
):
    def store(*names):
        configmaps.patch("a", {"metadata": {"finalizers": names}})

    store(THEIRS[0])
    controller = cluster.controller(await synced())
    controller.finalize(OURS)(lambda obj, ctx: store(OURS, THEIRS[1]))
    async with running(cluster, controller):
        await eventually(lambda: finalizers() == [THEIRS[0], OURS])
        store(THEIRS[0], OURS, THEIRS[1])
        configmaps.delete("a")
        await eventually(lambda: finalizers() == [THEIRS[1]])


async def test_a_finalizer_needs_no_slash_where_the_server_takes_it(cluster, synced, widgets):
    widgets.create(widget("a"))
    controller = cluster.controller(await synced("widgets.example.com"))
    controller.finalize("foo.example.com")(lambda obj, ctx: None)
    async with running(cluster, controller):
        await eventually(
            lambda: widgets.get("a")["metadata"].get("finalizers") == ["foo.example.com"]
        )
        widgets.delete("a")
        await eventually(lambda: not widgets.names())
