"""On the real server over TLS: the delay from a write until the handler has it."""

import contextlib
import functools
import statistics
import time
from collections.abc import Iterator

from .. import figures, protocol, real
from ..child import spawn
from ..figures import Column
from ..manifest import Client
from ..protocol import Due
from ..replay.script import crc
from ..rounds import Measure, Results, Sample

SIZES = {2_000: 2}
MAX_WRITES = 500
# Lets each event arrive alone, so that none waits behind another.
PAUSE_SECONDS = 0.003
SUBJECT = "deckwatch"

COLUMNS = {
    "median": Column("Median delay", 1e3, "{:,.2f} ms"),
    "p99": Column("99th percentile", 1e3, "{:,.2f} ms"),
} | figures.COSTS


@contextlib.contextmanager
def stage(pods: int) -> Iterator[Measure]:
    with real.cluster(pods) as cluster:
        yield functools.partial(_measure, cluster)


def report(results: Results) -> str:
    parts = [
        figures.table(results.values(), COLUMNS),
        f"All runs share one etcd and kube-apiserver. Up to {MAX_WRITES} pods are patched, one at "
        "a time. The delay runs from before the request is sent, so most of it is the server's. "
        "Events arrive singly, so CPU per event includes waking up, which a burst spreads.",
    ]
    pairs = [(SUBJECT, it, dict.fromkeys(COLUMNS)) for it in ("client-go", "client-go-protobuf")]
    return "\n\n".join(parts + figures.comparisons(results, pairs, COLUMNS))


def _measure(cluster: real.Cluster, client: Client, pods: int) -> Sample:
    chosen = cluster.pods[:: max(pods // MAX_WRITES, 1)][:MAX_WRITES]
    sent: dict[str, int] = {}

    def write() -> None:
        with cluster.writer() as writer:
            for pod in chosen:
                time.sleep(PAUSE_SECONDS)
                sent[pod.name] = time.time_ns()
                writer.annotate(pod, str(sent[pod.name]))

    listed, written = (
        Due.calls(what, len(some), sum(crc(pod.name, pod.listed.phase) for pod in some), pods)
        for what, some in (("the sync", cluster.pods), ("the writes", chosen))
    )
    env = protocol.environment(cluster.server.kubeconfig, "latency", pods, len(chosen))
    with spawn("the client", client.argv(), env | {"BENCH_URL": cluster.url}) as child:
        meter = protocol.Meter(child)
        sync = meter.burst(lambda: child.send("start"), listed)
        changes = meter.burst(write, written)
    delays = sorted((changes.times[name] - at) / 1e9 for name, at in sent.items())
    found = {"median": statistics.median(delays), "p99": delays[(len(delays) * 99 - 1) // 100]}
    return Sample(meter.versions, found | protocol.costs(sync, pods, changes, len(chosen)))
