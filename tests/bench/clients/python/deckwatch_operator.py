"""The operator of the `operator` scenario in deckwatch: it applies everything, each time."""

import deckwatch

from . import app_children as children
from .operator_probe import Reconciled, run


async def operate(workers: int, reconciled: Reconciled) -> None:
    async with deckwatch.connect(qps=0) as cluster:
        apps = cluster.watch("apps.bench.example.com")
        controller = cluster.controller(apps, name=children.MANAGER, workers=workers)
        for kind in ("configmaps", "services", "deployments"):
            controller.owns(cluster.watch(kind, labels=children.MANAGED))

        @controller.reconcile
        async def reconcile(app: deckwatch.Object, ctx: deckwatch.Context) -> None:
            await ctx.apply(children.config_map(app.name, app["spec"]))
            await ctx.apply(children.service(app.name))
            deployed = await ctx.apply(children.deployment(app.name, app["spec"]))
            await ctx.status(children.status(app["metadata"], deployed))
            reconciled(ctx.key)

        await cluster.run(controller)


if __name__ == "__main__":
    run(operate, "deckwatch")
