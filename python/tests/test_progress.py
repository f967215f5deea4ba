"""A controller goes on with every key, asks no more than it must, and says when it cannot."""

import asyncio
import collections
import logging
import threading

import pytest

import deckwatch
from tests.support.controllers import child, record, running
from tests.support.endpoints import Endpoints, serving
from tests.support.manifests import configmap, pod, secret
from tests.support.waiting import TIMEOUT, eventually

SHORT = {"lease_duration": 2, "renew_deadline": 1.5, "retry_period": 0.2}


def lists(fake):
    return [it for it in fake.take_requests() if it.verb == "list"]


async def test_every_round_ends_when_each_reconcile_deletes_absent_children(fake_cluster):
    await fake_cluster.load(*(child(f"p{it}") for it in range(400)))
    cluster, rounds = fake_cluster.connect(qps=0), collections.Counter()
    controller = cluster.controller(cluster.watch("configmaps"), resync=30)
    controller.owns(cluster.watch("secrets"))

    @controller.reconcile
    async def reconcile(obj, ctx):
        for number in range(5):
            await ctx.delete("secrets", f"{obj.name}-{number}")
        rounds[obj.name] += 1

    async with running(cluster, controller):
        await fake_cluster.settle(3 * TIMEOUT)
        fake_cluster.take_requests()
        await fake_cluster.advance(30)
    assert (len(rounds), min(rounds.values()), lists(fake_cluster)) == (400, 2, [])


@pytest.mark.parametrize("expire_history", [False, True])
async def test_all_keys_run_after_an_outage_with_no_extra_request(
    fake_cluster, logs, expire_history
):
    await fake_cluster.load(*(child(f"p{it}") for it in range(100)))
    cluster, seen = fake_cluster.connect(qps=0), collections.Counter()
    maps, secrets = cluster.watch("configmaps"), cluster.watch("secrets")
    controller = cluster.controller(maps).owns(secrets)

    @controller.reconcile
    async def reconcile(obj, ctx):
        seen[obj.name] += 1
        for number in range(5 if seen[obj.name] == 1 else 0):
            await ctx.apply(secret(f"{obj.name}-{number}", key="value"))
        return deckwatch.Requeue(after=20)

    await fake_cluster.settle()
    outage = fake_cluster.disconnected(expire_history=expire_history)
    async with running(cluster, controller):
        async with outage:
            await eventually(lambda: len(seen) == 100)
            await fake_cluster.advance(35)
            assert set(seen.values()) == {1}
            assert logs(logging.WARNING).count("the caches lack its last writes") == 1
        await fake_cluster.settle()
    assert min(seen.values()) >= 2
    assert [it for it in lists(fake_cluster) if it.namespace] == []


@pytest.mark.parametrize("node", [None, "node-1"], ids=["at once", "gracefully"])
async def test_deleting_pods_needs_no_list_and_shows_in_the_next_reconcile(
    cluster, synced, pods, configmaps, requests, node
):
    configmaps.create(configmap("a"))
    for number in range(40):
        pods.create(pod(f"p{number}", node=node))
    cached, left = await synced("pods"), []
    controller = cluster.controller(await synced()).owns(cached)
    requests.clear()

    @controller.reconcile
    async def reconcile(obj, ctx):
        alive = [it for it in cached.list() if "deletionTimestamp" not in it["metadata"]]
        left.append(len(alive))
        for each in alive:
            await ctx.delete(each)
        return deckwatch.Requeue(after=0) if alive else None

    async with running(cluster, controller):
        await eventually(lambda: len(left) > 1, timeout=8)
    assert (left, requests.all("pods", "list")) == ([40, 0], [])


async def test_other_keys_go_on_beside_a_handler_that_outlives_its_lease(
    cluster, synced, configmaps, admin, namespace
):
    configmaps.create(configmap("stuck"))
    controller, seen, unstuck = cluster.controller(await synced()), [], threading.Event()

    @controller.reconcile
    def reconcile(obj, ctx):
        seen.append(obj.name)
        if seen == ["stuck"]:
            unstuck.wait(3 * TIMEOUT)

    leases = admin.resource("leases", namespace, "coordination.k8s.io/v1")
    async with running(cluster, controller, lease="lock", election=SHORT | {"identity": "us"}):
        await eventually(lambda: seen)
        leases.patch("lock", {"spec": {"holderIdentity": "them", "leaseDurationSeconds": 1}})
        await eventually(lambda: leases.get("lock")["spec"]["holderIdentity"] == "us")
        configmaps.create(configmap("other"))
        await eventually(lambda: "other" in seen)
        assert seen == ["stuck", "other"]
        unstuck.set()
        await eventually(lambda: seen.count("stuck") == 2)


async def test_health_and_metrics_show_keys_that_wait_too_long(fake_cluster):
    await fake_cluster.load(child("a"))
    cluster = fake_cluster.connect()
    controller = cluster.controller(cluster.watch("configmaps"), name="slow")
    controller.owns(cluster.watch("secrets"))

    @controller.reconcile
    async def reconcile(obj, ctx):
        await ctx.apply(secret("a", key="value"))
        return deckwatch.Requeue(after=1)

    await fake_cluster.settle()
    async with fake_cluster.disconnected(), serving(cluster, controller) as endpoints:
        await fake_cluster.advance(50)
        assert endpoints.metric("deckwatch_overdue_keys", controller="slow") == 0
        await fake_cluster.advance(20)
        assert endpoints.metric("deckwatch_overdue_keys", controller="slow") == 1
        assert endpoints.metric("deckwatch_longest_wait_seconds", controller="slow") > 60


async def test_liveness_fails_while_the_event_loop_hangs(fake_cluster):
    cluster, endpoints, unblocked = fake_cluster.connect(), Endpoints(), threading.Event()
    controller = cluster.controller(cluster.watch("configmaps"))
    record(controller)

    async def hang():
        async with running(cluster, controller, serve=endpoints.address):
            await eventually(lambda: endpoints.get("/healthz"))
            unblocked.wait(3 * TIMEOUT)
            await eventually(lambda: endpoints.get("/healthz")[0] == 200)

    async def pass_time():
        while (endpoints.get("/healthz") or [200])[0] == 200:
            await fake_cluster.advance(61)
            await asyncio.sleep(0.1)

    hanging = asyncio.ensure_future(asyncio.to_thread(asyncio.run, hang()))
    try:
        await asyncio.wait_for(pass_time(), TIMEOUT)
        assert "event loop has not turned" in endpoints.get("/healthz")[1]
    finally:
        unblocked.set()
        await hanging


async def test_run_raises_if_a_watch_is_forbidden(new_kubeconfig, user, namespace):
    async with deckwatch.connect(new_kubeconfig(user=user)) as cluster:
        record(controller := cluster.controller(cluster.watch("configmaps", namespace=namespace)))
        with pytest.raises(deckwatch.ForbiddenError, match="grant list and watch"):
            await asyncio.wait_for(cluster.run(controller), TIMEOUT)


@pytest.mark.parametrize("shards", [None, 2])
@pytest.mark.parametrize(
    ("lease", "verbs", "raised"),
    [
        ("lock", [], deckwatch.ForbiddenError),
        ("lock", ["get", "list"], deckwatch.ForbiddenError),
        ("Not_Valid", None, deckwatch.InvalidError),
        ("nowhere/lock", None, deckwatch.NotFoundError),
    ],
    ids=["no right", "read only", "bad name", "no namespace"],
)
async def test_run_raises_if_its_lease_is_refused(
    admin, new_kubeconfig, user, namespace, lease, verbs, raised, shards
):
    if verbs:
        admin.grant(user, namespace, "leases", verbs)
    async with deckwatch.connect(
        new_kubeconfig(user="admin" if verbs is None else user)
    ) as cluster:
        with pytest.raises(raised, match="cannot use the Lease"):
            await asyncio.wait_for(cluster.run(lease=lease, shards=shards), TIMEOUT)


async def test_a_right_to_the_lease_that_is_lost_later_fails_readiness(
    admin, new_kubeconfig, user, namespace
):
    verbs = ["get", "create", "update"]
    admin.grant(user, namespace, "leases", verbs)
    async with (
        deckwatch.connect(new_kubeconfig(user=user)) as cluster,
        serving(cluster, lease="lock", election=SHORT) as endpoints,
    ):
        await eventually(lambda: endpoints.metric("leader_election_master_status"))
        admin.revoke(user, namespace, "leases", verbs)
        await eventually(lambda: not endpoints.metric("leader_election_master_status"))
        await eventually(lambda: "on leases" in endpoints.get("/readyz")[1])
        admin.grant(user, namespace, "leases", verbs)
        await eventually(lambda: endpoints.get("/readyz")[0] == 200)


async def test_a_leader_whose_caches_do_not_catch_up_lets_another_lead(fake_cluster, logs):
    cluster = fake_cluster.connect()
    record(controller := cluster.controller(cluster.watch("configmaps")))
    await fake_cluster.settle()
    fake_cluster.fail("list", "configmaps", times=1000)
    quick = {"lease_duration": 0.8, "renew_deadline": 0.7, "retry_period": 0.1}
    async with running(cluster, controller, lease="lock", election=quick):
        await eventually(lambda: "cannot confirm that its caches are current" in logs())
        await eventually(lambda: "leaves the Lease default/lock to others" in logs())


async def test_it_does_not_release_the_lease_while_a_handler_still_runs(fake_cluster, logs):
    await fake_cluster.load(child("a"))
    cluster, may_end = fake_cluster.connect(), threading.Event()
    busy = cluster.controller(cluster.watch("configmaps"))
    busy.reconcile(lambda obj, ctx: may_end.wait(60) and None)
    record(behind := cluster.controller(cluster.watch("secrets")))
    await fake_cluster.settle()
    fake_cluster.fail("list", "secrets", times=1000)
    quick = {"lease_duration": 0.8, "renew_deadline": 0.7, "retry_period": 0.1}
    async with running(cluster, busy, behind, lease="lock", election=quick):
        await eventually(lambda: "leaves the Lease default/lock to others" in logs())
        await asyncio.sleep(0.2)  # A release would follow at once.
        holder = (await cluster.resource("leases").get("lock"))["spec"]["holderIdentity"]
        may_end.set()
    assert holder


async def test_the_metrics_of_a_closed_queue_go_with_the_last_of_its_name(cluster):
    first, second = cluster.queue("jobs"), cluster.queue("jobs")
    async with serving(cluster) as endpoints:
        first.close()
        assert 'name="jobs"' in endpoints.get("/metrics")[1]
        second.close()
        assert 'name="jobs"' not in endpoints.get("/metrics")[1]


async def test_a_worker_whose_loop_hangs_keeps_no_key_from_the_others(cluster):
    queue, waits, unblocked = cluster.queue("jobs"), threading.Event(), threading.Event()

    async def hang():
        waiting = asyncio.ensure_future(queue.next())
        await asyncio.sleep(0.05)
        waits.set()
        unblocked.wait(TIMEOUT)
        waiting.cancel()

    hanging = asyncio.ensure_future(asyncio.to_thread(asyncio.run, hang()))
    await eventually(waits.is_set)
    asyncio.get_running_loop().call_later(0.05, queue.add, "a")
    try:
        assert (await queue.next(timeout=5)).key == "a"
    finally:
        unblocked.set()
        await hanging
