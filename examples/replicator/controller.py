"""Copies each Secret labelled example.com/share to the namespaces that have the same label."""

import asyncio

from deckwatch import Cluster, Context, Object


async def operate(cluster: Cluster, tag: str = "example.com/share") -> None:
    async def reconcile(secret: Object, ctx: Context) -> None:
        copy = {key: secret[key] for key in ("apiVersion", "kind", "type", "data") if key in secret}
        copy["metadata"] = {"name": secret.name}
        chosen = spaces.list(labels={tag: secret.labels[tag]}) if tag in secret.labels else []
        jobs = [ctx.apply(copy, namespace=it.name) for it in chosen if it.name != secret.namespace]
        await asyncio.gather(*jobs, return_exceptions=True)
        await ctx.prune()  # If an apply failed, this raises with its cause.

    spaces = cluster.watch("namespaces", labels=tag, fields="status.phase=Active")
    controller = cluster.controller(secrets := cluster.watch("secrets"), name="replicator")
    controller.watches(spaces, map=lambda _: [it.key for it in secrets.list(labels=tag)])
    controller.owns(secrets).reconcile(reconcile)
    await cluster.run(controller, lease="replicator")
