"""Keeps a Deployment for each Foo, and mirrors its available replicas."""

from dataclasses import dataclass
from typing import Annotated, Any

from deckwatch import Cluster, Context, Requeue, Schema, kind


@dataclass
class Spec:
    deployment_name: str
    replicas: Annotated[int, Schema(minimum=0)]


@dataclass
class Status:
    available_replicas: int | None = None


@kind("example.com/v1")
@dataclass
class Foo:
    metadata: dict[str, Any]
    spec: Spec
    status: Status | None = None


async def reconcile(foo: Foo, ctx: Context) -> Requeue:
    labels = {"example.com/foo": foo.metadata["uid"]}
    containers = [{"name": "web", "image": "nginx"}]
    pod = {"metadata": {"labels": labels}, "spec": {"containers": containers}}
    spec = {"replicas": foo.spec.replicas, "selector": {"matchLabels": labels}}
    metadata = {"name": foo.spec.deployment_name, "labels": labels}
    body = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata}
    deployment = await ctx.apply(body | {"spec": spec | {"template": pod}})
    await ctx.prune()
    await ctx.status({"availableReplicas": deployment["status"].get("availableReplicas", 0)})
    ctx.log.info("reconciled")
    return Requeue(after=300)


async def operate(cluster: Cluster) -> None:
    controller = cluster.controller(cluster.watch(Foo), name="foo-controller")
    controller.owns(cluster.watch("deployments.apps", labels="example.com/foo"))
    controller.reconcile(reconcile)
    await cluster.run(controller, lease="foo-controller")
