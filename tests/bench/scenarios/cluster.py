"""The headline: varied pods on the real server, and a handler that reads what operators read."""

import contextlib
import functools
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from .. import figures, protocol, real
from ..child import cpu_seconds, spawn
from ..figures import Column, Targets
from ..manifest import Client
from ..protocol import QUIET_SECONDS, Burst, Due, Meter
from ..replay.script import crc
from ..rounds import Measure, Results, Sample
from ..templates import Template

SIZES = {5_000: 5}
WRITES = 1_000
# Several, so that a collector's cycle is shared out rather than hit or missed.
LISTS = 3
# With the server's own time for a write, this lets each event arrive alone.
PAUSE_SECONDS = 0.001
WARM_UP_PODS, WARM_UP_WATCHES, WARM_UP_WRITES, WARM_UP_LISTS = 1_000, 5, 400, 15

ROWS = {
    "rss": Column("Memory per pod", 1e-3, "{:,.1f} KB"),
    "sync": Column("CPU to sync", 1e6, "{:,.0f} µs"),
    "event": Column("CPU per event", 1e6, "{:,.0f} µs"),
    "list": Column("CPU to list and read", 1e6, "{:,.1f} µs"),
}
"""What a client itself pays, for each pod or event."""
COLUMNS = ROWS | {
    "server": Column("Server's CPU for the sync", 1e6, "{:,.0f} µs"),
    "median": Column("Median delay", 1e3, "{:,.2f} ms"),
    "p99": Column("99th percentile", 1e3, "{:,.2f} ms"),
}
TARGETS = {"rss": 0.15, "sync": 0.5, "event": 0.75, "list": 1.0, "server": None}
AHEAD = dict.fromkeys(ROWS, 1.0)
# Each client, what it is compared with, and the ratios to reach.
COMPARISONS: list[tuple[str, str, Targets]] = [
    ("deckwatch", "client-go-protobuf", TARGETS),
    ("deckwatch", "floor", dict.fromkeys(["sync", "event"])),
    ("deckwatch", "client-go", dict.fromkeys(TARGETS)),
    ("deckwatch", "kubernetes", dict.fromkeys(ROWS)),
    ("node", "node-informer", AHEAD),
    ("kotlin", "fabric8", AHEAD),
    ("csharp", "csharp-by-hand", AHEAD),
]


@contextlib.contextmanager
def stage(pods: int, templates: list[Template]) -> Iterator[Measure]:
    with contextlib.ExitStack() as stack:
        cluster = stack.enter_context(real.cluster(pods, templates))

        @functools.cache
        def spare() -> real.Cluster:
            return stack.enter_context(real.cluster(min(pods, WARM_UP_PODS), templates))

        yield lambda client, _: measure_on(cluster, spare, client)


def report(results: Results) -> str:
    parts = [figures.table(results.values(), COLUMNS)]
    if sizes := [size for result in results.values() for size in result.values("bytes")]:
        parts.append(
            f"All runs share one etcd and kube-apiserver, whose pods average {sizes[0] / 1e3:.1f} "
            f"KB of JSON. Up to {WRITES:,} are patched, one at a time, and the cache is listed "
            f"{LISTS} times. CPU is for each pod or event, and includes the quiet {QUIET_SECONDS} "
            "s after the work. The delay runs from before a patch is sent until the handler has "
            "it, so most of it is the server's. The JVM and .NET warm up on another server, and "
            "their memory is what a second cache adds, so it leaves out fixed costs."
        )
    return "\n\n".join(parts + figures.comparisons(results, COMPARISONS, COLUMNS))


def measure_on(cluster: real.Cluster, spare: Callable[[], real.Cluster], client: Client) -> Sample:
    """One run. `spare` gives a second server, for a client that must warm up."""
    pods, written = cluster.pods, cluster.pods[:WRITES]
    first = spare() if client.warm_ups else cluster
    with tempfile.TemporaryDirectory() as folder:
        kubeconfig = Path(shutil.copy(first.server.kubeconfig, folder))
        env = protocol.environment(kubeconfig, "cluster", len(first.pods), len(written))
        with spawn("the client", client.argv(), env | {"BENCH_URL": cluster.url}) as child:
            meter = Meter(child)
            if client.warm_ups:
                _Run(client, meter, first).warm_up()
                shutil.copy(cluster.server.kubeconfig, kubeconfig)
                meter.announce(len(pods))
            run = _Run(client, meter, cluster)
            server_began = cpu_seconds(cluster.server.pid)
            sync = run.sync()
            found = {
                "server": (cpu_seconds(cluster.server.pid) - server_began) / len(pods),
                "rss": sync.rss_growth / len(pods),
                "sync": sync.whole_cpu / len(pods),
                "bytes": statistics.mean(pod.size for pod in pods),
            }
            changes = run.write(written)
            found["event"] = changes.whole_cpu / len(written)
            if client.warm_ups:
                found["rss"] = run.another_cache() / len(pods)
            if not client.raw:
                found["list"] = run.read(LISTS).whole_cpu / (LISTS * len(pods))
                found |= _delays(run.sent, changes.times)
    return Sample(meter.versions, found)


def _delays(sent: dict[str, int], handled: dict[str, int]) -> dict[str, float]:
    delays = sorted((handled[name] - at) / 1e9 for name, at in sent.items())
    return {"median": statistics.median(delays), "p99": delays[(len(delays) * 99 - 1) // 100]}


class _Run:
    """The bursts of one client on one server."""

    def __init__(self, client: Client, meter: Meter, cluster: real.Cluster) -> None:
        self._client = client
        self._meter = meter
        self._cluster = cluster
        self.sent: dict[str, int] = {}

    def warm_up(self) -> None:
        """Several watches share the writes, which are slow. They stay open, on a quiet server."""
        for _ in range(WARM_UP_WATCHES):
            self._meter.announce(len(self._cluster.pods))
            self.sync(quiet=0)
        self.write(self._cluster.pods[:WARM_UP_WRITES], WARM_UP_WATCHES, quiet=0)
        self.read(WARM_UP_LISTS)

    def sync(self, quiet: float = QUIET_SECONDS) -> Burst:
        due = self._due("the sync", self._cluster.pods)
        return self._meter.burst(lambda: self._meter.client.send("start"), due, quiet)

    def another_cache(self) -> int:
        """The bytes that a second cache adds. The first filled what the warm-up had freed."""
        before = self._meter.collected_bytes()
        self._meter.announce(len(self._cluster.pods))
        self.sync()
        return self._meter.collected_bytes() - before

    def write(
        self, pods: list[real.Stored], watches: int = 1, quiet: float = QUIET_SECONDS
    ) -> Burst:
        def patch() -> None:
            with self._cluster.writer() as writer:
                for pod in pods:
                    time.sleep(PAUSE_SECONDS)
                    self.sent[pod.name] = time.time_ns()
                    writer.annotate(pod, str(self.sent[pod.name]))

        self._meter.announce(len(pods) * watches, timed=True)
        return self._meter.burst(patch, self._due("the writes", pods * watches), quiet)

    def read(self, times: int) -> Burst:
        pods = self._cluster.pods * times
        self._meter.announce(len(pods))
        due = self._due("the lists", pods)
        return self._meter.burst(lambda: self._meter.client.send(f"list {times}"), due)

    def _due(self, what: str, pods: list[real.Stored]) -> Due:
        if self._client.raw:
            return Due(what, {"calls": len(pods)})
        checksum = sum(crc(pod.name, str(pod.letters)) for pod in pods)
        return Due.calls(what, len(pods), checksum, len(self._cluster.pods))
