"""Tasks that nobody awaits."""

import asyncio
from collections.abc import Awaitable

from ._errors import InvalidError
from ._logs import logger

# An event loop holds its tasks only weakly.
_running: set[asyncio.Task[None]] = set()


def require_loop(feature: str) -> None:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        message = f"{feature} needs a running event loop; see deckwatch.blocking"
        raise InvalidError(message) from None


def run_in_background(work: Awaitable[object], name: str) -> asyncio.Task[None]:
    """Runs `work` on the current event loop, and logs what it raises."""

    async def run() -> None:
        try:
            await work
        except Exception:
            logger.exception("%s failed", name)

    def forget(task: asyncio.Task[None]) -> None:
        _running.discard(task)
        # A task that was cancelled before it began has not awaited its work.
        if asyncio.iscoroutine(work):
            work.close()

    task = asyncio.get_running_loop().create_task(run(), name=name)
    _running.add(task)
    task.add_done_callback(forget)
    return task
