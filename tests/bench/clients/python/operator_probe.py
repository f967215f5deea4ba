"""An operator's side of the line protocol, as the `operator` scenario describes it."""

import asyncio
import json
import os
import sys
from collections.abc import Awaitable, Callable
from importlib.metadata import version

Reconciled = Callable[[str], None]
"""Takes the key of a primary whose reconcile has succeeded."""


def run(operator: Callable[[int, Reconciled], Awaitable[None]], package: str) -> None:
    """Runs `operator` with its number of workers, when the driver says so."""
    primaries = int(os.environ["BENCH_BURST"])
    seen: set[str] = set()

    def reconciled(key: str) -> None:
        if key not in seen:
            seen.add(key)
            if len(seen) == primaries:
                print("done", flush=True)

    async def operate() -> None:
        asyncio.get_running_loop().add_reader(sys.stdin, os._exit, 0)
        await operator(int(os.environ["BENCH_WORKERS"]), reconciled)

    print("ready", json.dumps(f"{package} {version(package)}"), flush=True)
    if sys.stdin.readline():
        asyncio.run(operate())
