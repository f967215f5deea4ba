"""deckwatch with default options: whole objects, one async subscription."""

import deckwatch

from .probe import Probe, run


async def watch(probe: Probe) -> None:
    async with deckwatch.connect() as cluster:
        probe.cache = pods = cluster.watch("pods")
        async for event in pods.subscribe():
            pod = event.object
            probe.handle(pod.name, pod["status"]["phase"])


if __name__ == "__main__":
    run(watch, "deckwatch")
