"""Checks the database example through the lives of four Databases."""

import asyncio
import importlib.metadata
import json
import runpy
import sys
import time

from deckwatch import Cluster
from deckwatch.testing import FakeCluster, check

TESTS = runpy.run_path("examples/database/test_database.py")
NAMES = ("orders", "users", "stock", "audit")


async def scenario(fake: FakeCluster, user: Cluster, catalog: object) -> None:
    databases = user.resource("databases.example.com")
    for name in NAMES:
        spec = {"version": 17, "storage": "1Gi"}
        await databases.create({"metadata": {"name": name}, "spec": spec})
    for name in NAMES:
        await databases.delete(name)


async def measure() -> dict[str, float]:
    began = time.perf_counter()
    report = await check(
        TESTS["operate"],
        scenario,
        load=[TESTS["PROGRAM"]["Database"]],
        outside=TESTS["Catalog"],
        ignore=["leftover"],
        workloads=True,
    )
    report.raise_if_any()
    return {"runs": report.runs, "seconds": time.perf_counter() - began}


if __name__ == "__main__":
    print("ready", json.dumps(f"deckwatch {importlib.metadata.version('deckwatch')}"), flush=True)
    if sys.stdin.readline():
        print("report", json.dumps(asyncio.run(measure())), flush=True)
