"""deckwatch with default options: a daemon or a timer for each pod, which runs and then waits."""

import copy
import sys

import deckwatch

from .probe import Probe, run

HOUR = 3600


async def operate(probe: Probe) -> None:
    async def daemon(pod: deckwatch.Object, ctx: deckwatch.Context) -> None:
        # Through a copy, as `pod` would keep its decoded status for as long as this waits.
        probe.handle(pod.name, copy.copy(pod)["status"]["phase"])
        await ctx.sleep(HOUR)

    async def timer(pod: deckwatch.Object, _: deckwatch.Context) -> deckwatch.Requeue:
        probe.handle(pod.name, pod["status"]["phase"])
        return deckwatch.Requeue(after=HOUR)

    async with deckwatch.connect() as cluster:
        probe.cache = pods = cluster.watch("pods")
        controller = cluster.controller(pods)
        if sys.argv[1] == "daemons":
            controller.daemon(daemon)
        else:
            controller.every(2)(timer)
        await cluster.run(controller)


if __name__ == "__main__":
    run(operate, "deckwatch")
