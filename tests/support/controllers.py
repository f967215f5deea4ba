"""Runs controllers beside a test."""

import asyncio
import contextlib

from tests.support.manifests import configmap


@contextlib.asynccontextmanager
async def running(cluster, *controllers):
    """Leaving the block waits for the reconciles that have begun."""
    run = asyncio.create_task(cluster.run(*controllers, drain_timeout=5))
    try:
        yield
    finally:
        run.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await run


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
