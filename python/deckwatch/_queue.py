"""Work queues."""

from __future__ import annotations

import abc
import functools
from collections.abc import Callable
from types import TracebackType
from typing import TYPE_CHECKING, Any, TypeVar

from . import _core, _native
from ._calls import serve
from ._closing import Closing
from ._core import library
from ._errors import ClosedError
from ._filters import When, decoded, filtering, judge
from ._logs import logger
from ._model import Model
from ._options import FeedOptions, Seconds
from ._reading import Pace, end_of, remaining
from ._tasks import require_loop, run_in_background
from ._values import Event
from ._waiting import wait
from ._watch import WatchBase

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")


class Work:
    """One worker's turn with one key, for use in a `with` block.

    The key is done when the block ends. An exception is logged, and the key is retried with
    backoff, as is one whose work is dropped unfinished.
    """

    key: str
    attempt: int
    """1, plus the failures since the key was last done."""

    def __init__(self, taken: _core.Turn, models: dict[int, Model[Any] | None]) -> None:
        self.key, self.attempt, self._events, self._feeds, self._native = taken
        self._models = models

    @functools.cached_property
    def events(self) -> list[Event[Any]]:
        """All of the key's events since it was last done, merged if the queue passed its budget."""
        events = map(decoded, self._events, map(self._models.get, self._feeds))
        return [event for event in events if event is not None]

    def done(self) -> None:
        """End the turn, and forget the key's events and failures."""
        self._native.done()

    def requeue(self, after: Seconds) -> None:
        """As `done`, and the key comes again after so many seconds."""
        self._native.requeue(after)

    def retry(self) -> None:
        """End the turn as a failure. The key comes again after its backoff, with its events."""
        self._native.retry()

    def __enter__(self) -> Work:
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        if isinstance(error, Exception):
            logger.error("attempt %d at %s failed", self.attempt, self.key, exc_info=error)
        (self.done if error is None else self.retry)()
        return isinstance(error, Exception)

    def __repr__(self) -> str:
        return f"<deckwatch.Work on {self.key}, attempt {self.attempt}>"


class QueueBase(Closing):
    def __init__(self, native: _core.Queue) -> None:
        self._native = native
        self._models: dict[int, Model[Any] | None] = {}

    def add(self, key: str, after: Seconds = 0) -> None:
        """Add a key after so many seconds. Of several delays, the one that ends first counts."""
        self._native.add(key, after)

    def feed(
        self, watch: WatchBase[T], *, when: When[T] | None = None, **options: Unpack[FeedOptions]
    ) -> None:
        """Add the key of each event that passes `when`. Options are as in `Watch.subscribe`."""
        calls = None
        if when is not None:
            self._serve(calls := library.new_calls(), judge(when, watch._model))
        self._models[self._native.feed(watch._native, calls, options)] = watch._model

    def close(self) -> None:
        """Take no more keys, and drop the delayed ones. Those in line are still handed out."""
        self._native.close()

    def __len__(self) -> int:
        """How many keys are due and wait for a worker."""
        return self._native.depth()

    def __bool__(self) -> bool:
        return True

    @abc.abstractmethod
    def _serve(self, calls: _core.Calls, passes: Callable[[_native.RawEvent], bool]) -> None: ...


class Queue(QueueBase):
    """Keys that wait for any number of workers, as an async iterator.

    No key is with two workers at once, and any number of adds meanwhile cause one more turn.
    Changes go ahead of the initial list and of resyncs. Cancelling a wait loses no key.
    """

    def __init__(self, native: _core.Queue) -> None:
        super().__init__(native)
        self._pace = Pace()

    async def next(self, timeout: Seconds | None = None) -> Work:
        """The next key. Raises `TimeoutError`, and `ClosedError` once closed and drained."""
        left = remaining(timeout)
        if self._pace.is_due():
            await self._pace.give_way()
        while (taken := self._native.take()) is None:
            await wait(self._native.ready(left()))
        return Work(taken, self._models)

    def __aiter__(self) -> Queue:
        return self

    async def __anext__(self) -> Work:
        try:
            return await self.next()
        except ClosedError as error:
            raise end_of(self._native, error, StopAsyncIteration) from None

    def _serve(self, calls: _core.Calls, passes: Callable[[_native.RawEvent], bool]) -> None:
        require_loop("when")
        run_in_background(serve(calls, filtering(passes)), "deckwatch when")
