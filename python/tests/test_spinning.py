"""Nothing that a handler writes keeps its controller busy for ever."""

import asyncio
import itertools
import logging

import pytest

import deckwatch
from tests.support.controllers import child, reconcile_once, record, running
from tests.support.manifests import configmap, database, database_crd, deployment
from tests.support.waiting import eventually

DEFINITION = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}


async def test_a_status_that_always_changes_is_slowed_and_named_but_another_change_is_not(
    cluster, synced, databases, logs
):
    databases.create(database("a", replicas=1))
    controller, seen = cluster.controller(await synced("databases")), []

    @controller.reconcile
    async def reconcile(obj, ctx):
        seen.append(obj["spec"]["replicas"])
        await ctx.status({"phase": f"checked {len(seen)}"})

    async with running(cluster, controller):
        await eventually(lambda: "changing status.phase of" in logs(logging.WARNING))
        assert len(seen) < 30
        databases.patch("a", {"spec": {"replicas": 2}})
        await eventually(lambda: seen.count(2) >= 8)
    assert logs(logging.WARNING).count("woke themselves") == 1


async def test_such_a_chain_runs_at_most_40_times_in_10_s(fake_cluster):
    await fake_cluster.load(child("a"))
    cluster, turns = fake_cluster.connect(), itertools.count()
    controller = cluster.controller(cluster.watch("configmaps"))

    @controller.reconcile
    async def reconcile(obj, ctx):
        await ctx.patch({"data": {"turn": str(next(turns))}})

    async with running(cluster, controller):
        await fake_cluster.advance(10)
    assert 20 < next(turns) <= 40


async def test_a_handler_steps_through_its_phases_at_once(fake_cluster, logs):
    await fake_cluster.load(child("a", phase="0"))
    cluster = fake_cluster.connect()
    controller = cluster.controller(maps := cluster.watch("configmaps"))

    @controller.reconcile
    async def reconcile(obj, ctx):
        await ctx.patch({"data": {"phase": str(min(int(obj["data"]["phase"]) + 1, 16))}})

    async with running(cluster, controller):
        await fake_cluster.settle()
    assert (maps.list()[0]["data"], logs(logging.WARNING)) == ({"phase": "16"}, "")


async def test_a_handlers_own_writes_do_not_cut_its_backoff_short(fake_cluster):
    await fake_cluster.load(DEFINITION | database_crd(), database("a"))
    cluster, attempts = fake_cluster.connect(), []
    controller = cluster.controller(cluster.watch("databases"), backoff=20)

    @controller.reconcile
    async def reconcile(obj, ctx):
        attempts.append(ctx.attempt)
        await ctx.status({"phase": "Progressing"})
        await ctx.status({"phase": "Failed"})
        raise RuntimeError("broken")

    async with running(cluster, controller):
        await fake_cluster.advance(50)
        assert attempts == [1, 2]
        await cluster.resource("databases").patch("a", {"spec": {"replicas": 2}})
        await fake_cluster.settle(allow_failures=True)
        assert attempts == [1, 2, 3]


async def test_a_write_to_the_scale_is_the_handlers_own(cluster, synced, admin, namespace, logs):
    admin.resource("deployments", namespace, "apps/v1").create(deployment("a"))
    controller, turns = cluster.controller(await synced("deployments")), itertools.count(2)

    @controller.reconcile
    async def reconcile(obj, ctx):
        await ctx.patch({"spec": {"replicas": next(turns)}}, subresource="scale")

    async with running(cluster, controller):
        await eventually(lambda: "changing spec.replicas of" in logs(logging.WARNING))
    assert next(turns) < 32


@pytest.mark.parametrize("change", ["deletion", "removal", "edit"])
async def test_a_change_that_a_needless_write_is_answered_with_runs_at_once(
    kubeconfig, namespace, configmaps, change
):
    configmaps.create(configmap("a", x="1", y="1"))
    seen, is_waiting = [], asyncio.Event()
    # The rate limit holds the write back, so that the other change comes first.
    async with deckwatch.connect(kubeconfig=kubeconfig, qps=0.5, burst=1) as cluster:
        maps = cluster.watch("configmaps", namespace=namespace)
        controller = cluster.controller(maps, backoff=600)
        controller.finalize("example.com/cleanup")(lambda obj, ctx: seen.append("clean-up"))

        @controller.reconcile
        async def reconcile(obj, ctx):
            seen.append(obj["data"].get("y"))
            is_waiting.set()
            await ctx.patch({"data": {"x": "1"}})
            raise RuntimeError("broken")

        async with running(cluster, controller):
            await asyncio.wait_for(is_waiting.wait(), 30)
            if change == "deletion":
                configmaps.delete("a")
            else:
                configmaps.patch("a", {"data": {"y": None if change == "removal" else "2"}})
            await eventually(lambda: len(seen) > 1)
    assert seen[:2] == ["1", {"deletion": "clean-up", "removal": None, "edit": "2"}[change]]


async def test_a_finalizer_that_is_refused_with_409_is_retried_with_backoff(fake_cluster, logs):
    await fake_cluster.load(child("a"))
    cluster = fake_cluster.connect()
    seen = record(controller := cluster.controller(cluster.watch("configmaps")))
    controller.finalize("example.com/cleanup")(lambda obj, ctx: None)
    fake_cluster.fail("patch", "configmaps", status=409, times=12)
    async with running(cluster, controller):
        await fake_cluster.advance(6)
        assert not seen and "cannot store its finalizers" in logs(logging.WARNING)
        await fake_cluster.advance(30)
        assert seen == ["a"]


async def test_a_flood_of_events_is_combined_and_cut_off(
    cluster, synced, configmaps, admin, namespace, requests
):
    configmaps.create(configmap("a"))

    async def flood(obj, ctx):
        for number in range(300):
            await ctx.event("Checked", f"check {number}")

    await reconcile_once(cluster, cluster.controller(await synced()), flood)
    events = admin.resource("events", namespace)
    stored = {(it["message"], it["count"]) for it in map(events.get, events.names())}
    assert len(stored) == 10 and ("(combined from similar events): check 24", 16) in stored
    assert len(requests.all("events")) == 25


async def test_the_shortest_resync_is_a_millisecond(cluster, synced):
    watch = await synced()
    for start in (watch.subscribe, lambda **options: cluster.controller(watch, **options)):
        with pytest.raises(deckwatch.InvalidError, match="at least 1ms"):
            start(resync=1e-6)
