"""Conditions, and failures that show on the object, on a real server."""

import asyncio
import logging
from datetime import timedelta

import pytest

import deckwatch
from deckwatch.testing import FakeCluster
from tests.support.controllers import reconcile_once, running
from tests.support.manifests import CRD_HEAD, database, database_crd, deployment
from tests.support.waiting import eventually

LONG_AGO = "2001-01-01T00:00:00Z"


@pytest.fixture
async def primary(synced, databases):
    databases.create(database("a"))
    return await synced("databases.example.com")


@pytest.fixture
def conditions(databases):
    def by_type():
        return {it["type"]: it for it in databases.get("a").get("status", {}).get("conditions", [])}

    return by_type


@pytest.fixture
def events(admin, namespace):
    return lambda: admin.request("GET", f"/api/v1/namespaces/{namespace}/events")["items"]


async def test_writers_that_race_keep_each_others_conditions(cluster, primary, conditions):
    async def write(name):
        async def handler(obj, ctx):
            await asyncio.gather(*(ctx.condition(f"{name}{at}", True) for at in range(3)))

        await reconcile_once(cluster, cluster.controller(primary, name=name), handler)

    await asyncio.gather(*map(write, "ABC"))
    assert sorted(conditions()) == [f"{name}{at}" for name in "ABC" for at in range(3)]


async def test_the_time_follows_the_servers_status_and_not_a_stale_copy(cluster, primary):
    async def set_behind_its_back(status):
        entry = {"type": "Up", "status": status, "lastTransitionTime": LONG_AGO}
        patch = {"status": {"conditions": [entry]}}
        await cluster.resource("databases.example.com").patch("a", patch, subresource="status")

    async def handler(obj, ctx):
        await ctx.condition("Up", False)
        times = []
        for status in "True", "False":
            await set_behind_its_back(status)
            stored = await ctx.condition("Up", True, reason=f"Was{status}")
            times.append(stored["status"]["conditions"][0]["lastTransitionTime"])
        return times

    stays, moves = await reconcile_once(cluster, cluster.controller(primary), handler)
    assert stays == LONG_AGO and moves > LONG_AGO


@pytest.mark.parametrize(
    ("failure", "reason", "message"),
    [
        (deckwatch.Retry("starting\nup", after=timedelta(hours=1)), "Retrying", "starting\nup"),
        (deckwatch.Permanent("InvalidSpec", "size\nis even"), "InvalidSpec", "size\nis even"),
        (deckwatch.Permanent("no good", "at\nall"), "Failed", "no good: at\nall"),
    ],
)
async def test_retry_and_permanent_count_log_one_line_and_show(
    cluster, primary, conditions, events, logs, failure, reason, message
):
    controller = cluster.controller(primary, name="db", ready="Ready")

    @controller.reconcile
    async def reconcile(obj, ctx):
        raise failure

    async with running(cluster, controller):
        ready = (await eventually(conditions))["Ready"]
    assert (ready["status"], ready["reason"], ready["message"]) == ("False", reason, message)
    assert [(it["type"], it["reason"], it["message"]) for it in events()] == [
        ("Warning", reason, message)
    ]
    assert 'reconcile_errors_total{controller="db"} 1' in cluster.metrics()
    assert len((await eventually(lambda: logs(logging.WARNING))).splitlines()) == 1


async def test_another_error_or_a_time_out_shows_without_its_text(
    cluster, primary, databases, conditions, events
):
    controller = cluster.controller(primary, ready="Ready", timeout=timedelta(milliseconds=200))

    @controller.reconcile
    async def reconcile(obj, ctx):
        if ctx.attempt == 1:
            raise ValueError("password hunter2")
        await asyncio.Event().wait()

    async with running(cluster, controller):
        await eventually(lambda: conditions().get("Ready", {}).get("reason") == "ReconcileTimedOut")
    assert {it["reason"] for it in events()} == {"ReconcileFailed", "ReconcileTimedOut"}
    assert "hunter2" not in str(events()) + str(databases.get("a"))


async def test_without_the_right_events_are_tried_once_and_not_warned_of(
    admin, namespace, user, new_kubeconfig, databases, requests, logs
):
    databases.create(database("a"))
    admin.grant(user, namespace, "databases", ["list", "watch"])
    async with deckwatch.connect(new_kubeconfig(user=user)) as cluster:
        controller = cluster.controller(cluster.watch("databases.example.com", namespace=namespace))
        attempts = []

        @controller.reconcile
        async def reconcile(obj, ctx):
            attempts.append(ctx.attempt)
            raise deckwatch.Retry("not yet")

        async with running(cluster, controller):
            await eventually(lambda: len(attempts) > 3)
    assert len(await eventually(lambda: requests.all("events"))) == 1
    assert "event" not in logs(logging.INFO)


async def test_ready_follows_a_deployment(cluster, primary, synced, conditions):
    controller = cluster.controller(primary, ready="Ready").owns(await synced("deployments.apps"))

    @controller.reconcile
    async def reconcile(obj, ctx):
        await ctx.apply({"apiVersion": "apps/v1", "kind": "Deployment"} | deployment("web"))

    async with running(cluster, controller):
        assert "web: replicas is 0 of 1" in (await eventually(conditions))["Ready"]["message"]
        status = dict.fromkeys(["replicas", "updatedReplicas", "readyReplicas"], 1)
        status |= {"availableReplicas": 1, "observedGeneration": 1}
        status["conditions"] = [
            {"type": "Available", "status": "True"},
            {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"},
        ]
        deployments = cluster.resource("deployments.apps")
        await deployments.patch("web", {"status": status}, subresource="status")
        await eventually(lambda: conditions()["Ready"]["status"] == "True")


async def test_a_result_that_is_not_used_is_one_warning_and_a_success(
    cluster, primary, databases, logs
):
    databases.create(database("b"))
    controller, seen = cluster.controller(primary, name="db"), []

    @controller.reconcile
    async def reconcile(obj, ctx):
        seen.append(obj.name)
        return {"phase": "Running"}

    async with running(cluster, controller):
        await eventually(lambda: len(seen) == 2)
    assert 'reconcile_total{controller="db",result="success"} 2' in cluster.metrics()
    assert (await eventually(lambda: logs(logging.WARNING))).count("returned a dict") == 1


async def test_a_handlers_lines_carry_its_fields(cluster, primary, namespace, caplog):
    async def handler(obj, ctx):
        ctx.log.warning("upgraded to %d", 2, extra={"mine": True})

    await reconcile_once(cluster, cluster.controller(primary, name="db"), handler)
    [line] = [it for it in caplog.records if it.name == "deckwatch.handler"]
    assert (line.message, line.controller, line.mine) == ("upgraded to 2", "db", True)
    assert line.key == f"{namespace}/a" and len(line.reconcile_id) == 16


async def test_children_that_cannot_wake_their_key_are_polled_and_named_in_order():
    with FakeCluster() as fake:
        await fake.load(CRD_HEAD | database_crd(), database("orders"))
        cluster, attempts = fake.connect(), []
        watch = cluster.watch("databases")
        controller = cluster.controller(watch, ready="Ready")
        controller.owns(cluster.watch("deployments.apps"), when=lambda event: False)

        @controller.reconcile
        async def reconcile(obj, ctx):
            attempts.append(ctx.attempt)
            for name in ("y", "x"):
                await ctx.apply({"apiVersion": "apps/v1", "kind": "Deployment"} | deployment(name))

        async with running(cluster, controller):
            await fake.settle()
            before = len(attempts)
            await fake.advance(10)
            assert len(attempts) == before + 1
        [ready] = watch.get("default/orders")["status"]["conditions"]
        assert ready["message"].index("default/x") < ready["message"].index("default/y")


async def test_a_finalizer_that_cannot_be_stored_shows(
    admin, namespace, user, new_kubeconfig, databases, conditions, events
):
    databases.create(database("a"))
    admin.grant(user, namespace, "databases", ["list", "watch"])
    admin.grant(user, namespace, "databases/status", ["patch"])
    admin.grant(user, namespace, "events", ["create", "patch"])
    async with deckwatch.connect(new_kubeconfig(user=user)) as cluster:
        watch = cluster.watch("databases.example.com", namespace=namespace)
        controller = cluster.controller(watch, ready="Ready")
        controller.finalize("example.com/clean")(lambda obj, ctx: None)
        async with running(cluster, controller):
            assert (await eventually(conditions))["Ready"]["reason"] == "FinalizerFailed"
    assert {it["reason"] for it in events()} == {"FinalizerFailed"}
