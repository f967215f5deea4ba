"""Watches and their events, for threads."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from .._calls import is_async
from .._errors import ClosedError, InvalidError
from .._listener import Listener
from .._logs import logger
from .._native import take_event
from .._options import Seconds, SubscribeOptions
from .._reading import end_of, remaining
from .._subscription import SubscriptionBase
from .._values import Event
from .._waiting import block
from .._watch import WatchBase

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")


class Subscription(SubscriptionBase[T]):
    """As `deckwatch.Subscription`, as a plain iterator."""

    def next(self, timeout: Seconds | None = None) -> Event[T]:
        """The next event. Raises `TimeoutError` after `timeout` seconds, and `ClosedError`."""
        left = remaining(timeout)
        while not (fields := take_event(self._native, self._fit)):
            block(self._native.ready(left()))
        return Event(*fields)

    def __iter__(self) -> Subscription[T]:
        return self

    def __next__(self) -> Event[T]:
        try:
            return self.next()
        except ClosedError as error:
            raise end_of(self._native, error, StopIteration) from None


class Watch(WatchBase[T]):
    """As `deckwatch.Watch`."""

    def synced(self, timeout: Seconds | None = None) -> None:
        """Wait for the first whole listing, as `deckwatch.Watch.synced` does."""
        block(self._native.synced(timeout))
        for key in self._unjudged():
            self.get(key)

    def subscribe(self, **options: Unpack[SubscribeOptions]) -> Subscription[T]:
        """Start a subscription, with the options of `deckwatch.Watch.subscribe`."""
        return Subscription(self._native.subscribe(options), self._model)

    def on_event(
        self, callback: Callable[[Event[T]], object], **options: Unpack[SubscribeOptions]
    ) -> Listener:
        """Call a function with each event, in order, on a thread of its own.

        What it raises is logged. The options are those of `subscribe`.
        """
        if is_async(callback):
            raise InvalidError("a blocking watch cannot await its callback; use deckwatch.connect")
        subscription = self.subscribe(**options)
        subscription._native.listen(False)
        arguments = (subscription, callback)
        threading.Thread(target=_listen, args=arguments, name="deckwatch", daemon=True).start()
        return Listener(subscription)


def _listen(subscription: Subscription[T], callback: Callable[[Event[T]], object]) -> None:
    with subscription:
        for event in subscription:
            try:
                callback(event)
            except Exception:
                logger.exception("the on_event callback failed on %s %s", event.type, event.key)
