"""Calls a function with each event of a subscription."""

import asyncio
import inspect
from collections.abc import Callable
from typing import TypeVar

from ._closing import Closing
from ._logs import logger
from ._subscription import Subscription
from ._tasks import require_loop, run_in_background
from ._values import Event

T = TypeVar("T")


class Listener(Closing):
    """A callback that hears a watch's events until this or the watch is closed."""

    def __init__(self, subscription: Closing) -> None:
        self._subscription = subscription

    def close(self) -> None:
        """Stop calling back. A call that is running finishes."""
        self._subscription.close()


def listen(subscription: Subscription[T], callback: Callable[[Event[T]], object]) -> Listener:
    async def run() -> None:
        with subscription:
            async for event in subscription:
                try:
                    if inspect.isawaitable(result := callback(event)):
                        await result
                except (Exception, asyncio.CancelledError) as error:
                    if isinstance(error, asyncio.CancelledError) and _is_cancelling():
                        raise
                    logger.exception("the on_event callback failed on %s %s", event.type, event.key)

    require_loop("on_event")
    subscription._native.listen(False)
    run_in_background(run(), "deckwatch on_event")
    return Listener(subscription)


def _is_cancelling() -> bool:
    """Whether this task was cancelled, not just something it awaited. 3.10 cannot tell."""
    return bool(getattr(asyncio.current_task(), "cancelling", lambda: True)())
