"""deckwatch with one handle and one subscribing task per team, all with default options."""

import asyncio

import deckwatch

from ...replay.pods import TEAMS
from .probe import Probe, run


class Handles(list[deckwatch.Watch[deckwatch.Object]]):
    def __len__(self) -> int:
        return sum(map(len, self))


async def follow(pods: deckwatch.Watch[deckwatch.Object], probe: Probe) -> None:
    async for event in pods.subscribe():
        pod = event.object
        probe.handle(pod.name, pod["status"]["phase"])


async def watch(probe: Probe) -> None:
    async with deckwatch.connect() as cluster:
        handles = [cluster.watch("pods", labels=f"app=web,team=t{team}") for team in range(TEAMS)]
        probe.cache = Handles(handles)
        await asyncio.gather(*(follow(pods, probe) for pods in handles))


if __name__ == "__main__":
    run(watch, "deckwatch")
