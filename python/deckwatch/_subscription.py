"""A watch's events, for an event loop."""

import asyncio
import inspect
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from . import _native
from ._closing import Closing
from ._errors import ClosedError, Error, LaggedError
from ._logs import logger
from ._model import Model
from ._tasks import require_loop, run_in_background
from ._values import Event
from ._waiting import wait

T = TypeVar("T")

# How long a busy consumer keeps the event loop before other tasks get a turn.
_TURN = 0.001


class Pace:
    """Lets other tasks run now and then, in a loop that may never have to wait."""

    def __init__(self) -> None:
        self._turn_ends = 0.0

    def is_due(self) -> bool:
        return time.monotonic() >= self._turn_ends

    async def give_way(self) -> None:
        await asyncio.sleep(0)
        self.restart()

    def restart(self) -> None:
        self._turn_ends = time.monotonic() + _TURN


def remaining(timeout: float | None) -> Callable[[], float | None]:
    """A function that gives what is left of `timeout`."""
    if timeout is None:
        return lambda: None
    deadline = time.monotonic() + timeout
    return lambda: deadline - time.monotonic()


class SubscriptionBase(Closing, Generic[T]):
    def __init__(self, native: _native.Subscription, model: Model[T] | None) -> None:
        self._native = native
        self._fit = None if model is None else model.fit

    def close(self) -> None:
        """Drop the unread events and end the iteration."""
        self._native.close()


class Subscription(SubscriptionBase[T]):
    """A watch's history from the moment of `subscribe()`, as an async iterator.

    There is no gap or repeat between the snapshot and the changes. Cancelling a wait loses no
    event. Iteration ends when it, its watch or its cluster is closed.
    """

    def __init__(self, native: _native.Subscription, model: Model[T] | None) -> None:
        super().__init__(native, model)
        self._pace = Pace()

    async def next(self, timeout: float | None = None) -> Event[T]:
        """The next event. Raises `TimeoutError` after `timeout` seconds, and `ClosedError`."""
        left = remaining(timeout)
        # Every await comes before the take, so that a cancellation finds no event in hand.
        while True:
            if self._pace.is_due():
                await self._pace.give_way()
            if fields := self._native.take(self._fit):
                return Event(*fields)
            if fields is None:
                await wait(self._native.ready(left()))
                self._pace.restart()

    def __aiter__(self) -> "Subscription[T]":
        return self

    async def __anext__(self) -> Event[T]:
        try:
            if not self._pace.is_due() and (fields := self._native.take(self._fit)):
                return Event(*fields)
            return await self.next()
        except ClosedError as error:
            raise end_of(self._native, error, StopAsyncIteration) from None


def end_of(
    native: _native.Subscription | _native.Queue, error: ClosedError, stop: type[Exception]
) -> Exception:
    """`stop` for a handle that was closed; one that a fork left behind is an error."""
    try:
        native.ready(0)
    except ClosedError:
        return error
    return stop()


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
    subscription._native.be_patient()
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
