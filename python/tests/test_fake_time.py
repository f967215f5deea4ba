"""`advance` moves timestamps and Leases."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from datetime import datetime, timedelta, timezone
from typing import Any

import deckwatch
from deckwatch.testing import FakeCluster
from tests.support.manifests import configmap, pod

HOUR = 3600
# The default duration of a Lease, and the time between two looks at it.
DURATION, RETRY = 15, 2


@contextlib.asynccontextmanager
async def replica(
    fake: FakeCluster, identity: str, **options: Any
) -> AsyncIterator[tuple[deckwatch.Cluster, list[str]]]:
    """Gives its cluster, and the name of each ConfigMap that it reconciles."""
    seen: list[str] = []

    async def operate(cluster: deckwatch.Cluster) -> None:
        controller = cluster.controller(cluster.watch("configmaps"), name="maps")

        @controller.reconcile
        async def reconcile(item, ctx):
            seen.append(item.name)

        await cluster.run(controller, lease="maps", election={"identity": identity}, **options)

    async with fake.running(operate) as cluster:
        yield cluster, seen


def lease(fake: FakeCluster) -> dict[str, Any]:
    return next(it["spec"] for it in fake.objects("leases") if it["metadata"]["name"] == "maps")


def hours_ahead(time: str) -> int:
    ahead = datetime.fromisoformat(time.replace("Z", "+00:00")) - datetime.now(timezone.utc)
    return round(ahead / timedelta(hours=1))


async def test_new_timestamps_are_later(fake_cluster):
    async def operate(cluster):
        controller = cluster.controller(cluster.watch("pods"), name="pods")

        @controller.reconcile
        async def reconcile(item, ctx):
            await ctx.condition("Seen", True, "Seen")
            await ctx.event("Seen", "it was seen")

        await cluster.run(controller)

    async with fake_cluster.running(operate) as cluster:
        await fake_cluster.advance(HOUR)
        body = pod("a")
        body["metadata"]["finalizers"] = ["example.com/hold"]
        await cluster.resource("pods").create(body)
        await fake_cluster.settle()
        await fake_cluster.advance(HOUR)
        await cluster.resource("pods").delete("a")
    [stored] = fake_cluster.objects("pods")
    metadata = stored["metadata"]
    times = [
        metadata["creationTimestamp"],
        metadata["managedFields"][0]["time"],
        stored["status"]["conditions"][0]["lastTransitionTime"],
        fake_cluster.objects("events")[0]["firstTimestamp"],
        metadata["deletionTimestamp"],
    ]
    assert [hours_ahead(it) for it in times] == [1, 1, 1, 1, 2]


async def test_a_healthy_leader_goes_on_with_few_renewals(fake_cluster):
    await fake_cluster.load(configmap("a") | {"apiVersion": "v1", "kind": "ConfigMap"})
    async with replica(fake_cluster, "one") as (_, led), replica(fake_cluster, "two") as (_, idle):
        await fake_cluster.advance(HOUR)
        assert (led, idle) == (["a"], [])
        spec = lease(fake_cluster)
        assert (spec["holderIdentity"], spec["leaseTransitions"]) == ("one", 0)
        assert (hours_ahead(spec["acquireTime"]), hours_ahead(spec["renewTime"])) == (0, 1)
        assert sum(it.kind.startswith("leases") for it in fake_cluster.requests) < 60


async def test_a_lease_whose_holder_has_gone_expires(fake_cluster):
    kind = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease"}
    spec = {"holderIdentity": "gone", "leaseDurationSeconds": 600}
    await fake_cluster.load(kind | {"metadata": {"name": "maps"}, "spec": spec})
    async with replica(fake_cluster, "one"):
        await fake_cluster.advance(500)
        assert lease(fake_cluster)["holderIdentity"] == "gone"
        await fake_cluster.advance(100 + RETRY)
        assert lease(fake_cluster)["holderIdentity"] == "one"


async def test_a_leader_that_cannot_renew_stops_until_it_can(fake_cluster):
    async with replica(fake_cluster, "one") as (cluster, seen):
        fake_cluster.fail("update", "leases", times=40)
        await fake_cluster.advance(DURATION)
        await cluster.resource("configmaps").create(configmap("a"))
        await fake_cluster.settle()
        assert seen == []
        await fake_cluster.advance(HOUR)
        assert seen == ["a"]


async def test_shards_stay_move_from_a_member_that_has_gone_and_are_lost(fake_cluster):
    options = {"shards": 4}
    async with replica(fake_cluster, "one", **options) as (one, _):
        async with replica(fake_cluster, "two", **options) as (two, _):
            await fake_cluster.advance(HOUR)
            assert [len(it.health.shards) for it in (one, two)] == [2, 2]
            left_behind = fake_cluster.objects("leases")
        await fake_cluster.advance(RETRY * 4)
        assert one.health.shards == [0, 1, 2, 3]
    for it in left_behind:
        del it["metadata"]["resourceVersion"], it["metadata"]["uid"]
    await fake_cluster.load(*left_behind)
    cluster = fake_cluster.connect()
    controller = cluster.controller(cluster.watch("configmaps"), name="maps")
    controller.reconcile(rest)
    run = asyncio.create_task(cluster.run(controller, lease="maps", **options))
    await fake_cluster.advance(DURATION / 2)
    assert cluster.health.shards == []
    # One round finds the Leases expired, and the newcomer waits for half of another once it joins.
    await fake_cluster.advance(DURATION / 2 + RETRY * 2)
    assert cluster.health.shards == [0, 1, 2, 3]
    fake_cluster.fail("update", "leases", times=1000)
    await fake_cluster.advance(DURATION)
    assert cluster.health.shards == []
    run.cancel()
    await asyncio.wait([run])


async def rest(item, ctx):
    pass
