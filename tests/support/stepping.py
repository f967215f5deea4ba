"""Has a running controller make one call at a time through its context."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from deckwatch import Cluster, Context, Controller, Watch
from tests.support.controllers import running
from tests.support.waiting import TIMEOUT, eventually

Call = Callable[[Context], Awaitable[Any]]


@contextlib.asynccontextmanager
async def stepping(
    cluster: Cluster, controller: Controller, key: str
) -> AsyncIterator[Callable[[Call], Awaitable[Any]]]:
    """Gives a function that makes a call in the next reconcile of `key`. Others do nothing."""
    waiting: list[tuple[Call, asyncio.Future[Any]]] = []

    @controller.reconcile
    async def reconcile(obj: Any, ctx: Context) -> None:
        if waiting and obj.name == key.rpartition("/")[2]:
            call, outcome = waiting.pop()
            try:
                outcome.set_result(await call(ctx))
            except Exception as error:
                outcome.set_exception(error)

    async def step(call: Call) -> Any:
        waiting.append((call, outcome := asyncio.get_running_loop().create_future()))
        controller.enqueue(key)
        return await asyncio.wait_for(outcome, TIMEOUT)

    async with running(cluster, controller):
        yield step


async def shown(watch: Watch, name: str, stored: dict[str, Any] | None) -> None:
    """Waits until the watch holds this state of an object, or none."""

    def version(obj: Any) -> str | None:
        return obj and obj["metadata"]["resourceVersion"]

    await eventually(lambda: version(watch.get(name)) == version(stored))
