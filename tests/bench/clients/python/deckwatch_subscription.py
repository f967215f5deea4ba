"""deckwatch with default options: whole objects, one async subscription."""

import os

import deckwatch

from .probe import Probe, run


async def watch(probe: Probe) -> None:
    async with deckwatch.connect() as cluster:
        probe.cache = pods = cluster.watch("pods")
        # Churn changes a pod many times, and past the budget those events would be merged.
        options = {"buffer_bytes": 1 << 40} if os.environ["BENCH_SCENARIO"] == "churn" else {}
        async for event in pods.subscribe(**options):
            pod = event.object
            probe.handle(pod.name, pod["status"]["phase"])


if __name__ == "__main__":
    run(watch, "deckwatch")
