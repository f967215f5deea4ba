"""One replica of a sharded controller, for the `shards` scenario, which describes its reports."""

import asyncio
import json
import os
import sys
from importlib.metadata import version
from typing import TextIO

import deckwatch


async def operate(log: TextIO) -> None:
    async with deckwatch.connect() as cluster:
        pods = cluster.watch("pods", shard_by="uid")
        controller = cluster.controller(pods)

        @controller.reconcile
        async def reconcile(pod: deckwatch.Object, _: deckwatch.Context) -> None:
            log.write(f"{pod.key} {pod['status']['phase']}\n")

        def answer_driver() -> None:
            if not sys.stdin.readline():
                os._exit(0)
            log.flush()
            shards = cluster.health.shards or []
            report = {"shards": shards, "cached": len(pods) if shards else 0}
            print("report", json.dumps(report), flush=True)

        asyncio.get_running_loop().add_reader(sys.stdin, answer_driver)
        await cluster.run(controller, lease="bench", shards=int(os.environ["BENCH_SHARDS"]))


if __name__ == "__main__":
    print("ready", json.dumps(f"deckwatch {version('deckwatch')}"), flush=True)
    if sys.stdin.readline():
        # A file, as a record in memory would count as cache.
        with open(os.environ["BENCH_LOG"], "w") as file:
            asyncio.run(operate(file))
