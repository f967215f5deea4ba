"""Calls a function with each event of a subscription."""

import asyncio
import inspect
from collections.abc import Callable
from typing import TypeVar

from ._closing import Closing
from ._error import Error
from ._errors import ClosedError, LaggedError
from ._logs import logger
from ._subscription import Subscription, SubscriptionBase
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


def ends_listening(subscription: SubscriptionBase[T], error: Error) -> bool:
    """Logs why a listener got no event, and says whether none can come any more."""
    if isinstance(error, ClosedError):
        return True
    logger.error("an on_event callback gets no events: %s", error)
    subscription._native.wait_for_kind()
    return isinstance(error, LaggedError)


def listen(subscription: Subscription[T], callback: Callable[[Event[T]], object]) -> Listener:
    async def run() -> None:
        with subscription:
            while True:
                try:
                    event = await subscription.next()
                except Error as error:
                    if ends_listening(subscription, error):
                        return
                    continue
                try:
                    if inspect.isawaitable(result := callback(event)):
                        await result
                except (Exception, asyncio.CancelledError) as error:
                    if isinstance(error, asyncio.CancelledError) and _is_cancelling():
                        raise
                    logger.exception("the on_event callback failed on %s %s", event.type, event.key)

    require_loop("on_event")
    subscription._native.feed_callback()
    run_in_background(run(), "deckwatch on_event")
    return Listener(subscription)


def _is_cancelling() -> bool:
    """Whether this task was cancelled, not just something it awaited. 3.10 cannot tell."""
    return bool(getattr(asyncio.current_task(), "cancelling", lambda: True)())
