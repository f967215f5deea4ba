"""The driver's side of the line protocol that a client in any language speaks.

A client finds the server in `KUBECONFIG` or `BENCH_URL`, the scenario's name in `BENCH_SCENARIO`,
and the number of handler calls in the sync in `BENCH_BURST`. Each later burst has `BENCH_EVENTS`,
which differs only in `scale`, `relist`, `churn` and `cluster`. A line is a word, then maybe JSON.

    client  ready "kopf 1.45.2"    its code is loaded, and nothing is connected; gives its versions
    driver  start                  connect, list and watch
    client  done                   each time that its handler has had all the calls of a burst
    driver  report
    client  report {"calls": 2, "checksum": 7, "cached": 2, "stall": 0.012}

`calls` and `checksum` cover the time since the last report. The checksum is the sum of the CRC-32
of "NAME PHASE" over those calls, without wrapping. `cached` counts the objects that the client
holds. `stall` is the longest turn of its event loop in seconds, or null if the handler runs on no
loop. A client writes nothing else to stdout, and exits when stdin closes.

In `cluster` a client indexes pods by node, and measures no stall. In place of PHASE it has the
number of letters in the containers' images, the conditions' statuses, and the labels' keys and
values. There are more lines:

    driver  expect 1000 timed      the next burst has this many calls; `timed` is optional
    client  expecting
    driver  list 3                 this many times, list the cache and call the handler on each pod

After a timed burst it also reports `times`: the wall clock in nanoseconds at the last call for each
pod, by name.

A `raw` client finds the bytes of the two bursts in `BENCH_BYTES`, and reports only `bytes`. In
`cluster` it counts lines, and reports them as `calls`.

A client with `warm_ups` is started several times, each time after the kubeconfig was rewritten for
a new server. It keeps its earlier caches, so that no later one fills memory that they freed, and
counts only the latest. If its whole heap is resident from the start, it also reports `heap`: the
bytes in use there after a collection.
"""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .child import Child, RunError

QUIET_SECONDS = 1
REPLY_SECONDS = 120


@dataclass(frozen=True)
class Burst:
    """What one burst cost, in seconds and bytes."""

    cpu: float
    """From the signal until the handler's last call."""
    deferred_cpu: float
    """In the quiet seconds after that."""
    rss_growth: int
    """To the end of the quiet seconds, from `ready` or from the sync of the last warm-up."""
    stall: float | None
    """Over the burst and the quiet seconds."""
    times: dict[str, int]
    """When each pod was last handled, if the client says."""

    @property
    def whole_cpu(self) -> float:
        return self.cpu + self.deferred_cpu


@dataclass(frozen=True)
class Due:
    """What a client must report after a burst."""

    what: str
    report: dict[str, int]

    @classmethod
    def calls(cls, what: str, calls: int, checksum: int, cached: int) -> "Due":
        return cls(what, {"calls": calls, "checksum": checksum, "cached": cached})


class Meter:
    """Measures the bursts of one client on one server."""

    def __init__(self, client: Child, before: "Meter | None" = None) -> None:
        self.client = client
        self.versions: str = before.versions if before else client.expect("ready", REPLY_SECONDS)
        # Counting from the end of the round before would hide what its changes had freed.
        self._baseline: int = before._memories[0] if before else client.rss_bytes()
        self._memories: list[int] = []

    def burst(self, signal: Callable[[], None], due: Due, quiet: float = QUIET_SECONDS) -> Burst:
        client = self.client
        began = client.cpu_seconds()
        signal()
        client.expect("done", REPLY_SECONDS + due.report.get("calls", 0) * 0.005)
        ended = client.cpu_seconds()
        time.sleep(quiet)
        settled, rss = client.cpu_seconds(), client.rss_bytes()
        report = self.check(due)
        self._memories.append(rss + report.get("heap", 0))
        growth = self._memories[-1] - self._baseline
        stall, times = report.get("stall"), report.get("times") or {}
        return Burst(ended - began, settled - ended, growth, stall, times)

    def announce(self, calls: int, timed: bool = False) -> None:
        """Tells the client the size of the next burst."""
        self.client.send(f"expect {calls} timed" if timed else f"expect {calls}")
        self.client.expect("expecting", REPLY_SECONDS)

    def collected_bytes(self) -> int:
        """The memory of a client with `warm_ups`, which collects its garbage for each report."""
        heap: int = self.check(Due("a collection", {"calls": 0})).get("heap", 0)
        return self.client.rss_bytes() + heap

    def check(self, due: Due) -> Any:
        """Returns the client's report, if it is as due."""
        self.client.send("report")
        report = self.client.expect("report", REPLY_SECONDS)
        for key, value in due.report.items():
            if report.get(key) != value:
                raise RunError(f"after {due.what}, {key} was {report.get(key)}, not {value}")
        return report


def costs(sync: Burst, pods: int, changes: Burst, events: int) -> dict[str, float]:
    """The figures of a sync and the burst after it."""
    figures = {
        "sync": sync.cpu,
        "rss": sync.rss_growth / pods,
        "event": changes.cpu / events,
        "after_sync": sync.deferred_cpu,
        "after_events": changes.deferred_cpu,
        "sync_and_quiet": sync.whole_cpu,
        "event_and_quiet": changes.whole_cpu / events,
    }
    if sync.stall is not None and changes.stall is not None:
        figures["stall"] = max(sync.stall, changes.stall)
    return figures


def environment(kubeconfig: Path, scenario: str, pods: int, events: int) -> dict[str, str]:
    """A client's. It lacks what could lead to a proxy or to a real cluster."""
    inherited = {
        key: value
        for key, value in os.environ.items()
        if not key.lower().endswith("_proxy") and not key.startswith("KUBERNETES_")
    }
    return inherited | {
        "KUBECONFIG": str(kubeconfig),
        "BENCH_SCENARIO": scenario,
        "BENCH_BURST": str(pods),
        "BENCH_EVENTS": str(events),
    }
