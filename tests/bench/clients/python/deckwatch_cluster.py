"""deckwatch with default options and an index, reading what an operator would of each pod."""

import deckwatch

from .probe import Probe, run


async def watch(probe: Probe) -> None:
    def read(pod: deckwatch.Object) -> None:
        letters = 0
        for container in pod["spec"]["containers"]:
            letters += len(container["image"])
        for condition in pod["status"]["conditions"]:
            letters += len(condition["status"])
        for key, value in pod.labels.items():
            letters += len(key) + len(value)
        probe.handle(pod.name, letters)

    def read_all() -> None:
        for pod in pods.list():
            read(pod)

    async with deckwatch.connect() as cluster:
        probe.cache = pods = cluster.watch("pods", indexes={"node": "spec.nodeName"})
        probe.read_all = read_all
        async for event in pods.subscribe():
            read(event.object)


if __name__ == "__main__":
    run(watch, "deckwatch")
