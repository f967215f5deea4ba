"""Timers and daemons."""

import asyncio
import contextlib
import threading
from datetime import timedelta

import pytest

import deckwatch
from deckwatch.testing import FakeCluster
from tests.support.controllers import child, running
from tests.support.manifests import configmap, database
from tests.support.waiting import eventually

QUICK = {"lease_duration": 3, "renew_deadline": 1, "retry_period": 0.2}


@pytest.fixture
def fake():
    with FakeCluster() as made:
        yield made


def controller_on(fake, **options):
    cluster = fake.connect()
    return cluster, cluster.controller(cluster.watch("configmaps"), **options)


async def test_first_runs_are_spread_and_each_object_gets_one_in_a_period(fake):
    await fake.load(*(child(f"c{at}") for at in range(40)))
    (cluster, controller), seen = controller_on(fake), []
    controller.every(timedelta(hours=10))(lambda obj, ctx: seen.append(obj.name))
    async with running(cluster, controller):
        await fake.advance(timedelta(hours=5))
        assert 4 < len(seen) < 36
        await fake.advance(timedelta(hours=5))
        assert len(seen) == len(set(seen)) == 40


async def test_a_timer_never_overlaps_its_keys_reconcile(cluster, synced, configmaps):
    configmaps.create(configmap("a"))
    controller = cluster.controller(await synced(), workers=8)
    active, calls, overlaps = [], [], []

    def handler(name):
        async def handle(obj, ctx):
            overlaps.extend(active)
            active.append(name)
            await asyncio.sleep(0.005)
            calls.append(active.pop())
            return deckwatch.Requeue() if name == "reconcile" else None

        return handle

    controller.reconcile(handler("reconcile"))
    controller.every(0.001)(handler("timer"))
    async with running(cluster, controller):
        await eventually(lambda: min(calls.count("timer"), calls.count("reconcile")) > 20)
    assert overlaps == []


async def test_a_timers_writes_wake_the_reconcile_without_slowing_it(fake, logs):
    await fake.load(child("a"))
    (cluster, controller), seen = controller_on(fake), []
    controller.reconcile(lambda obj, ctx: seen.append(obj["data"].get("n")))

    @controller.every(3600)
    async def count(obj, ctx):
        await ctx.patch({"data": {"n": str(int(obj["data"].get("n", 0)) + 1)}})

    await cluster.resource("configmaps").patch("a", {"data": {"n": "0"}})
    async with running(cluster, controller):
        await fake.advance(30 * 3600)
    assert seen == [str(n) for n in range(31)] and "slows" not in logs()


async def test_a_daemon_backs_off_and_one_that_returns_stays_ended(fake):
    await fake.load(child("a"))
    (cluster, controller), attempts = controller_on(fake), []

    @controller.daemon
    async def follow(obj, ctx):
        attempts.append(ctx.attempt)
        if ctx.attempt < 9:
            raise OSError("down")

    async with running(cluster, controller):
        # It waits 1, 2, 4 ... 64 s, and then 128.
        await fake.advance(200)
        assert attempts == [1, 2, 3, 4, 5, 6, 7, 8]
        await fake.advance(10_000)
        await fake.load(child("a", v="2"))
        await fake.settle()
        assert attempts[8:] == [9]


async def test_a_daemon_that_gave_up_starts_again_when_its_object_changes(fake):
    await fake.load(child("a", v="1"))
    (cluster, controller), seen = controller_on(fake), []

    @controller.daemon
    async def follow(obj, ctx):
        seen.append(obj["data"]["v"])
        raise deckwatch.Permanent("InvalidSpec")

    async with running(cluster, controller):
        await fake.advance(10_000)
        await fake.load(child("a", v="2"))
        await fake.settle()
    assert seen == ["1", "2"]


async def test_clean_up_waits_for_a_thread_that_is_slow_to_stop(cluster, synced, configmaps):
    configmaps.create(configmap("a"))
    controller = cluster.controller(await synced(), workers=1)
    steps, may_end = [], threading.Event()

    @controller.daemon
    def follow(obj, ctx):
        steps.append(f"start {obj.name}")
        with contextlib.suppress(deckwatch.NotLeaderError):
            ctx.sleep(3600)
        steps.append("told")
        may_end.wait(20)

    controller.finalize("example.com/clean")(lambda obj, ctx: steps.append("finalize"))
    async with running(cluster, controller):
        await eventually(lambda: steps)
        configmaps.delete("a")
        await eventually(lambda: "told" in steps)
        configmaps.create(configmap("b"))
        await eventually(lambda: "start b" in steps)
        assert "finalize" not in steps
        may_end.set()
        await eventually(lambda: "finalize" in steps)


async def test_a_lost_lease_cancels_daemons_and_fences_them(
    proxy, proxied_kubeconfig, namespace, configmaps
):
    configmaps.create(configmap("a"))
    steps = []
    async with deckwatch.connect(proxied_kubeconfig) as cluster:
        controller = cluster.controller(cluster.watch("configmaps", namespace=namespace))

        @controller.daemon
        async def follow(obj, ctx):
            steps.append("start")
            try:
                await asyncio.Event().wait()
            finally:
                try:
                    await ctx.patch({"data": {"late": "yes"}})
                except deckwatch.NotLeaderError:
                    steps.append("fenced")

        async with running(cluster, controller, lease="ops", election=QUICK):
            await eventually(lambda: steps)
            with proxy.outage():
                await eventually(lambda: "fenced" in steps)
            await eventually(lambda: steps == ["start", "fenced", "start"])


async def test_daemons_move_with_their_shards(new_kubeconfig, namespace, configmaps):
    for at in range(12):
        configmaps.create(configmap(f"c{at}"))
    holders, twins = {}, []

    @contextlib.asynccontextmanager
    async def replica(name):
        async with deckwatch.connect(new_kubeconfig()) as cluster:
            controller = cluster.controller(cluster.watch("configmaps", namespace=namespace))

            @controller.daemon
            async def follow(obj, ctx):
                if holders.setdefault(obj.name, name) != name:
                    twins.append(obj.name)
                try:
                    await asyncio.Event().wait()
                finally:
                    del holders[obj.name]

            async with running(cluster, controller, lease="ops", shards=64, election=QUICK):
                yield

    async with replica("first"):
        await eventually(lambda: len(holders) == 12)
        async with replica("second"):
            await eventually(lambda: len(holders) == 12 and "second" in holders.values())
        await eventually(lambda: list(holders.values()) == ["first"] * 12)
    assert twins == [] and holders == {}


async def test_a_daemon_that_changes_its_object_and_gives_up_backs_off(fake):
    await fake.load(child("a"))
    (cluster, controller), attempts = controller_on(fake), []

    @controller.daemon
    async def follow(obj, ctx):
        attempts.append(ctx.attempt)
        await ctx.patch({"data": {"attempt": str(ctx.attempt)}})
        raise deckwatch.Permanent("InvalidSpec")

    async with running(cluster, controller):
        await fake.advance(200)
    assert attempts == list(range(1, 9))


async def test_a_daemon_starts_once_a_misfit_outside_the_spec_is_repaired(
    cluster, namespace, databases
):
    databases.create(database("a"))
    watch = cluster.watch("databases", namespace=namespace, decode=lambda it: it.labels["tier"])
    controller, seen = cluster.controller(watch), []
    controller.daemon(lambda tier, ctx: seen.append(tier))
    async with running(cluster, controller):
        await eventually(lambda: 'result="error"' in cluster.metrics().split("daemon_runs", 1)[-1])
        databases.label("a", tier="gold")
        await eventually(lambda: seen == ["gold"])


async def test_a_clean_up_sees_its_daemons_last_write(fake):
    await fake.load(child("a", id="none"))
    (cluster, controller), seen = controller_on(fake), []
    controller.finalize("example.com/clean")(lambda obj, ctx: seen.append(obj["data"]["id"]))
    told, may_write, wrote = asyncio.Event(), asyncio.Event(), asyncio.Event()

    @controller.daemon
    async def follow(obj, ctx):
        try:
            for _ in range(3):
                with contextlib.suppress(Exception):
                    await ctx.sleep(3600)
            seen.append("went on")
        finally:
            told.set()
            await may_write.wait()
            await ctx.patch({"data": {"id": "7"}})
            wrote.set()

    async with running(cluster, controller):
        await fake.settle()
        await cluster.resource("configmaps").delete("a")
        await asyncio.wait_for(told.wait(), 20)
        async with fake.disconnected():
            may_write.set()
            await asyncio.wait_for(wrote.wait(), 20)
        await eventually(lambda: seen)
    assert seen == ["7"]


async def test_replaces_reaches_a_timers_children(fake):
    await fake.load(child("a", {"app": "web"}))
    for options, data in ({"name": "old"}, {"x": "1"}), ({"name": "new", "replaces": ["old"]}, {}):
        cluster = fake.connect()
        controller = cluster.controller(cluster.watch("configmaps", labels="app"), **options)
        controller.every(60)(lambda obj, ctx, data=data: ctx.apply(child("b", y="1", **data)))
        async with running(cluster, controller):
            await fake.advance(60)
    assert (await cluster.resource("configmaps").get("b"))["data"] == {"y": "1"}
