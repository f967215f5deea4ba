"""Runs the sample controller on a fake cluster, through an outage. `make demo` runs this."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator
from pathlib import Path

from controller import Foo, operate

from deckwatch import crd
from deckwatch.testing import FakeCluster

HERE = Path(__file__).parent


@contextlib.asynccontextmanager
async def controller_on(fake: FakeCluster) -> AsyncIterator[None]:
    running = asyncio.create_task(operate(fake.connect()))
    try:
        yield
    finally:
        running.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await running


async def tell_story(fake: FakeCluster) -> None:
    user = fake.connect()
    foos, deployments = user.resource("foos"), user.resource("deployments")

    async def show() -> None:
        await fake.settle()
        found = await deployments.list()
        for it in found:
            print(f"   Deployment {it.key}: {it['spec']['replicas']} replicas, uid {it.uid[:8]}")
        if not found:
            print("   no Deployment")

    async with controller_on(fake):
        print("\n1. A Foo is made. The controller gives it a Deployment.")
        await fake.load(HERE / "foo.yaml")
        await show()

        print("\n2. An outage cuts the controller's watches, and the Deployment is deleted unseen.")
        async with fake.disconnected(expire_history=True):
            await deployments.delete("example-web")
            await show()

        print("\n3. The outage ends. The controller lists again, finds the loss, and repairs it.")
        await show()

    print("\n4. The controller stops. The Foo is deleted, and its Deployment goes with it.")
    await foos.delete("example")
    await show()


async def main() -> None:
    # The outage is on purpose, so its warnings would only interrupt the story.
    logging.getLogger("deckwatch").setLevel(logging.ERROR)
    async with FakeCluster() as fake:
        await fake.load(crd(Foo))
        print(f"examples/sample/controller.py runs on a fake cluster at {fake.url}")
        await tell_story(fake)


if __name__ == "__main__":
    asyncio.run(main())
