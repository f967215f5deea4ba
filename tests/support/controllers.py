"""Runs controllers beside a test."""

import asyncio
import contextlib

from tests.support.manifests import configmap
from tests.support.waiting import eventually


@contextlib.asynccontextmanager
async def running(cluster, *controllers, **options):
    """Leaving the block waits for the reconciles that have begun."""
    run = asyncio.create_task(cluster.run(*controllers, drain_timeout=5, **options))
    try:
        yield
    finally:
        run.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await run


async def reconcile_once(cluster, controller, handler):
    """What `handler` returns or raises on its first call."""
    calls = []

    @controller.reconcile
    async def reconcile(obj, ctx):
        if not calls:
            calls.append(asyncio.create_task(handler(obj, ctx)))
            await asyncio.wait(calls)

    async with running(cluster, controller):
        return await (await eventually(lambda: calls))[0]


def record(controller):
    """Gives the controller a handler that only adds each object's name to the returned list."""
    names = []

    @controller.reconcile
    async def reconcile(obj, ctx):
        names.append(obj.name)

    return names


def child(name, labels=None, **data):
    """A ConfigMap that names its kind, as a context needs."""
    return {"apiVersion": "v1", "kind": "ConfigMap"} | configmap(name, labels, **data)
