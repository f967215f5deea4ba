"""Watches pods while kubectl changes them. `make demo` runs this on a throwaway server.

It makes and deletes the pods demo-0 and demo-1 in the current context's namespace.
"""

import asyncio
import json
import subprocess

import deckwatch


async def kubectl(*arguments: str) -> None:
    print("\n$ kubectl", *arguments)
    command = ["kubectl", *arguments]
    await asyncio.to_thread(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)


async def run_pod(name: str, image: str) -> None:
    await kubectl("run", name, f"--image={image}", "--labels=app=deckwatch-demo")


async def main() -> None:
    async with deckwatch.connect() as cluster:
        await run_pod("demo-0", "web:1")
        pods = cluster.watch(
            "pods",
            namespace=cluster.namespace,
            labels="app=deckwatch-demo",
            indexes={"image": "spec.containers[*].image"},
        )
        await pods.synced(timeout=30)
        events = pods.subscribe()

        async def show_until(change: str, name: str) -> None:
            while True:
                event = await events.next(timeout=30)
                assert event.object is not None
                print(f"  {event.type:8} {event.key} {event.object['status']['phase']}")
                if (event.type, event.object.name) == (change, name):
                    return

        await show_until("added", "demo-0")
        await run_pod("demo-1", "web:2")
        await show_until("added", "demo-1")

        running = json.dumps({"status": {"phase": "Running"}})
        await kubectl("patch", "pod", "demo-1", "--subresource=status", "-p", running)
        await show_until("modified", "demo-1")

        print(f"\nFrom the cache, which is {pods.health.state} and holds {len(pods)} pods:")
        print("  running web:2:", *(pod.name for pod in pods.lookup("image", "web:2")))

        await kubectl("delete", "pod", "demo-0", "demo-1", "--wait=false")
        await show_until("deleted", "demo-1")


if __name__ == "__main__":
    asyncio.run(main())
