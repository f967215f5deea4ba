"""Shards: replicas that come, go, freeze and disagree, and what they store in the cluster."""

import asyncio
import contextlib
import http.client
import itertools
import json
import re
import signal
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest

import deckwatch
from tests.support.admin import RBAC
from tests.support.controllers import record
from tests.support.manifests import configmap
from tests.support.program import launch
from tests.support.waiting import TIMEOUT, eventually
from tools.apiserver import HOST, free_ports

SHORT = {"lease_duration": 2, "renew_deadline": 1.8, "retry_period": 0.2}
# Shards move quickly, and no Lease runs out on a slow machine.
PATIENT = {"lease_duration": 60, "renew_deadline": 45, "retry_period": 0.1}
WITH_AND_WITHOUT_SHARD_BY = pytest.mark.parametrize("shard_by", [None, "uid"])

_REPLICA = """
import asyncio, json, sys, time
import deckwatch

namespace, shard_by, election = json.loads(sys.argv[1])

async def reconcile(obj, ctx):
    began = time.monotonic()
    await asyncio.sleep(0.4)
    ended = time.monotonic()
    # Asked last, so that the replica held the shard for all of that time.
    if not ctx.cancelled:
        print(json.dumps(["worked", obj.uid, obj["data"]["step"], began, ended]))
    return deckwatch.Requeue(after=0.01) if "busy" in obj.labels else None

async def main():
    cluster = deckwatch.connect()
    watch = cluster.watch("configmaps", namespace=namespace, shard_by=shard_by)
    controller = cluster.controller(watch, workers=50)
    controller.reconcile(reconcile)
    options = {"lease": "lock", "shards": 6, "election": election, "signals": True}
    run = asyncio.create_task(cluster.run(controller, **options))
    told = None
    while not run.done():
        if told != (told := cluster.health.shards):
            print(json.dumps(["holds", told]))
        await asyncio.wait([run], timeout=0.1)
    await run

asyncio.run(main())
"""


def shard_of(uid, count):
    """As docs/scaling.md defines it."""
    hashed = 0xCBF29CE484222325
    for byte in uid.encode():
        hashed = (hashed ^ byte) * 0x100000001B3 % 2**64
    return hashed * count >> 64


def one_per_shard(configmaps, count, prefix, labels=None):
    """Makes a ConfigMap in each shard, and returns their uids by name, in the shards' order."""
    found = {}
    for name in (f"{prefix}-{number}" for number in range(200)):
        uid = configmaps.create(configmap(name, labels, step="1"))["metadata"]["uid"]
        if found.setdefault(shard_of(uid, count), (name, uid)) != (name, uid):
            configmaps.delete(name)
        if len(found) == count:
            break
    return dict(found[shard] for shard in range(count))


def are_even(holdings, count):
    """Whether each shard is held once, and nobody has two more than another."""
    sizes = [len(it or []) for it in holdings]
    held = sorted(shard for it in holdings for shard in it or [])
    return held == list(range(count)) and max(sizes) - min(sizes) <= 1


def names(watch):
    return {it.name for it in watch.list()}


def said(program, word):
    lines = map(json.loads, program.stdout.split("\n")[:-1])
    return [rest for first, *rest in lines if first == word]


@dataclass
class Replica:
    cluster: deckwatch.Cluster
    run: asyncio.Task

    @property
    def shards(self):
        if self.run.done() and not self.run.cancelled():
            self.run.result()
        return self.cluster.health.shards

    async def stop(self):
        self.run.cancel()
        await eventually(self.run.cancelled)


@pytest.fixture
async def connect(kubeconfig):
    """Each replica in this process needs a cluster of its own."""
    async with contextlib.AsyncExitStack() as stack:
        yield lambda path=kubeconfig: stack.push_async_exit(deckwatch.connect(path))


@pytest.fixture
def cluster(connect):
    return connect()


@pytest.fixture
async def start(connect, namespace):
    """Runs a replica in this process: the given controller, or one on ConfigMaps."""
    tasks = []

    async def idle(obj, ctx):
        pass

    def start(identity, reconcile=idle, *, on=None, controller=None, shard_by=None, **options):
        cluster = on or connect()
        if controller is None:
            watch = cluster.watch("configmaps", namespace=namespace, shard_by=shard_by)
            controller = cluster.controller(watch, workers=50)
            controller.reconcile(reconcile)
        defaults = {"lease": "lock", "shards": 2, "election": {"identity": identity, **PATIENT}}
        tasks.append(asyncio.create_task(cluster.run(controller, **defaults | options)))
        return Replica(cluster, tasks[-1])

    yield start
    for task in tasks:
        task.cancel()
    await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), TIMEOUT)


@pytest.fixture
def leases(admin, namespace):
    return admin.resource("leases", namespace, "coordination.k8s.io/v1")


@pytest.fixture
def renewals(leases):
    """Waits until a replica has renewed its own Lease so many times."""

    async def wait(identity, times):
        def own():
            members = (leases.get(name) for name in leases.names() if "-member-" in name)
            return next((it for it in members if it["spec"]["holderIdentity"] == identity), None)

        name, seen = (await eventually(own))["metadata"]["name"], set()
        await eventually(
            lambda: seen.add(leases.get(name)["spec"]["renewTime"]) or len(seen) > times
        )

    return wait


@pytest.fixture
def pair(configmaps):
    """The names of two ConfigMaps, one in each of two shards."""
    return list(one_per_shard(configmaps, 2, "work"))


async def spread(*replicas, count=2):
    await eventually(lambda: are_even([it.shards for it in replicas], count))


@WITH_AND_WITHOUT_SHARD_BY
async def test_every_change_is_reconciled_and_never_by_two_as_replicas_die_freeze_and_roll(
    kubeconfig, namespace, configmaps, shard_by
):
    # Busy objects are always being reconciled, to show an overlap; others show a lost change.
    uids = one_per_shard(configmaps, 6, "busy", {"busy": ""}) | one_per_shard(
        configmaps, 6, "quiet"
    )
    steps, everyone, stack = map(str, itertools.count(2)), [], contextlib.ExitStack()

    def join():
        command = [sys.executable, "-c", _REPLICA, json.dumps([namespace, shard_by, SHORT])]
        everyone.append(stack.enter_context(launch(command, kubeconfig)))
        return everyone[-1]

    async def carry_on(*live):
        """Changes every object while the shards move."""
        step = next(steps)
        for name in uids:
            configmaps.patch(name, {"data": {"step": step}})

        def holdings():
            return [(said(it, "holds") or [[None]])[-1][0] for it in live]

        def reconciled():
            return {uid for it in everyone for uid, at, *_ in said(it, "worked") if at == step}

        await eventually(lambda: are_even(holdings(), 6))
        await eventually(lambda: reconciled() == set(uids.values()))

    with stack:
        a, b, c = join(), join(), join()
        await carry_on(a, b, c)
        await eventually(lambda: all(said(it, "worked") for it in (a, b, c)))

        a.send(signal.SIGKILL)
        await carry_on(b, c)
        newcomer = join()
        await carry_on(b, c, newcomer)

        b.send(signal.SIGSTOP)
        await carry_on(c, newcomer)
        b.send(signal.SIGCONT)
        await carry_on(b, c, newcomer)
        await eventually(lambda: "has lost its shards" in b.stderr)

        live = [b, c, newcomer]
        for old in live[:]:
            live = [*live[1:], join()]
            old.send(signal.SIGTERM)
            await carry_on(*live)
            old.finish()

        spans = sorted(
            (uid, began, ended) for it in everyone for uid, _, began, ended in said(it, "worked")
        )
    overlaps = [(x, y) for x, y in itertools.pairwise(spans) if x[0] == y[0] and y[1] < x[2]]
    assert overlaps == []


async def test_a_shard_is_given_up_only_after_its_running_reconcile_ends(start, pair, renewals):
    begun, may_end, seen = set(), asyncio.Event(), []

    async def slow(obj, ctx):
        begun.add(obj.name)
        await may_end.wait()
        await ctx.patch({"data": {"step": "last"}})

    async def note(obj, ctx):
        seen.append((obj.name, obj["data"]["step"]))

    old = start("old", slow)
    await eventually(lambda: begun == set(pair))
    new = start("new", note)
    await eventually(lambda: len(old.shards) == 1)
    await renewals("new", 6)
    assert new.shards == [] and seen == []

    may_end.set()
    assert await eventually(lambda: seen) == [(pair[new.shards[0]], "last")]


async def test_a_reconcile_that_holds_up_a_move_is_cancelled_after_the_drain_timeout(start, pair):
    begun, ended = set(), []

    async def endless(obj, ctx):
        begun.add(obj.name)
        try:
            await asyncio.Future()
        finally:
            ended.append(obj.name)

    old = start("old", endless, drain_timeout=0.1)
    await eventually(lambda: begun == set(pair))
    new = start("new")
    await spread(old, new)
    assert ended == [pair[new.shards[0]]]


async def test_a_shard_held_up_by_a_reconcile_that_ignores_cancellation_is_warned_of(
    start, pair, logs
):
    begun, may_end = set(), threading.Event()

    def deaf(obj, ctx):
        begun.add(obj.name)
        may_end.wait(3 * TIMEOUT)

    old = start("old", deaf, drain_timeout=0.1)
    try:
        await eventually(lambda: begun == set(pair))
        new = start("new")
        await eventually(lambda: "no replica can work on shard" in logs())
        assert new.shards == []
    finally:
        may_end.set()
    await spread(old, new)


async def test_a_replica_that_drains_releases_idle_shards_and_takes_no_more(
    start, pair, leases, renewals
):
    begun, may_end = asyncio.Event(), asyncio.Event()

    async def slow(obj, ctx):
        if obj.name == pair[0]:
            begun.set()
            await may_end.wait()

    def holders():
        return [leases.get(f"lock-shard-{it}-of-2")["spec"]["holderIdentity"] for it in (0, 1)]

    replica = start("us", slow)
    await eventually(begun.is_set)
    replica.run.cancel()
    await eventually(lambda: holders() == ["us", ""])
    await renewals("us", 4)
    assert holders() == ["us", ""]

    may_end.set()
    await eventually(replica.run.cancelled)
    assert holders() == ["", ""]


@WITH_AND_WITHOUT_SHARD_BY
async def test_a_new_holder_sees_the_last_ones_writes_though_its_watch_is_late(
    start, connect, proxied_kubeconfig, proxy, namespace, configmaps, renewals, shard_by
):
    begun, may_write, seen = asyncio.Event(), asyncio.Event(), []
    configmaps.create(configmap("work", step="1"))

    async def write(obj, ctx):
        begun.set()
        await may_write.wait()
        await ctx.patch({"data": {"step": "2"}})

    async def note(obj, ctx):
        seen.append(obj["data"]["step"])

    old = start("old", write, shards=1)
    await eventually(begun.is_set)
    late = connect(proxied_kubeconfig)
    watch = late.watch("configmaps", namespace=namespace, shard_by=shard_by)
    await watch.synced(timeout=TIMEOUT)
    # Leases have their own connection, which is not open yet.
    proxy.stall(new_connections=False)
    controller = late.controller(watch)
    controller.reconcile(note)
    new = start("new", on=late, controller=controller, shards=1)
    may_write.set()
    await old.stop()
    await renewals("new", 8)
    assert new.shards == [] and seen == []

    proxy.restore()
    await eventually(lambda: seen)
    await new.stop()
    # Taking the shard and the late event may each cause a reconcile.
    assert set(seen) == {"2"}


async def test_a_context_that_outlives_its_handler_cannot_write_once_its_shard_has_moved(
    start, pair, configmaps
):
    contexts = {}

    async def leak(obj, ctx):
        contexts[obj.name] = ctx

    old = start("old", leak)
    await eventually(lambda: len(contexts) == 2)
    new = start("new")
    await spread(old, new)
    kept, moved = pair[old.shards[0]], pair[new.shards[0]]

    await contexts[kept].patch({"data": {"step": "late"}})
    with pytest.raises(deckwatch.NotLeaderError):
        await contexts[moved].patch({"data": {"step": "late"}})
    assert [configmaps.get(it)["data"]["step"] for it in (kept, moved)] == ["late", "1"]


@pytest.mark.parametrize(
    ("theirs", "ours", "reason"),
    [
        (2, 3, "/lock with shards=3: live replicas use it with shards=2"),
        (2, None, "/lock without shards: live replicas use it with shards=2"),
        (None, 2, "/lock with shards=2: first leads it by plain election"),
    ],
)
async def test_a_replica_refuses_to_run_beside_live_ones_that_divide_the_work_otherwise(
    start, pair, configmaps, theirs, ours, reason
):
    seen = []

    def noting(identity):
        async def note(obj, ctx):
            seen.append((identity, obj["data"]["step"]))

        return note

    start("first", noting("first"), shards=theirs)
    await eventually(lambda: len(seen) == 2)
    with pytest.raises(deckwatch.InvalidError, match=reason):
        await asyncio.wait_for(start("second", noting("second"), shards=ours).run, TIMEOUT)
    configmaps.patch(pair[0], {"data": {"step": "2"}})
    await eventually(lambda: len(seen) > 2)
    assert seen == [("first", "1"), ("first", "1"), ("first", "2")]


async def test_leader_refuses_a_lease_that_live_replicas_use_for_shards(start, cluster):
    await spread(start("first"))
    with pytest.raises(deckwatch.InvalidError, match="live replicas use it with shards=2"):
        await asyncio.wait_for(cluster.leader("lock", **PATIENT).__aenter__(), TIMEOUT)


async def test_the_number_of_shards_can_change_once_all_replicas_have_stopped(start):
    old = start("old", election=SHORT)
    await spread(old)
    await old.stop()
    await spread(start("new", shards=3), count=3)


async def test_only_watches_with_shard_by_are_cut_down_and_only_during_the_run(
    start, connect, namespace, configmaps, secrets
):
    uids, calls = one_per_shard(configmaps, 8, "parent"), []

    async def join(identity):
        cluster = connect()
        parents = cluster.watch("configmaps", namespace=namespace, shard_by="uid")
        children = cluster.watch("secrets", namespace=namespace, shard_by="owner", keep=["type"])
        whole = cluster.watch("configmaps", namespace=namespace)
        controller = cluster.controller(parents)
        controller.owns(children)

        @controller.reconcile
        async def reconcile(obj, ctx):
            if children.get(obj.name) is None:
                calls.append(("create", obj.name, identity))
                secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": obj.name}}
                await ctx.create(secret)

        @controller.finalize("example.com/cleanup")
        async def finalize(obj, ctx):
            calls.append(("finalize", obj.name, identity))

        await whole.synced(timeout=TIMEOUT)
        return start(identity, on=cluster, controller=controller), parents, children, whole

    def part_of(replica):
        return {name for name, uid in uids.items() if shard_of(uid, 2) in replica.shards}

    a, *of_a = await join("a")
    await eventually(lambda: calls)
    b, *of_b = await join("b")
    await spread(a, b)
    expected = [part_of(a), part_of(a), set(uids), part_of(b), part_of(b), set(uids)]
    await eventually(lambda: [names(it) for it in of_a + of_b] == expected)
    # No replica took a child for missing because of a move.
    assert sorted(name for _, name, _ in calls) == sorted(uids)

    calls.clear()
    name = min(part_of(b))
    secrets.delete(name)
    await eventually(lambda: name in secrets.names())
    configmaps.delete(name)
    await eventually(lambda: name not in configmaps.names())
    assert calls == [("create", name, "b"), ("finalize", name, "b")]

    await b.stop()
    left = set(uids) - {name}
    await eventually(lambda: [names(it) for it in of_b] == [left, set(uids), left])


@pytest.mark.parametrize(
    ("primary", "owned", "advice"),
    [(None, "uid", 'shard that watch by "owner"'), ("owner", "owner", "leave that watch whole")],
)
async def test_children_that_fall_into_other_shards_than_their_owners_are_warned_of(
    start, cluster, synced, logs, primary, owned, advice
):
    controller = cluster.controller(await synced(shard_by=primary))
    controller.owns(await synced("secrets", shard_by=owned))
    record(controller)
    start("us", on=cluster, controller=controller)
    await eventually(lambda: advice in logs())


@WITH_AND_WITHOUT_SHARD_BY
async def test_when_filters_the_objects_of_a_shard_that_is_taken(
    start, cluster, namespace, configmaps, shard_by
):
    one_per_shard(configmaps, 2, "unwanted")
    wanted = one_per_shard(configmaps, 2, "wanted")
    watch = cluster.watch("configmaps", namespace=namespace, shard_by=shard_by)
    controller = cluster.controller(watch, workers=1, when=lambda it: it.object.name in wanted)
    seen = set()
    controller.reconcile(lambda obj, ctx: seen.add(obj.name))
    start("us", on=cluster, controller=controller)
    await eventually(lambda: seen >= set(wanted))
    assert seen == set(wanted)


async def test_health_and_metrics_say_which_shards_a_replica_holds(start, cluster):
    [port] = free_ports(1)

    def metrics():
        connection = http.client.HTTPConnection(HOST, port, timeout=TIMEOUT)
        with contextlib.closing(connection):
            connection.request("GET", "/metrics")
            lines = connection.getresponse().read().decode().splitlines()
        return {line for line in lines if line.startswith("deckwatch_shard")}

    def expected(shards, replicas):
        return {
            'deckwatch_shards{name="lock"} 4',
            f'deckwatch_shard_replicas{{name="lock"}} {replicas}',
            f'deckwatch_shards_held{{name="lock"}} {len(shards)}',
            *(f'deckwatch_shard_held{{name="lock",shard="{it}"}} 1' for it in shards),
        }

    assert cluster.health.shards is None
    us = start("us", on=cluster, shards=4, serve=f"{HOST}:{port}")
    await eventually(lambda: us.shards == [0, 1, 2, 3])
    assert metrics() == expected(us.shards, replicas=1)
    await spread(us, start("other", shards=4), count=4)
    assert metrics() == expected(us.shards, replicas=2)
    await us.stop()
    assert cluster.health.shards is None


async def test_the_leases_have_the_documented_names_labels_and_annotations(start, leases):
    def stored():
        def facts(metadata, spec):
            return spec["holderIdentity"], metadata.get("labels"), metadata.get("annotations")

        found = (leases.get(name) for name in leases.names())
        return {it["metadata"]["name"]: facts(it["metadata"], it["spec"]) for it in found}

    def shards(holder, member):
        facts = holder, {"deckwatch/shard-of": "lock"}, {"deckwatch/member": member}
        return {"lock-shard-0-of-2": facts, "lock-shard-1-of-2": facts}

    us = start("us")
    await spread(us)
    [member] = re.findall(r"lock-member-([0-9a-f]{16})\b", " ".join(leases.names()))
    group_lease = {"lock": ("deckwatch/shards=2", None, None)}
    own = "us", {"deckwatch/member-of": "lock"}, {"deckwatch/shards": "0,1"}
    expected = group_lease | {f"lock-member-{member}": own} | shards("us", member)
    await eventually(lambda: stored() == expected)
    await us.stop()
    assert stored() == group_lease | shards("", "")


async def test_a_replica_at_rest_asks_nothing_of_the_shards_leases(start, renewals, requests):
    await spread(start("us", shards=32), count=32)
    requests.clear()
    await renewals("us", 5)
    assert [it for it in requests.all("leases") if "-shard-" in it.path] == []


async def test_the_documented_rights_are_enough(
    start, connect, new_kubeconfig, admin, user, namespace, leases, requests
):
    page = (Path(__file__).parents[2] / "docs/scaling.md").read_text()
    [verbs] = re.findall(r"--verb=(\S+)", page)
    rule = {"apiGroups": ["coordination.k8s.io"], "resources": ["leases"]}
    named = {"metadata": {"name": "shards"}}
    admin.resource("roles", namespace, RBAC).create(
        named | {"rules": [rule | {"verbs": verbs.split(",")}]}
    )
    binding = {"roleRef": {"kind": "Role", "name": "shards"}}
    binding["subjects"] = [{"kind": "User", "name": user}]
    admin.resource("rolebindings", namespace, RBAC).create(named | binding)
    # This waits for the authorizer, which learns of roles in order.
    admin.grant(user, namespace, "configmaps", ["list", "watch"])

    a, b = (start(it, on=connect(new_kubeconfig(user=user)), shard_by="uid") for it in "ab")
    await spread(a, b)
    await a.stop()
    await spread(b)
    assert sum("-member-" in name for name in leases.names()) == 1
    assert {it.verb for it in requests.all("leases")} == set(verbs.split(","))
    assert [it for it in requests.all() if it.status == 403] == []


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"shards": 0}, "`shards`: it must be from 1 to 4096"),
        ({"shards": 4097}, "`shards`: it must be from 1 to 4096"),
        ({"shards": -1}, "`shards`"),
        ({"lease": None}, "`shards`: it needs a lease"),
        ({"lease": "x" * 64}, "`lease`: with shards it must fit in a label"),
    ],
)
async def test_a_bad_option_of_a_run_is_named(start, options, complaint):
    replica = start("us", **options)
    with pytest.raises(deckwatch.InvalidError, match=complaint):
        await asyncio.wait_for(replica.run, TIMEOUT)
    assert replica.cluster.health.shards is None


async def test_shard_by_takes_only_uid_or_owner(cluster):
    with pytest.raises(deckwatch.InvalidError, match=r"`shard_by`.*uid.*owner"):
        cluster.watch("configmaps", shard_by="name")


async def test_a_cluster_has_one_run_with_shards_at_a_time(start, cluster):
    first = start("us", on=cluster)
    await spread(first)
    with pytest.raises(deckwatch.InvalidError, match="only one run with shards"):
        await asyncio.wait_for(start("us", on=cluster, lease="other").run, TIMEOUT)
    assert first.shards == [0, 1]
