"""An operator with a controller, a Lease and each kind of webhook."""

import os
from dataclasses import dataclass
from typing import Any

import deckwatch

CRD = "shelves.example.com"


@dataclass
class Size:
    size: int


@dataclass
class Count:
    count: int


@deckwatch.kind("example.com/v1", kind="Shelf", plural="shelves", storage=True)
@dataclass
class Old:
    metadata: dict[str, Any]
    spec: Size


@deckwatch.kind("example.com/v2", kind="Shelf", plural="shelves")
@dataclass
class New:
    metadata: dict[str, Any]
    spec: Count


async def operate(cluster: deckwatch.Cluster) -> None:
    cluster.resource(Old)
    hooks = deckwatch.Webhooks(
        service="ops/db", address=os.getenv("HOOKS_ADDRESS", "127.0.0.1:9443")
    )
    controller = cluster.controller(cluster.watch(New), name="db").owns(cluster.watch("configmaps"))

    @hooks.validate("/check", kind=CRD)
    async def check(request: Any) -> None:
        if max(request.object["spec"].values()) > 9:
            raise deckwatch.Deny("too large")

    @hooks.convert("/convert", kind=CRD)
    async def convert(shelf: Any, api_version: str) -> dict[str, Any]:
        field = "size" if api_version.endswith("v1") else "count"
        return {"spec": {field: max(shelf["spec"].values())}}

    @controller.reconcile
    async def reconcile(shelf: New, ctx: deckwatch.Context) -> None:
        head = {"apiVersion": "v1", "metadata": {"name": shelf.metadata["name"]}}
        await ctx.apply(head | {"kind": "ConfigMap", "data": {"count": str(shelf.spec.count)}})
        if shelf.spec.count == 0:
            # It has declared no right to this.
            await cluster.resource("secrets").get("default/a")

    await cluster.run(hooks, controller, lease="db")
