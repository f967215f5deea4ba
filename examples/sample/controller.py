"""Keeps a Deployment for each Foo, and mirrors its available replicas."""

import asyncio
import os

from deckwatch import Cluster, Context, Object, Requeue, connect


async def reconcile(foo: Object, ctx: Context) -> Requeue:
    labels = {"example.com/foo": foo.uid}
    containers = [{"name": "web", "image": "nginx"}]
    pod = {"metadata": {"labels": labels}, "spec": {"containers": containers}}
    spec = {"replicas": foo["spec"]["replicas"], "selector": {"matchLabels": labels}}
    metadata = {"name": foo["spec"]["deploymentName"], "labels": labels}
    body = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata}
    deployment = await ctx.apply(body | {"spec": spec | {"template": pod}})
    await ctx.prune()
    await ctx.status({"availableReplicas": deployment["status"].get("availableReplicas", 0)})
    return Requeue(after=300)


async def operate(cluster: Cluster) -> None:
    controller = cluster.controller(cluster.watch("foos.example.com"), name="foo-controller")
    controller.owns(cluster.watch("deployments.apps", labels="example.com/foo"))
    controller.reconcile(reconcile)
    await cluster.run(controller, lease="foo-controller", serve=os.getenv("SERVE"), signals=True)


if __name__ == "__main__":
    asyncio.run(operate(connect()))
