"""Waiting for a condition, with a deadline."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

TIMEOUT = 20.0
_INTERVAL = 0.01


async def eventually(condition: Callable[[], T], timeout: float = TIMEOUT) -> T:
    """Returns the first truthy result of `condition`. The event loop runs meanwhile."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still {result!r} after {timeout} s"
        await asyncio.sleep(_INTERVAL)
    return result


def eventually_blocking(condition: Callable[[], T], timeout: float = TIMEOUT) -> T:
    """`eventually`, for code with no event loop."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still {result!r} after {timeout} s"
        time.sleep(_INTERVAL)
    return result
