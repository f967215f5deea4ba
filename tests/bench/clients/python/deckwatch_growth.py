"""The cases of the `growth` scenario. Each prepares, yields, and then does the measured work."""

import asyncio
import importlib.metadata
import json
import sys
import time
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

import deckwatch

FACTOR = 10
NAMESPACES = 10_000
# Long enough for handles to be planned afresh and handed over, and for closed ones to be let go.
REGROUPING, LINGERING = 2, 6.5
KEYS = 5000

Case = Callable[[deckwatch.Cluster, int], AsyncIterator[None]]


def manifests() -> Iterator[dict[str, Any]]:
    for number in range(NAMESPACES):
        yield {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": f"n{number}"}}
        metadata = {"name": "creds", "namespace": f"n{number}", "labels": {"rank": str(number)}}
        body = {"apiVersion": "v1", "metadata": metadata}
        yield body | {"kind": "ConfigMap", "data": {"secret": "creds"}}
        yield body | {"kind": "Secret"}


async def all_synced(watches: list[deckwatch.Watch[Any]]) -> None:
    for watch in watches:
        await watch.synced()
    await asyncio.sleep(REGROUPING)


async def by_index(cluster: deckwatch.Cluster, size: int) -> AsyncIterator[None]:
    maps = cluster.watch("configmaps", labels=f"rank<{size}", indexes={"secret": "data.secret"})
    secrets = cluster.watch("secrets", labels=f"rank<{size}")
    await all_synced([maps, secrets])
    controller = cluster.controller(maps).watches(secrets, index="secret")
    seen, done = set(), asyncio.Event()

    @controller.reconcile
    async def reconcile(obj: deckwatch.Object, ctx: deckwatch.Context) -> None:
        seen.add(obj.key)
        if len(seen) == size:
            done.set()

    yield
    run = asyncio.create_task(cluster.run(controller))
    await done.wait()
    run.cancel()
    await asyncio.wait([run])


async def apart(cluster: deckwatch.Cluster, size: int) -> AsyncIterator[None]:
    await cluster.resource("pods").list()
    yield
    await all_synced([cluster.watch("pods", labels=f"a={it},b={it}") for it in range(size)])


async def one_more(cluster: deckwatch.Cluster, size: int) -> AsyncIterator[None]:
    await all_synced(held := [cluster.watch("pods", labels=f"team=t{it}") for it in range(size)])
    await all_synced(held)
    yield
    await all_synced([extra := cluster.watch("pods", labels="team=another")])
    assert extra.health.state == "live" and len(cluster.explain()) < size / 100


async def closing(cluster: deckwatch.Cluster, size: int) -> AsyncIterator[None]:
    await all_synced(held := [cluster.watch("pods", namespace=f"n{it}") for it in range(size)])
    yield
    for watch in held:
        watch.close()
    await asyncio.sleep(LINGERING)
    assert not cluster.explain()


async def subscriptions(cluster: deckwatch.Cluster, size: int) -> AsyncIterator[None]:
    await (watch := cluster.watch("pods")).synced()
    yield
    for subscription in [watch.subscribe() for _ in range(size)]:
        subscription.close()


async def terms(cluster: deckwatch.Cluster, size: int) -> AsyncIterator[None]:
    text = ",".join(f"team!=t{it}" for it in range(size))
    yield
    assert not deckwatch.Selector(text).matches({"team": f"t{size - 1}"})


async def idle_workers(cluster: deckwatch.Cluster, size: int) -> AsyncIterator[None]:
    queue, done = cluster.queue("jobs"), asyncio.Queue[None]()

    async def work() -> None:
        async for turn in queue:
            turn.done()
            done.put_nowait(None)

    workers = asyncio.gather(*(work() for _ in range(size)))
    await asyncio.sleep(0.5)
    yield
    for key in range(KEYS):
        queue.add(str(key))
        await done.get()
    queue.close()
    await workers


CASES: dict[str, tuple[int, Case]] = {
    "`watches(index=…)`, with one name in every namespace": (NAMESPACES // FACTOR, by_index),
    "Opening handles that cannot be joined": (200, apart),
    "One more handle beside joinable ones": (300, one_more),
    "Closing one handle per namespace": (300, closing),
    "Opening and closing subscriptions": (5000, subscriptions),
    "Terms in a selector": (500, terms),
    f"Idle workers, as {KEYS:,} keys pass one by one": (100, idle_workers),
}


async def cpu_seconds(case: Case, size: int) -> float:
    async with deckwatch.connect() as cluster:
        steps = case(cluster, size)
        await anext(steps)
        began = time.process_time()
        await anext(steps, None)
        spent = time.process_time() - began
    # The next case does not pay for this one's clean-up.
    await asyncio.sleep(0.5)
    return spent


async def main() -> None:
    print("ready", json.dumps(f"deckwatch {importlib.metadata.version('deckwatch')}"), flush=True)
    if sys.stdin.readline():
        figures = {
            f"{title} {size}": await cpu_seconds(case, size)
            for title, (usual, case) in CASES.items()
            for size in (usual, usual * FACTOR)
        }
        print("report", json.dumps(figures), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
