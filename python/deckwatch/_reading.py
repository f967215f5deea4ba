"""What the loops that read from the core share: turns, time-outs, batches and the end."""

import asyncio
import time
from collections.abc import Callable
from datetime import timedelta

from . import _core
from ._errors import ClosedError
from ._native import Object
from ._options import Seconds

# How long the busy consumers together keep the event loop before other tasks get a turn.
_TURN = 0.001
# Any shorter, and giving way would cost more than the work.
_LEAST_SHARE = 0.000_05

_giving_way: set["Pace"] = set()


class Pace:
    """Lets other tasks run now and then, in a loop that may never have to wait."""

    def __init__(self) -> None:
        self._turn_ends = 0.0

    def is_due(self) -> bool:
        return time.monotonic() >= self._turn_ends

    async def give_way(self) -> None:
        _giving_way.add(self)
        try:
            await asyncio.sleep(0)
        finally:
            _giving_way.discard(self)
        self.restart()

    def restart(self) -> None:
        share = max(_TURN / (len(_giving_way) + 1), _LEAST_SHARE)
        self._turn_ends = time.monotonic() + share


def remaining(timeout: Seconds | None) -> Callable[[], float | None]:
    """A function that gives what is left of `timeout`."""
    if timeout is None:
        return lambda: None
    deadline = time.monotonic() + (
        timeout.total_seconds() if isinstance(timeout, timedelta) else timeout
    )
    return lambda: deadline - time.monotonic()


def every(batch: _core.Batch) -> list[Object]:
    """All objects of the read that `batch` begins."""
    objects, rest = batch
    while more := rest and rest.take():
        objects += more
    return objects


def end_of(
    native: _core.Subscription | _core.Queue, error: ClosedError, stop: type[Exception]
) -> Exception:
    """`stop` for a handle that was closed; one that a fork left behind is an error."""
    try:
        native.ready(0)
    except ClosedError:
        return error
    return stop()
