"""10,000 primaries with 5 children each, through outages on the real server: see `make soak`."""

import asyncio
import time

import pytest

import deckwatch
from tests.support.controllers import running
from tests.support.manifests import secret, widget
from tests.support.waiting import eventually

PRIMARIES, CHILDREN = 10_000, 5
OUTAGE = 35


@pytest.mark.timeout(3600)
async def test_every_child_is_made_and_few_requests_are_not_the_handlers_own(
    server, proxy, proxied_kubeconfig, kubeconfig, namespace, widgets, requests
):
    async with deckwatch.connect(kubeconfig, qps=0) as direct:
        primaries = direct.resource("widgets.example.com")
        for first in range(0, PRIMARIES, 50):
            bodies = (widget(f"w{first + it}") for it in range(50))
            await asyncio.gather(*map(primaries.create, bodies))
    requests.clear()

    async def lose_history():
        with proxy.outage():
            await asyncio.to_thread(server.compact)
            await asyncio.sleep(OUTAGE)

    async def go_silent():
        proxy.stall()
        await asyncio.sleep(12)
        proxy.restore()

    async def crash():
        server.crash()
        await asyncio.to_thread(server.start)

    async def reset():
        proxy.reset()

    began, applies, whole = time.monotonic(), 0, set()
    async with deckwatch.connect(proxied_kubeconfig, qps=1000) as cluster:
        children = cluster.watch("secrets", namespace=namespace)
        watch = cluster.watch("widgets.example.com", namespace=namespace)
        controller = cluster.controller(watch, workers=16).owns(children)

        @controller.reconcile
        async def reconcile(obj, ctx):
            nonlocal applies
            wanted = [f"{obj.name}-{it}" for it in range(CHILDREN)]
            if not (missing := [name for name in wanted if not children.get(name)]):
                whole.add(obj.name)
            for name in missing:
                applies += 1
                await ctx.apply(secret(name, owner=obj.name))

        async with running(cluster, controller, lease="soak"):
            await children.synced()
            for step, fault in enumerate([reset, lose_history, go_silent, crash], start=1):
                part = PRIMARIES * CHILDREN * step // 5
                await eventually(lambda part=part: len(children) >= part, timeout=600)
                await fault()
            await eventually(lambda: len(whole) == PRIMARIES, timeout=600)
            # After four faults, a watch may be in its longest backoff.
            await eventually(lambda: cluster.health.state == "live", timeout=60)
            assert len(children) == PRIMARIES * CHILDREN

    sent = len(requests.all("secrets")) + len(requests.all("widgets"))
    print(f"{applies} applies, {sent} requests in all, {time.monotonic() - began:.0f} s")
    assert sent < 1.1 * applies
