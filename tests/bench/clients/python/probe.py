"""The client's side of the line protocol, and the handler that all Python clients share."""

import asyncio
import json
import os
import sys
import time
import zlib
from collections.abc import Awaitable, Callable, Sized
from importlib.metadata import version

from .stall import StallSelector

ON_CLUSTER = os.environ.get("BENCH_SCENARIO") == "cluster"


class Probe:
    """A client calls `handle` for every event, and sets `cache` to what holds its objects.

    In `cluster` it also sets `read_all`, which lists the cache and handles each pod.
    """

    def __init__(self, stalls: StallSelector | None) -> None:
        self.url = os.environ["BENCH_URL"]
        self.cache: Sized = ()
        self.read_all: Callable[[], None] = lambda: None
        self._stalls = stalls
        self._burst = int(os.environ["BENCH_BURST"])
        self._calls = 0
        self._checksum = 0
        self._times: dict[str, int] | None = None

    def handle(self, name: str, seen: str | int) -> None:
        if self._times is not None:
            self._times[name] = time.time_ns()
        self._checksum += zlib.crc32(f"{name} {seen}".encode())
        self._calls += 1
        if self._calls == self._burst:
            print("done", flush=True)

    def answer_driver(self) -> None:
        match sys.stdin.readline().split():
            case []:
                os._exit(0)
            case ["expect", calls, *timed]:
                self._burst = int(calls)
                self._times = {} if timed else None
                print("expecting", flush=True)
            case ["list", times]:
                for _ in range(int(times)):
                    self.read_all()
            case _:
                self._report()

    def _report(self) -> None:
        report = {
            "calls": self._calls,
            "checksum": self._checksum,
            "cached": len(self.cache),
            "stall": self._stalls.take_worst() if self._stalls else None,
            "times": self._times,
        }
        self._burst = int(os.environ["BENCH_EVENTS"])
        self._calls = self._checksum = 0
        print("report", json.dumps(report), flush=True)


def run(client: Callable[[Probe], Awaitable[None]], *packages: str, threads: bool = False) -> None:
    """Runs `client` when the driver says so. With `threads`, its handler is not on the loop."""
    print("ready", json.dumps(", ".join(f"{p} {version(p)}" for p in packages)), flush=True)
    if sys.stdin.readline().strip() != "start":
        return
    stalls = None if ON_CLUSTER else StallSelector()
    loop = asyncio.SelectorEventLoop(stalls)
    probe = Probe(None if threads else stalls)
    loop.add_reader(sys.stdin, probe.answer_driver)
    loop.run_until_complete(client(probe))
