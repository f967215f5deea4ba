"""Leader election: replicas that end, freeze, hang or are cut off, and client-go as a rival."""

import asyncio
import contextlib
import datetime
import json
import signal
import sys
import time

import pytest

import deckwatch
from tests.support.controller_manager import controller_manager
from tests.support.manifests import configmap
from tests.support.program import launch
from tests.support.waiting import TIMEOUT, eventually, eventually_blocking

SHORT = {"lease_duration": 2, "renew_deadline": 1.5, "retry_period": 0.2}

_REPLICA = """
import asyncio, json, os, signal, sys
import deckwatch

namespace, election = sys.argv[1], json.loads(sys.argv[2])
freezes = election["identity"] == "freezing"

async def reconcile(obj, ctx):
    global freezes
    print("works")
    if freezes:
        freezes = False
        os.kill(os.getpid(), signal.SIGSTOP)
        print("woke, cancelled:", ctx.cancelled)
        await ctx.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "late"}})
    return deckwatch.Requeue(after=0.1)

async def main():
    cluster = deckwatch.connect()
    watch = cluster.watch("configmaps", namespace=namespace)
    controller = cluster.controller(watch)
    controller.reconcile(reconcile)
    await watch.synced()
    print("ready")
    await cluster.run(controller, lease="lock", election=election, signals=True)

asyncio.run(main())
"""


class Lease:
    """The Lease "lock", as the server has it."""

    def __init__(self, leases):
        self._leases = leases

    def __getitem__(self, field):
        return self._leases.get("lock")["spec"].get(field) if self._leases.names() else None

    @property
    def holder(self):
        return self["holderIdentity"]

    def give(self, holder, seconds, skew=0):
        """Renews it for another replica, whose clock is ahead by `skew` minutes."""
        now = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(minutes=skew)
        spec = {"holderIdentity": holder, "leaseDurationSeconds": seconds}
        spec["renewTime"] = now.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        if self._leases.names():
            self._leases.patch("lock", {"spec": spec})
        else:
            self._leases.create({"metadata": {"name": "lock"}, "spec": spec})

    async def renewed(self, times):
        """Waits for so many renewals, all in one term."""
        term, seen = self["acquireTime"], set()
        await eventually(lambda: seen.add(self["renewTime"]) or len(seen) > times)
        assert self["acquireTime"] == term


@pytest.fixture
def lease(admin, namespace, configmaps):
    configmaps.create(configmap("work", step="1"))
    return Lease(admin.resource("leases", namespace, "coordination.k8s.io/v1"))


@pytest.fixture
async def cluster(proxied_kubeconfig):
    async with deckwatch.connect(proxied_kubeconfig) as connected:
        yield connected


@pytest.fixture
def replica(kubeconfig, namespace):
    """Starts a process that prints a line for each reconcile."""
    with contextlib.ExitStack() as stack:

        def start(identity, timing=SHORT):
            election = json.dumps({"identity": identity, **timing})
            command = [sys.executable, "-c", _REPLICA, namespace, election]
            program = stack.enter_context(launch(command, kubeconfig))
            program.expect("ready")
            return program

        yield start


@pytest.fixture
async def run(cluster):
    """Runs a controller in this process, as the replica "us"."""
    tasks = []

    def start(watch, reconcile, **options):
        controller = cluster.controller(watch)
        controller.reconcile(reconcile)
        election = {"identity": "us", **SHORT}
        running = cluster.run(controller, lease="lock", election=election, **options)
        tasks.append(asyncio.create_task(running))
        return tasks[-1]

    yield start
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks, timeout=TIMEOUT)


def recording(steps):
    async def reconcile(obj, ctx):
        steps.append(obj["data"]["step"])

    return reconcile


async def test_one_of_three_works_and_is_replaced_within_5_s_of_sigterm_and_20_s_of_sigkill(
    replica, lease, record_property
):
    replicas = {name: replica(name, timing={}) for name in "abc"}

    def working():
        return [name for name, each in replicas.items() if "works" in each.stdout]

    await eventually(working)
    for number, limit in [(signal.SIGTERM, 5), (signal.SIGKILL, 20)]:
        # Just after a renewal, the Lease has the longest to run.
        await lease.renewed(1)
        assert working() == [lease.holder]
        leader, began = replicas.pop(lease.holder), time.monotonic()
        leader.send(number)
        await eventually(working, timeout=limit)
        record_property(number.name, time.monotonic() - began)
        if number == signal.SIGTERM:
            leader.finish()
    assert working() == [lease.holder] and lease["leaseTransitions"] == 2


async def test_a_leader_frozen_past_its_lease_begins_no_write_and_stands_by(
    replica, lease, requests
):
    frozen = replica("freezing")
    frozen.expect("works")
    rival = replica("rival")
    rival.expect("works")

    frozen.send(signal.SIGCONT)
    frozen.expect("woke, cancelled: True")
    await lease.renewed(12)
    assert lease.holder == "rival" and frozen.stdout.count("works") == 1
    assert requests.all("configmaps", "create") == []

    rival.send(signal.SIGTERM)
    await eventually(lambda: frozen.stdout.count("works") > 1)


async def test_a_leader_that_is_cut_off_is_cancelled_begins_no_write_and_stands_by(
    run, synced, proxy, replica, lease, requests
):
    contexts, cancelled = [], asyncio.Event()

    async def reconcile(obj, ctx):
        contexts.append(ctx)
        try:
            await cancelled.wait()
        finally:
            cancelled.set()

    run(await synced(), reconcile)
    await eventually(lambda: contexts)
    proxy.stall()
    await eventually(cancelled.is_set)
    rival = replica("rival")
    rival.expect("works")

    proxy.restore()
    with pytest.raises(deckwatch.NotLeaderError):
        await contexts[0].patch({"data": {"step": "late"}})
    await lease.renewed(5)
    assert len(contexts) == 1 and requests.all("configmaps", "patch") == []

    rival.send(signal.SIGTERM)
    await eventually(lambda: len(contexts) == 2)


async def test_a_leader_whose_event_loop_hangs_is_replaced(run, synced, replica, lease):
    steps = []
    run(await synced(), recording(steps))
    await eventually(lambda: steps)
    replica("rival").expect("works")  # Blocks the loop.
    assert lease.holder == "rival"


@pytest.mark.parametrize(("skew", "seconds"), [(-10, 3), (10, 1)])
async def test_a_lease_expires_by_our_clock_after_its_holders_duration(
    cluster, lease, skew, seconds
):
    lease.give("other", seconds, skew)
    began = time.monotonic()
    async with cluster.leader("lock", **SHORT):
        assert seconds <= time.monotonic() - began < seconds + 0.95


async def test_renewal_goes_on_while_the_connection_of_the_watches_is_clogged(
    proxied_kubeconfig, proxy, lease, namespace
):
    async with deckwatch.connect(proxied_kubeconfig, qps=0.1, burst=1) as cluster:
        watch = cluster.watch("configmaps", namespace=namespace)
        await watch.synced(timeout=TIMEOUT)
        proxy.stall(new_connections=False)
        async with cluster.leader("lock", **SHORT) as leadership:
            await lease.renewed(12)
            assert leadership.is_leading


async def test_client_go_and_we_respect_each_others_terms(cluster, lease, kubeconfig, namespace):
    flags = {
        "resource-namespace": namespace,
        "resource-name": "lock",
        "lease-duration": "3s",
        "renew-deadline": "2s",
        "retry-period": "200ms",
    }
    flags = ["--leader-elect", *(f"--leader-elect-{key}={it}" for key, it in flags.items())]

    async def lead_again():
        async with cluster.leader("lock", identity="us", **SHORT):
            return lease["leaseTransitions"]

    with contextlib.ExitStack() as stack:
        async with cluster.leader("lock", identity="us", **SHORT | {"lease_duration": 3}):
            rival = stack.enter_context(controller_manager(kubeconfig, *flags))
            await eventually(lambda: "to acquire leader lease" in rival.stderr)
            await lease.renewed(20)
        await eventually(lambda: lease.holder not in ("", "us"), timeout=2)
        standby = asyncio.create_task(lead_again())
        await lease.renewed(20)
        assert not standby.done()
    assert await asyncio.wait_for(standby, TIMEOUT) == 2


async def test_a_standby_keeps_its_cache_warm(run, synced, lease, configmaps, requests):
    lease.give("other", 600)
    watch, steps = await synced(), []
    run(watch, recording(steps))
    await eventually(lambda: requests.all("leases", "get"))
    configmaps.patch("work", {"data": {"step": "2"}})
    await eventually(lambda: watch.get("work")["data"]["step"] == "2")
    assert steps == []

    requests.clear()
    lease.give("", 1)
    assert await eventually(lambda: steps) == ["2"]
    assert requests.all("configmaps", "watch") == []


async def test_a_new_leader_catches_up_before_it_reconciles(run, synced, proxy, lease, configmaps):
    watch, steps = await synced(), []
    proxy.stall(new_connections=False)
    configmaps.patch("work", {"data": {"step": "2"}})
    run(watch, recording(steps))
    await eventually(lambda: lease.holder)
    await lease.renewed(3)
    assert steps == []

    proxy.restore()
    assert await eventually(lambda: steps) == ["2"]


async def test_a_shutdown_renews_while_it_drains_and_then_releases(run, synced, lease, configmaps):
    begun, may_end = asyncio.Event(), asyncio.Event()

    async def reconcile(obj, ctx):
        begun.set()
        await may_end.wait()
        await ctx.patch({"data": {"step": "last"}})

    running = run(await synced(), reconcile)
    await eventually(begun.is_set)
    running.cancel()
    await lease.renewed(10)
    assert lease.holder == "us" and not running.done()

    may_end.set()
    await eventually(running.cancelled)
    assert lease.holder == "" and configmaps.get("work")["data"]["step"] == "last"


async def test_a_shutdown_cancels_a_reconcile_that_outlasts_the_drain(run, synced, lease):
    begun = asyncio.Event()

    async def reconcile(obj, ctx):
        begun.set()
        await asyncio.Future()

    running = run(await synced(), reconcile, drain_timeout=0.1)
    await eventually(begun.is_set)
    running.cancel()
    await eventually(running.cancelled)
    assert lease.holder == ""


async def test_leader_raises_if_its_lease_is_refused_from_the_start(cluster):
    with pytest.raises(deckwatch.NotFoundError, match='namespaces "absent" not found'):
        await asyncio.wait_for(cluster.leader("absent/lock", **SHORT).__aenter__(), TIMEOUT)


async def test_leader_cancels_its_body_and_raises_not_leader(cluster, lease):
    with pytest.raises(deckwatch.NotLeaderError, match="/lock"):
        async with cluster.leader("lock", **SHORT):
            lease.give("other", 600)
            with pytest.raises(asyncio.CancelledError):
                await asyncio.sleep(TIMEOUT)
    assert lease.holder == "other"


@pytest.mark.parametrize("turns", [0, 1])
async def test_leader_raises_not_leader_after_a_body_that_blocked_past_the_term(
    cluster, lease, turns
):
    async def lead():
        async with cluster.leader("lock", **SHORT) as leadership:
            await lease.renewed(1)
            eventually_blocking(lambda: not leadership.is_leading)
            for _ in range(turns):
                await asyncio.sleep(0)

    [outcome] = await asyncio.gather(lead(), return_exceptions=True)
    assert isinstance(outcome, deckwatch.NotLeaderError)
