"""deckwatch with default options: one controller, whose async reconciler writes nothing."""

import deckwatch

from .probe import Probe, run


async def operate(probe: Probe) -> None:
    async with deckwatch.connect() as cluster:
        probe.cache = pods = cluster.watch("pods")
        controller = cluster.controller(pods)

        @controller.reconcile
        async def reconcile(pod: deckwatch.Object, _: deckwatch.Context) -> None:
            probe.handle(pod.name, pod["status"]["phase"])

        await cluster.run(controller)


if __name__ == "__main__":
    run(operate, "deckwatch")
