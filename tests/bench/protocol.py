"""The driver's side of the line protocol that a client in any language speaks.

A client finds the server in `KUBECONFIG` or `BENCH_URL`, the scenario's name in `BENCH_SCENARIO`,
and the number of handler calls in one burst in `BENCH_BURST`. A line is a word, then maybe JSON.

    client  ready "kopf 1.45.2"    its code is loaded, and nothing is connected; gives its versions
    driver  start                  connect, list and watch
    client  done                   each time that its handler has run another BENCH_BURST times
    driver  report
    client  report {"calls": 2, "checksum": 7, "cached": 2, "stall": 0.012}

`calls` and `checksum` cover the time since the last report. The checksum is the sum of the CRC-32
of "NAME PHASE" over those calls, without wrapping. `cached` counts the objects that the client
holds. `stall` is the longest turn of its event loop in seconds, or null if the handler runs on no
loop. A client writes nothing else to stdout, and exits when stdin closes.

A client with `warm_ups` is started several times, each time after the kubeconfig was rewritten for
a new server. It keeps its earlier caches, so that no later one fills memory that they freed, and
counts only the latest. If its whole heap is resident from the start, it also reports `heap`: the
bytes in use there after a collection.
"""

import contextlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .child import Child, RunError, spawn
from .manifest import Client

QUIET_SECONDS = 3
REPLY_SECONDS = 120


@dataclass(frozen=True)
class Burst:
    """What one burst cost, in seconds and bytes."""

    cpu: float
    """From the signal until the handler's last call."""
    deferred_cpu: float
    """In the quiet seconds after that."""
    rss_growth: int
    """From `ready` to the end of the quiet seconds."""
    stall: float | None
    """Over the burst and the quiet seconds."""


class Run:
    """A client and a fresh server. Call `sync`, then `modify`, once each."""

    def __init__(
        self,
        client: Child,
        server: Child,
        pods: int,
        checksums: dict[str, int],
        before: "Run | None",
    ) -> None:
        self._client = client
        self._server = server
        self._pods = pods
        self._checksums = checksums
        self.versions: str = before.versions if before else client.expect("ready", REPLY_SECONDS)
        self._heap: int = before._heap if before else 0
        self._memory_when_ready = client.rss_bytes() + self._heap

    def sync(self) -> Burst:
        """Lets the client connect, and checks that its handler saw every pod once."""
        return self._burst("listed", lambda: self._client.send("start"))

    def modify(self) -> Burst:
        """Modifies every pod, and checks that the handler saw every change once."""
        return self._burst("modified", lambda: self._server.send("modify"))

    def _burst(self, state: str, signal: Callable[[], None]) -> Burst:
        client, pods = self._client, self._pods
        began = client.cpu_seconds()
        signal()
        client.expect("done", REPLY_SECONDS + pods * 0.02)
        ended = client.cpu_seconds()
        time.sleep(QUIET_SECONDS)
        settled, rss = client.cpu_seconds(), client.rss_bytes()

        client.send("report")
        report = client.expect("report", REPLY_SECONDS)
        for key, due in {"calls": pods, "cached": pods, "checksum": self._checksums[state]}.items():
            if report.get(key) != due:
                raise RunError(
                    f"after the pods were {state}, {key} was {report.get(key)}, not {due}"
                )
        self._heap = report.get("heap", 0)
        growth = rss + self._heap - self._memory_when_ready
        return Burst(ended - began, settled - ended, growth, report["stall"])


@contextlib.contextmanager
def launch(client: Client, scenario: str, pods: int) -> Iterator[Run]:
    replay = [sys.executable, "-m", f"{__package__}.replay", str(pods)]
    with contextlib.ExitStack() as stack:
        kubeconfig = Path(stack.enter_context(tempfile.TemporaryDirectory()), "kubeconfig")
        child, run = None, None
        for _ in range(client.warm_ups + 1):
            if run:
                run.sync()
                run.modify()
            server = stack.enter_context(spawn("the replay server", replay))
            serving = server.expect("serving", REPLY_SECONDS + pods * 0.002)
            kubeconfig.write_text(_kubeconfig(serving["url"]))
            env = _environment() | {
                "KUBECONFIG": str(kubeconfig),
                "BENCH_URL": serving["url"],
                "BENCH_SCENARIO": scenario,
                "BENCH_BURST": str(pods),
            }
            child = child or stack.enter_context(spawn("the client", client.argv(), env))
            run = Run(child, server, pods, serving["checksums"], run)
        assert run
        yield run


def _environment() -> dict[str, str]:
    """Ours, without what could lead a client to a proxy or to a real cluster."""
    return {
        key: value
        for key, value in os.environ.items()
        if not key.lower().endswith("_proxy") and not key.startswith("KUBERNETES_")
    }


def _kubeconfig(url: str) -> str:
    return json.dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "replay",
            "contexts": [{"name": "replay", "context": {"cluster": "replay", "user": "replay"}}],
            "clusters": [{"name": "replay", "cluster": {"server": url}}],
            "users": [{"name": "replay", "user": {}}],
        }
    )
