"""Writes go straight to the server and watches through the proxy, so replies outrun events."""

import asyncio
import collections
import contextlib

import pytest

import deckwatch
from tests.support.controllers import child, running
from tests.support.manifests import configmap, widget
from tests.support.proxy import Proxy
from tests.support.waiting import TIMEOUT, eventually

AT_ONCE = deckwatch.Requeue(after=0)


@pytest.fixture
async def cluster(kubeconfig):
    async with deckwatch.connect(kubeconfig, qps=0) as unlimited:
        yield unlimited


@pytest.fixture
async def children(proxied_kubeconfig, proxy, namespace, configmaps):
    configmaps.create(configmap("old", {"app": "web"}))
    async with deckwatch.connect(proxied_kubeconfig) as far:
        watch = far.watch("configmaps", namespace=namespace, labels="app=web")
        await watch.synced(TIMEOUT)
        proxy.delay(0.2)
        yield watch


async def test_a_reconciler_that_creates_what_its_cache_lacks_never_meets_a_conflict(
    cluster, synced, widgets, children
):
    parents = cluster.resource("widgets.example.com")
    for batch in range(0, 500, 20):
        await asyncio.gather(*(parents.create(widget(f"w{batch + at}")) for at in range(20)))
    controller = cluster.controller(await synced("widgets.example.com"), workers=8).owns(children)
    creations, outrun, found = collections.Counter(), set(), set()

    @controller.reconcile
    async def reconcile(parent, ctx):
        if children.get(parent.name):
            return found.add(parent.name)
        creations[parent.name] += 1
        await ctx.create(child(parent.name, {"app": "web"}))
        if not children.get(parent.name):
            outrun.add(parent.name)
        return AT_ONCE

    async with running(cluster, controller):
        await eventually(lambda: len(found) == 500, timeout=3 * TIMEOUT)
    assert set(creations.values()) == {1}
    assert len(outrun) > 250


async def test_without_the_context_the_same_reconciler_does_meet_one(
    cluster, synced, widgets, children, logs, proxy
):
    widgets.create(widget("a"))
    controller = cluster.controller(await synced("widgets.example.com")).owns(children)

    @controller.reconcile
    async def reconcile(parent, ctx):
        if not children.get(parent.name):
            await cluster.resource("configmaps").create(child(parent.name, {"app": "web"}))
            return AT_ONCE

    proxy.stall()
    async with running(cluster, controller):
        await eventually(lambda: "already exists" in logs())


async def create_and_delete(ctx):
    await ctx.create(child("brief", {"app": "web"}))
    await ctx.delete("configmaps", "brief")


@pytest.mark.parametrize(
    ("write", "expected"),
    [
        (lambda ctx: ctx.patch("cm", "old", {"data": {"a": "1"}}), {"old": {"a": "1"}}),
        (lambda ctx: ctx.apply(child("old", a="1"), adopt=True), {"old": {"a": "1"}}),
        (lambda ctx: ctx.delete("cm", "old"), {}),
        (lambda ctx: ctx.patch("cm", "old", {"metadata": {"labels": None}}), {}),
        (lambda ctx: ctx.create(child("unselected")), {"old": None}),
        (lambda ctx: ctx.create(child("dry", {"app": "web"}), dry_run=True), {"old": None}),
        (create_and_delete, {"old": None}),
    ],
    ids=["patch", "apply", "delete", "leave", "unselected", "dry run", "create and delete"],
)
async def test_the_next_reconcile_sees_a_write_even_if_the_last_one_failed(
    cluster, synced, widgets, children, write, expected
):
    widgets.create(widget("a"))
    controller = cluster.controller(await synced("widgets.example.com")).owns(children)
    seen = []

    @controller.reconcile
    async def reconcile(parent, ctx):
        seen.append({each.name: each.get("data") for each in children.list()})
        if len(seen) == 1:
            await write(ctx)
            raise KeyError("broken")

    async with running(cluster, controller):
        await eventually(lambda: len(seen) > 1, timeout=8)
    assert seen[1] == expected


@pytest.mark.parametrize("naming", ["name", "generateName"])
async def test_the_next_reconcile_sees_a_creation_whose_reply_was_lost(
    server, new_kubeconfig, synced, widgets, configmaps, children, proxy, naming
):
    widgets.create(widget("a"))
    seen = []
    with contextlib.closing(Proxy(server.port)) as lossy:
        async with deckwatch.connect(new_kubeconfig(port=lossy.port)) as writer:
            await writer.resource("v1/ConfigMap").get("old")
            controller = writer.controller(await synced("widgets.example.com")).owns(children)

            @controller.reconcile
            async def reconcile(parent, ctx):
                seen.append(len(children))
                if len(seen) == 1:
                    metadata = {naming: "new", "labels": {"app": "web"}}
                    await ctx.create(child("") | {"metadata": metadata})

            lossy.delay(0.3)
            proxy.delay(1)
            async with running(writer, controller):
                await eventually(lambda: len(configmaps.names()) == 2)
                lossy.reset()
                lossy.restore()
                await eventually(lambda: len(seen) > 1)
    assert seen[:2] == [1, 2]


async def test_a_key_is_put_off_while_the_cache_lags_and_holds_up_no_other(
    cluster, synced, widgets, children, proxy, logs
):
    widgets.create(widget("a"))
    controller = cluster.controller(await synced("widgets.example.com"), workers=1).owns(children)
    seen = []

    @controller.reconcile
    async def reconcile(parent, ctx):
        seen.append(parent.name)
        if seen == ["a"]:
            await ctx.create(child("a", {"app": "web"}))
            return AT_ONCE

    proxy.stall()
    async with running(cluster, controller):
        await eventually(lambda: seen)
        widgets.create(widget("b"))
        await eventually(lambda: "the caches lack its last writes" in logs())
        assert seen == ["a", "b"]
        proxy.restore()
        await eventually(lambda: "a" in seen[2:])
