"""/healthz, /readyz and /metrics."""

import asyncio
import contextlib
import socket

import pytest

import deckwatch
from tests.support.endpoints import serving
from tests.support.manifests import configmap
from tests.support.waiting import eventually
from tools.apiserver import HOST


@pytest.fixture
async def cluster(proxied_kubeconfig):
    async with deckwatch.connect(proxied_kubeconfig) as connected:
        yield connected


def idle(cluster, watch):
    controller = cluster.controller(watch)
    controller.reconcile(lambda obj, ctx: None)
    return controller


async def test_the_endpoints_answer_for_as_long_as_the_run_lasts(cluster, synced):
    async with serving(cluster, idle(cluster, await synced())) as endpoints:
        assert endpoints.get("/healthz") == endpoints.get("/readyz?verbose") == (200, "ok\n")
        assert endpoints.get("/")[0] == 404
    assert endpoints.get("/healthz") is None


async def test_readyz_names_the_watch_that_is_not_current(cluster, synced, proxy, namespace):
    async with serving(cluster, idle(cluster, await synced())) as endpoints:
        with proxy.outage():
            await eventually(lambda: endpoints.get("/readyz")[0] == 503)
            [line] = endpoints.get("/readyz")[1].splitlines()
            assert "configmaps" in line and namespace in line and "retrying" in line
            assert endpoints.get("/healthz")[0] == 200
            assert endpoints.metric("deckwatch_watch_current") == 0
            assert endpoints.metric("deckwatch_watch_stale_seconds") > 0
        await eventually(lambda: endpoints.get("/readyz")[0] == 200)
        assert endpoints.metric("deckwatch_watch_current") == 1
        assert endpoints.metric("deckwatch_watch_stale_seconds") == 0


async def test_a_replica_is_not_ready_before_its_first_sync(cluster, synced, proxy, namespace):
    controller = idle(cluster, await synced())
    proxy.stall()
    controller.owns(cluster.watch("secrets", namespace=namespace))
    async with serving(cluster, controller) as endpoints:
        status, text = endpoints.get("/readyz")
        assert status == 503 and "secrets" in text and "configmaps" not in text


async def test_a_standby_is_ready_and_says_that_it_does_not_lead(cluster, synced, kubeconfig):
    controller, name = idle(cluster, await synced()), "leader_election_master_status"
    async with deckwatch.connect(kubeconfig) as rival, contextlib.AsyncExitStack() as term:
        await term.enter_async_context(rival.leader("lock"))
        election = {"retry_period": 0.1}
        async with serving(cluster, controller, lease="lock", election=election) as endpoints:
            assert endpoints.get("/readyz")[0] == 200 and endpoints.metric(name) == 0
            await term.aclose()
            await eventually(lambda: endpoints.metric(name) == 1)
            assert f'{name}{{name="lock"}} 1' in endpoints.get("/metrics")[1]


async def test_metrics_count_the_work_under_controller_runtimes_names(
    cluster, synced, configmaps, proxy
):
    for name in ("fails", "fine", "requeues"):
        configmaps.create(configmap(name))
    controller = cluster.controller(await synced(), name="counted", workers=2, backoff=0.01)
    gate = asyncio.Event()

    @controller.reconcile
    async def reconcile(obj, ctx):
        await gate.wait()
        if obj.name == "fails" and ctx.attempt == 1:
            await ctx.patch("configmaps", "absent", {"data": {}})
        return deckwatch.Requeue(after=600) if obj.name == "requeues" else None

    async with serving(cluster, controller) as endpoints:

        def ours(name, /, **labels):
            return endpoints.metric(name, controller="counted", **labels)

        await eventually(lambda: ours("controller_runtime_active_workers") == 2)
        assert ours("workqueue_depth", name="counted") == 1
        assert ours("workqueue_unfinished_work_seconds") > 0
        assert ours("workqueue_longest_running_processor_seconds") > 0
        assert ours("controller_runtime_reconcile_errors_total") == 0

        gate.set()
        await eventually(lambda: ours("workqueue_work_duration_seconds_count") == 4)
        for result, count in {"success": 2, "error": 1, "requeue_after": 1}.items():
            assert ours("controller_runtime_reconcile_total", result=result) == count
        assert ours("controller_runtime_reconcile_errors_total") == 1
        assert ours("controller_runtime_reconcile_timeouts_total") == 0
        assert ours("controller_runtime_reconcile_time_seconds_count") == 4
        assert ours("controller_runtime_max_concurrent_reconciles") == 2
        assert ours("controller_runtime_active_workers") == ours("workqueue_depth") == 0
        assert ours("workqueue_retries_total") >= 2 and ours("workqueue_adds_total") >= 4
        assert ours("workqueue_queue_duration_seconds_count") >= 4
        refused = {"code": 404, "method": "PATCH", "host": f"{HOST}:{proxy.port}"}
        assert endpoints.metric("rest_client_requests_total", **refused) == 1
        assert endpoints.metric("deckwatch_watch_objects") == 3


async def test_a_busy_port_is_an_error_that_names_it(cluster, synced):
    controller = idle(cluster, await synced())
    with socket.create_server((HOST, 0)) as taken:
        address = f"{HOST}:{taken.getsockname()[1]}"
        with pytest.raises(deckwatch.InvalidError, match=f"{address}.*in use"):
            await cluster.run(controller, serve=address)
    async with serving(cluster, controller) as endpoints:
        assert endpoints.get("/readyz")[0] == 200


async def test_the_port_is_free_as_soon_as_a_run_has_ended(cluster, synced):
    controller = idle(cluster, await synced())
    for _ in range(30):
        async with serving(cluster, controller) as endpoints:
            pass
        socket.create_server((HOST, endpoints.port)).close()
