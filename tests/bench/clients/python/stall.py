"""Measures how long an asyncio loop goes without polling."""

import selectors
import time


class StallSelector(selectors.DefaultSelector):
    """Times each turn of the loop, from one poll's end to the next one's start.

    A ticking task would do too, but it would add CPU of its own to the quiet seconds.
    """

    def __init__(self) -> None:
        super().__init__()
        self._worst = 0.0
        self._turn_began = time.perf_counter()

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        self._worst = max(self._worst, time.perf_counter() - self._turn_began)
        ready = super().select(timeout)
        self._turn_began = time.perf_counter()
        return ready

    def take_worst(self) -> float:
        """The longest turn since the last call, in seconds."""
        worst, self._worst = self._worst, 0.0
        return worst
