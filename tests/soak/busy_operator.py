"""An operator that uses a bit of everything, and prints its cache for each line on stdin."""

import asyncio
import contextlib
import itertools
import json
import sys

import deckwatch


async def reconcile(obj, ctx):
    await ctx.apply(
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "shared"}}, owned=False
    )


async def fold(watch, versions):
    async for event in watch.subscribe():
        versions[event.key] = event.object.resource_version
        if event.type == "deleted":
            del versions[event.key]


async def come_and_go(cluster):
    for number in itertools.cycle(range(5)):
        labels = f"team=t{number}"
        with (
            cluster.watch("configmaps", namespace=cluster.namespace, labels=labels) as watch,
            contextlib.suppress(deckwatch.Error),
        ):
            await watch.subscribe().next(timeout=1)
        await asyncio.sleep(0.05)


async def main():
    async with deckwatch.connect() as cluster:
        watch = cluster.watch("configmaps", namespace=cluster.namespace, indexes={"n": "data.n"})
        controller = cluster.controller(watch, name="soak", max_backoff=2)
        controller.reconcile(reconcile)
        folded, unread = {}, watch.subscribe(buffer_bytes=1 << 20)
        run = cluster.run(controller, lease="soak")
        work = asyncio.gather(run, fold(watch, folded), come_and_go(cluster))
        await watch.synced()
        while await asyncio.to_thread(sys.stdin.readline) and not work.done():
            cached = {it.key: it.resource_version for it in watch.list()}
            print(json.dumps({"cached": cached, "folded": folded}), flush=True)
        unread.close()
    work.cancel()


if __name__ == "__main__":
    asyncio.run(main())
