"""Work queues, for threads."""

from __future__ import annotations

from collections.abc import Callable

from .. import _core, _native
from .._calls import serve_on_a_thread
from .._errors import ClosedError
from .._options import Seconds
from .._queue import QueueBase, Work
from .._reading import end_of, remaining
from .._waiting import block


class Queue(QueueBase):
    """As `deckwatch.Queue`, as a plain iterator that any number of threads may read."""

    def next(self, timeout: Seconds | None = None) -> Work:
        """The next key. Raises `TimeoutError`, and `ClosedError` once closed and drained."""
        left = remaining(timeout)
        while (taken := self._native.take()) is None:
            block(self._native.ready(left()))
        return Work(taken, self._models)

    def __iter__(self) -> Queue:
        return self

    def __next__(self) -> Work:
        try:
            return self.next()
        except ClosedError as error:
            raise end_of(self._native, error, StopIteration) from None

    def _serve(self, calls: _core.Calls, passes: Callable[[_native.RawEvent], bool]) -> None:
        serve_on_a_thread(calls, lambda it: calls.answer_verdicts(it.id, [*map(passes, it.events)]))
