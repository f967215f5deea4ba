"""What the core puts in a span. tests/observing has what every language does with that."""

import asyncio
import contextlib
import subprocess
import sys

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.sampling import ALWAYS_OFF

import deckwatch
from deckwatch.testing import FakeCluster
from tests.support.controllers import child, reconcile_once, running
from tests.support.manifests import configmap
from tests.support.waiting import TIMEOUT, eventually

WITHOUT = """
import asyncio, sys
import deckwatch.testing

async def main():
    with deckwatch.testing.FakeCluster() as fake:
        cluster, done = fake.connect(), asyncio.Event()
        controller = cluster.controller(cluster.watch("namespaces"))
        @controller.reconcile
        async def reconcile(obj, ctx):
            done.set()
        run = asyncio.create_task(cluster.run(controller))
        await done.wait()
        run.cancel()
        await asyncio.wait([run])

asyncio.run(main())
print([it for it in sys.modules if it.startswith("opentelemetry")])
"""


@pytest.fixture
def provider(monkeypatch):
    """The global one can be set only once in a process."""
    made = TracerProvider(shutdown_on_exit=False)
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: made)
    return made


@pytest.fixture
def spans(provider):
    provider.add_span_processor(SimpleSpanProcessor(exporter := InMemorySpanExporter()))
    return exporter.get_finished_spans


@pytest.fixture
async def once(cluster, synced, configmaps):
    configmaps.create(configmap("a"))
    controller = cluster.controller(await synced(), name="traced", backoff=60)
    return lambda handler: reconcile_once(cluster, controller, handler)


def test_nothing_of_opentelemetry_is_imported_for_a_program_that_does_not():
    command = [sys.executable, "-c", WITHOUT]
    assert subprocess.check_output(command, text=True, timeout=3 * TIMEOUT) == "[]\n"


async def test_with_the_api_alone_there_is_no_span(once):
    async def handler(obj, ctx):
        return trace.get_current_span()

    assert await once(handler) is trace.INVALID_SPAN


async def test_a_reconcile_that_is_not_sampled_is_still_its_handlers_parent(once, provider, spans):
    provider.sampler = ALWAYS_OFF

    async def handler(obj, ctx):
        await ctx.get("configmaps", "a")
        return trace.get_current_span().get_span_context().is_valid

    assert await once(handler)
    assert spans() == ()


async def test_a_requests_name_holds_no_objects_name(once, spans, namespace):
    async def handler(obj, ctx):
        await ctx.get("namespaces", namespace)
        await ctx.get("namespaces", namespace, subresource="status")
        await ctx.get("clusterroles", "view")
        await ctx.get("deployments", "web", subresource="scale")
        with pytest.raises(deckwatch.InvalidError):
            await ctx.create(child("NOT VALID", secret="private-matter"))

    await once(handler)
    *requests, reconcile = spans()
    assert [(it.name, it.attributes.get("error.type")) for it in requests] == [
        ("GET /api/v1/namespaces/{name}", None),
        ("GET /api/v1/namespaces/{name}/status", None),
        ("GET /apis/rbac.authorization.k8s.io/v1/clusterroles/{name}", None),
        ("GET /apis/apps/v1/namespaces/{namespace}/deployments/{name}/scale", None),
        ("POST /api/v1/namespaces/{namespace}/configmaps", "422"),
    ]
    assert not requests[-1].status.is_ok and reconcile.status.is_ok
    assert "private-matter" not in requests[-1].to_json()


async def test_a_request_that_is_given_up_has_a_span(proxied_kubeconfig, proxy, configmaps, spans):
    configmaps.create(configmap("a"))

    async def handler(obj, ctx):
        proxy.stall()
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(ctx.get("configmaps", "a"), 0.5)

    async with deckwatch.connect(proxied_kubeconfig) as cluster:
        watch = cluster.watch("configmaps", namespace=cluster.namespace)
        await reconcile_once(cluster, cluster.controller(watch), handler)
    request, _ = spans()
    assert request.attributes["error.type"] == "no_response"
    assert "http.response.status_code" not in request.attributes


async def test_only_so_many_requests_are_kept(spans):
    async def handler(obj, ctx):
        for _ in range(1003):
            await ctx.get("configmaps", "a")

    with FakeCluster() as fake:
        await fake.load(child("a"))
        cluster = fake.connect(qps=0)
        controller = cluster.controller(cluster.watch("configmaps"))
        await reconcile_once(cluster, controller, handler)
    *requests, reconcile = spans()
    assert (len(requests), reconcile.attributes["deckwatch.dropped_requests"]) == (1000, 3)


async def test_a_handler_whose_object_has_gone_has_not_failed(cluster, synced, configmaps, spans):
    configmaps.create(configmap("a"))
    controller = cluster.controller(await synced())

    @controller.reconcile
    async def reconcile(obj, ctx):
        configmaps.delete("a")
        await ctx.patch({"data": {"late": "yes"}})

    async with running(cluster, controller):
        [span] = await eventually(lambda: [it for it in spans() if it.parent is None])
    assert span.status.is_ok and "error.type" not in span.attributes
