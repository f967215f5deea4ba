"""Replicas that share the pods, beside one that holds them all: the memory of each.

A replica speaks the protocol without `done`. It finds the number of shards in `BENCH_SHARDS`,
writes "NAMESPACE/NAME PHASE" to the file `BENCH_LOG` in each reconcile, and reports its `shards`
and how many pods it has `cached`.
"""

import contextlib
import tempfile
import time
from pathlib import Path

from .. import figures, markdown, protocol, replayed
from ..child import Child, RunError, spawn
from ..manifest import Client
from ..replay.script import crc
from ..rounds import Results, Sample

# Two sizes, since RSS includes what a replica pays whatever it holds.
SIZES = {50_000: 1, 150_000: 1}
SHARDS = 16
ONE, MANY = "one-replica", "four-replicas"
TARGET = 0.35
POLL_SECONDS = 0.5


def measure(client: Client, pods: int) -> Sample:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(replayed.replay(folder / "kubeconfig", pods, 0))
        env = protocol.environment(folder / "kubeconfig", "shards", pods, 0)
        env["BENCH_SHARDS"] = str(SHARDS)
        logs = [folder / f"replica-{number}" for number in range(client.replicas)]
        replicas = [
            stack.enter_context(spawn(log.name, client.argv(), env | {"BENCH_LOG": str(log)}))
            for log in logs
        ]
        versions = [replica.expect("ready", protocol.REPLY_SECONDS) for replica in replicas]
        empty = [replica.rss_bytes() for replica in replicas]
        for replica in replicas:
            replica.send("start")
        cached = _await_balance(replicas, logs, pods)
        time.sleep(protocol.QUIET_SECONDS)

        calls = _calls(logs)
        checksum = sum(crc(*call.partition("/")[2].split()) for call in set(calls))
        if checksum != server.checksums["listed"]:
            raise RunError("the replicas did not reconcile the pods that were served")
        found: dict[str, float] = {"calls": len(calls)}
        for number, replica in enumerate(replicas):
            found[f"cached {number}"] = cached[number]
            found[f"rss {number}"] = replica.rss_bytes() - empty[number]
            found[f"peak {number}"] = replica.peak_rss_bytes() - empty[number]
    return Sample(versions[0], found)


def report(results: Results) -> str:
    whole = results[ONE].median("rss 0") if ONE in results else None
    rows = []
    for name, result in sorted(results.items(), key=lambda item: item[0] != ONE):
        target = TARGET if name == MANY and whole else None
        for number in range(result.client.replicas):
            cached, rss, peak = (
                result.median(f"{figure} {number}") or 0 for figure in ("cached", "rss", "peak")
            )
            ratio = rss / whole if whole else None
            rows.append(
                [
                    f"{number + 1} of {result.client.replicas}",
                    f"{cached:,.0f}",
                    *(f"{size / 1e6:,.1f} MB" for size in (rss, peak)),
                    f"{ratio:.3f}" if ratio else "",
                    str(target or ""),
                    figures.verdict(ratio, target),
                ]
            )
    header = ["Replica", "Pods held", "RSS growth", "At its peak", "÷ one replica", "Target", ""]
    parts = [
        markdown.table(header, rows),
        f'Replicas start together, with `shards={SHARDS}` and `shard_by="uid"`. RSS growth runs '
        "from before connecting until the shards are spread evenly and every pod is reconciled.",
    ]
    parts += [
        f"With {it.client.title}, all {it.pods:,} pods were reconciled, in "
        f"{it.median('calls'):,.0f} calls."
        for it in results.values()
    ]
    return "\n\n".join(parts)


def _await_balance(replicas: list[Child], logs: list[Path], pods: int) -> list[int]:
    """Waits until each shard has one holder and each pod a reconcile. Returns the caches' sizes."""
    deadline = time.monotonic() + protocol.REPLY_SECONDS
    while True:
        time.sleep(POLL_SECONDS)
        for replica in replicas:
            replica.send("report")
        reports = [replica.expect("report", protocol.REPLY_SECONDS) for replica in replicas]
        held, cached = ([report[key] for report in reports] for key in ("shards", "cached"))
        reconciled = len(set(_calls(logs)))
        if (
            sorted(shard for shards in held for shard in shards) == list(range(SHARDS))
            and max(map(len, held)) - min(map(len, held)) <= 1
            and sum(cached) == reconciled == pods
        ):
            return cached
        if time.monotonic() > deadline:
            raise RunError(f"unsettled: shards {held}, caches {cached}, {reconciled} reconciled")


def _calls(logs: list[Path]) -> list[str]:
    """Leaves out a line that is still being written."""
    return [line for log in logs for line in log.read_text().split("\n")[:-1]]
