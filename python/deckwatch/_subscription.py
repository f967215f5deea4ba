"""A watch's events, for an event loop."""

from typing import Generic, TypeVar

from . import _core
from ._closing import Closing
from ._errors import ClosedError
from ._model import Model
from ._native import take_event
from ._options import Seconds
from ._reading import Pace, end_of, remaining
from ._values import Event
from ._waiting import wait

T = TypeVar("T")


class SubscriptionBase(Closing, Generic[T]):
    def __init__(self, native: _core.Subscription, model: Model[T] | None) -> None:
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

    def __init__(self, native: _core.Subscription, model: Model[T] | None) -> None:
        super().__init__(native, model)
        self._pace = Pace()

    async def next(self, timeout: Seconds | None = None) -> Event[T]:
        """The next event. Raises `TimeoutError` after `timeout` seconds, and `ClosedError`."""
        left = remaining(timeout)
        # Every await comes before the take, so that a cancellation finds no event in hand.
        while True:
            if self._pace.is_due():
                await self._pace.give_way()
            if fields := take_event(self._native, self._fit):
                return Event(*fields)
            if fields is None:
                await wait(self._native.ready(left()))
                self._pace.restart()

    def __aiter__(self) -> "Subscription[T]":
        return self

    async def __anext__(self) -> Event[T]:
        try:
            # As `next`, with the fewest steps: they are most of what a lone event costs.
            if self._pace.is_due():
                await self._pace.give_way()
            while (fields := take_event(self._native, self._fit)) is None:
                await wait(self._native.ready(None))
                self._pace.restart()
            return Event(*fields) if fields else await self.next()
        except ClosedError as error:
            raise end_of(self._native, error, StopAsyncIteration) from None
