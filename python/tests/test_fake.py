"""A test's hold on the fake: faults, the record of requests, time, and rest."""

import asyncio
import contextlib
import os
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

import deckwatch
from deckwatch.testing import FakeCluster, Request
from tests.support.manifests import configmap, crd, pod, widget
from tests.support.waiting import TIMEOUT, eventually


@pytest.fixture
def fake(fake_cluster):
    return fake_cluster


@pytest.fixture
def cluster(fake):
    return fake.connect()


@pytest.fixture
def maps(cluster):
    return cluster.resource("configmaps")


@pytest.fixture
async def background():
    """Runs a coroutine until the test ends."""
    tasks = []
    yield lambda coroutine: tasks.append(asyncio.create_task(coroutine))
    for task in tasks:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


@pytest.fixture
def control(cluster, background):
    """Runs a controller of ConfigMaps. Returns the name of each that it has reconciled."""

    def start(then=None, **options):
        seen = []
        controller = cluster.controller(cluster.watch("configmaps"), name="maps", **options)

        @controller.reconcile
        async def reconcile(item, ctx):
            seen.append(item.name)
            return await then(item, ctx) if then else None

        background(cluster.run(controller, drain_timeout=0.1))
        return seen

    return start


def record(watch, **options):
    events = []
    watch.on_event(events.append, **options)
    return events


def listens(host, port):
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((host, port)) == 0


@pytest.mark.parametrize("expire_history", [False, True])
async def test_changes_during_an_outage_arrive_after_it(fake, cluster, maps, expire_history):
    await maps.create(configmap("old"))
    watch = cluster.watch("configmaps")
    events = record(watch)
    await fake.settle()
    events.clear()
    async with fake.disconnected(expire_history=expire_history):
        await maps.delete("old")
        await maps.create(configmap("new"))
        await fake.settle()
        assert (events, [it.name for it in watch.list()]) == ([], ["old"])
        await eventually(lambda: watch.health.state == "retrying")
    await fake.settle()
    assert sorted((it.type, it.key, it.missed) for it in events) == [
        ("added", "default/new", expire_history),
        ("deleted", "default/old", expire_history),
    ]
    assert watch.health.state == "live"


async def test_an_outage_lasts_until_its_outermost_block_ends_even_by_raising(fake, cluster, maps):
    watch = cluster.watch("configmaps")
    await fake.settle()
    with pytest.raises(KeyError):
        async with fake.disconnected():
            async with fake.disconnected():
                await maps.create(configmap("a"))
            await fake.settle()
            assert len(watch) == 0
            raise KeyError
    await fake.settle()
    assert len(watch) == 1


async def test_a_fault_fails_so_many_requests_without_effect(fake, maps):
    fake.fail("create", "cm", status=403, times=2)
    for _ in range(2):
        with pytest.raises(deckwatch.ForbiddenError):
            await maps.create(configmap("a"))
        assert await maps.list() == []
    assert (await maps.create(configmap("a"))).name == "a"


async def test_a_fault_spares_other_verbs_kinds_names_and_subresources(fake, cluster, maps):
    pods, status = cluster.resource("pods"), {"status": {"phase": "Running"}}
    fake.fail("patch", "pods", status=409, name="a", subresource="status")
    await maps.create(configmap("a"))
    await maps.patch("a", {"data": {"k": "v"}})
    for name in "ab":
        await pods.create(pod(name))
    await pods.patch("a", {"metadata": {"labels": {"k": "v"}}})
    await pods.patch("b", status, subresource="status")
    with pytest.raises(deckwatch.ConflictError):
        await pods.patch("a", status, subresource="status")


async def test_a_fault_may_name_an_object_by_its_key(fake, maps):
    fake.fail("create", "cm", status=403, name="kube-system/a")
    await maps.create(configmap("a"))
    with pytest.raises(deckwatch.ForbiddenError):
        await maps.create(configmap("a"), namespace="kube-system")


async def test_a_watch_whose_list_fails_has_recovered_once_settled(fake, cluster, maps):
    await maps.create(configmap("a"))
    fake.fail("list", "configmaps", times=3)
    watch = cluster.watch("configmaps")
    await fake.settle()
    assert len(watch) == 1
    assert [it.status for it in fake.requests].count(500) == 3


@pytest.mark.parametrize(
    ("verb", "kind", "options", "cause"),
    [
        ("post", "pods", {}, "not one of the verbs"),
        ("get", "gadgets", {}, "no kind"),
        ("get", "pods", {"status": 200}, "400 to 599"),
        ("get", "pods", {"times": -1}, "times"),
        ("get", "pods", {"count": 2}, "count"),
        ("get", "pods", {"times": 0}, "`times`.* 1 or more"),
        ("list", "pods", {"name": "a"}, "not for one object"),
        ("get", "pods", {"name": ""}, "neither a name nor"),
        ("get", "nodes", {"name": "default/a"}, "in no namespace"),
        ("patch", "configmaps", {"subresource": "status"}, "no subresource"),
        ("delete", "pods", {"subresource": "status"}, "only the verbs"),
    ],
)
def test_a_fault_that_could_never_strike_is_refused(fake, verb, kind, options, cause):
    with pytest.raises(deckwatch.InvalidError, match=cause):
        fake.fail(verb, kind, **options)


async def test_requests_are_recorded_in_order_until_taken(fake, cluster):
    pods = cluster.resource("pods")
    await pods.create(pod("a"))
    await pods.patch("a", {"status": {"phase": "Running"}}, subresource="status")
    with pytest.raises(deckwatch.NotFoundError):
        await cluster.resource("deploy").get("b")
    await cluster.resource("nodes").list()
    expected = [
        Request("create", "pods", "default", "a", None, 201),
        Request("patch", "pods", "default", "a", "status", 200),
        Request("get", "deployments.apps", "default", "b", None, 404),
        Request("list", "nodes", None, None, None, 200),
    ]
    assert fake.requests == expected
    assert fake.take_requests() == expected
    assert fake.requests == []


async def test_advance_runs_each_requeue_that_falls_due(fake, maps, control):
    async def requeue(item, ctx):
        return deckwatch.Requeue(after=300)

    await maps.create(configmap("a"))
    seen = control(requeue)
    await fake.advance(270)
    assert len(seen) == 1
    await fake.advance(30)
    assert len(seen) == 2
    await fake.advance(3600)
    assert len(seen) == 14


async def test_advance_follows_a_backoff_as_it_doubles(fake, maps, control):
    async def fail(item, ctx):
        raise RuntimeError("not yet")

    await maps.create(configmap("a"))
    seen, counts = control(fail, backoff=100), []
    for seconds in (80, 40, 160, 40, 400):
        await fake.advance(seconds)
        counts.append(len(seen))
    assert counts == [1, 2, 2, 3, 4]


async def test_advance_brings_resyncs(fake, cluster, maps, control):
    await maps.create(configmap("a"))
    events, seen = record(cluster.watch("configmaps"), resync=100), control(resync=150)
    await fake.advance(350)
    assert [it.type for it in events] == ["added", "resync", "resync", "resync"]
    assert len(seen) == 3


async def test_advance_hands_out_delayed_keys_in_order(fake, cluster, background):
    queue, keys = cluster.queue("later"), []

    async def work():
        async for turn in queue:
            with turn:
                keys.append(turn.key)

    background(work())
    for key, after in {"day": 86400, "hour": 3600, "minute": 60}.items():
        queue.add(key, after=after)
    await fake.advance(3600)
    assert keys == ["minute", "hour"]


async def test_a_delayed_key_falls_due_in_a_queue_that_nobody_reads(fake, cluster):
    queue = cluster.queue("later")
    queue.add("a", after=60)
    await fake.advance(50)
    assert len(queue) == 0
    await fake.advance(10)
    assert len(queue) == 1


async def test_advance_moves_only_its_own_clusters(fake):
    with FakeCluster() as other:
        queue = other.connect().queue("later")
        queue.add("a", after=60)
        await fake.advance(120)
        assert len(queue) == 0


async def test_advance_does_not_cost_a_leader_its_lease(fake, cluster):
    async with cluster.leader("lead") as term:
        await fake.advance(3600)
        assert term.is_leading


@pytest.mark.parametrize("seconds", [-1, float("nan")])
async def test_time_cannot_go_back(fake, seconds):
    with pytest.raises(deckwatch.InvalidError):
        await fake.advance(seconds)


async def test_settle_waits_for_a_chain_of_reconciles(fake, maps, control):
    async def make_next(item, ctx):
        if len(item.name) < 10:
            body = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": item.name + "a"}}
            await ctx.apply(body, owned=False)

    seen = control(make_next)
    await maps.create(configmap("a"))
    await fake.settle()
    assert seen == ["a" * length for length in range(1, 11)]


async def test_settle_waits_for_a_callback_that_is_still_running(fake, cluster, maps):
    release, handled = asyncio.Event(), []

    async def handle(event):
        await release.wait()
        handled.append(event.key)

    watch = cluster.watch("configmaps")
    watch.on_event(handle)
    await maps.create(configmap("a"))
    with pytest.raises(deckwatch.TimeoutError, match="configmaps"):
        await fake.settle(timeout=0.3)
    release.set()
    await fake.settle()
    assert handled == ["default/a"]


async def test_settle_does_not_wait_for_a_callback_whose_watch_is_closed(fake, cluster, maps):
    await maps.create(configmap("a"))
    watch = cluster.watch("configmaps")
    events = record(watch)
    await fake.settle()
    watch.close()
    await maps.create(configmap("b"))
    await fake.settle()
    assert [it.key for it in events] == ["default/a"]


async def test_settle_leaves_a_cache_current_every_time(fake, cluster, maps):
    watch = cluster.watch("configmaps", labels="app=web")
    for count in range(1, 21):
        await maps.create(configmap(f"web-{count}", {"app": "web"}))
        await fake.settle()
        assert len(watch) == count


async def test_settle_does_not_wait_for_what_nobody_reads(fake, cluster, maps):
    watch, queue = cluster.watch("configmaps"), cluster.queue("unread")
    events = watch.subscribe()
    queue.feed(watch)
    await maps.create(configmap("a"))
    await fake.settle()
    assert len(queue) == 1
    assert (await events.next(timeout=0)).key == "default/a"


async def test_settle_waits_for_a_kind_only_once_it_is_installed(fake, cluster):
    watch = cluster.watch("widgets.example.com", if_missing="wait")
    await fake.settle()
    assert len(watch) == 0
    header = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    await fake.load(widget("a"), header | crd("example.com", "Widget"))
    await fake.settle()
    assert len(watch) == 1


async def test_settle_names_the_key_of_a_controller_that_never_rests(fake, maps, control):
    async def churn(item, ctx):
        if item.name == "restless":
            await maps.patch(item.name, {"data": {"last": item.resource_version}})

    for name in ("calm", "restless"):
        await maps.create(configmap(name))
    seen = control(churn)
    await eventually(lambda: "calm" in seen and seen.count("restless") > 3)
    with pytest.raises(deckwatch.TimeoutError, match='"maps" is busy with default/restless') as it:
        await fake.settle(timeout=0.5)
    assert "calm" not in str(it.value)


async def test_settle_names_the_key_of_a_reconcile_that_hangs(fake, maps, control):
    await maps.create(configmap("stuck"))
    seen = control(lambda item, ctx: asyncio.Event().wait())
    await eventually(lambda: seen)
    with pytest.raises(deckwatch.TimeoutError, match="default/stuck"):
        await fake.settle(timeout=0.1)


def test_it_listens_on_one_loopback_address_only(fake):
    url = urlsplit(fake.url)
    assert url.hostname == "127.0.0.1"
    assert listens(url.hostname, url.port)
    # A listener on every interface would answer here too.
    assert not listens("127.0.0.2", url.port)


async def test_a_proxy_in_the_environment_is_not_used(fake, monkeypatch):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        for name in ("HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{refusing.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert (await fake.connect().resource("ns").get("default")).name == "default"


async def test_closing_ends_its_clusters_its_port_and_its_kubeconfig(fake, cluster):
    url, kubeconfig, watch = urlsplit(fake.url), fake.kubeconfig, cluster.watch("pods")
    fake.close()
    assert watch.health.state == "closed"
    assert not os.path.exists(kubeconfig)
    await eventually(lambda: not listens(url.hostname, url.port))
    with pytest.raises(deckwatch.ClosedError):
        await fake.settle()


USERS_TESTS = """
import asyncio, os, pytest

kubeconfigs = []

@pytest.mark.parametrize("turn", [1, 2])
def test_it(fake_cluster, turn):
    assert not any(map(os.path.exists, kubeconfigs))
    kubeconfigs.append(fake_cluster.kubeconfig)
    maps = fake_cluster.connect().resource("configmaps")
    asyncio.run(maps.create({"metadata": {"name": "taken"}}))
"""


def test_any_project_gets_a_fresh_fake_for_each_test_without_setup(tmp_path):
    (tmp_path / "test_theirs.py").write_text(USERS_TESTS)
    command = [sys.executable, "-m", "pytest", "-p", "no:asyncio", "-Werror"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT)
    assert "2 passed" in done.stdout, done.stdout + done.stderr
