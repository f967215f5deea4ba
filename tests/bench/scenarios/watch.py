"""One watch on all pods: sync, then one MODIFIED event per pod."""

from .. import figures, protocol, replayed
from ..figures import Column, Targets
from ..manifest import Client
from ..rounds import Results, Sample

SIZES = {10_000: 3}
SUBJECT = "deckwatch"

COLUMNS = figures.COSTS | {
    "stall": Column("Worst loop stall", 1e3, "{:,.1f} ms"),
    "after_sync": Column("Quiet CPU after sync", 1e3, "{:,.0f} ms"),
    "after_events": Column("Quiet CPU after events", 1e3, "{:,.0f} ms"),
}
TARGETS = {"sync": 0.25, "rss": 0.1, "event": 0.5, "stall": 0.1}
# Each client, what it is compared with, and the ratios to reach.
COMPARISONS: list[tuple[str, str, Targets]] = [
    (SUBJECT, "client-go", figures.AGAINST_CLIENT_GO),
    (SUBJECT, "kube-rs", dict.fromkeys(figures.COSTS)),
    (SUBJECT, "floor", dict.fromkeys(["sync", "event"])),
    (SUBJECT, "aiohttp", TARGETS),
    ("handles", SUBJECT, {"rss": 1.3, "event": 1.5}),
    ("node", "node-informer", {"sync": 0.33, "rss": 0.2, "event": 0.5, "stall": 0.02}),
    ("node", "node-by-hand", dict.fromkeys(TARGETS, 1.0)),
    ("kotlin", "fabric8", {"rss": 0.25, "event": 0.5}),
    ("csharp", "csharp-by-hand", {"rss": 1.0, "event": 1.0}),
]


def measure(client: Client, pods: int) -> Sample:
    with replayed.launch(client, "watch", pods) as run:
        return Sample(run.versions, protocol.costs(run.sync(), pods, run.modify(), pods))


def report(results: Results) -> str:
    order = sorted(results, key=lambda name: name != SUBJECT)
    parts = [
        figures.table((results[name] for name in order), COLUMNS),
        f"CPU covers all threads. Quiet CPU is spent in the {protocol.QUIET_SECONDS} s after a "
        "burst. RSS is the growth from before connecting, or from the sync of the last warm-up, "
        "to the end of the quiet after sync. A client with no event loop has no stall.",
    ]
    parts += [
        f"{result.client.title} ran on only {result.pods:,} pods: its totals are for that many."
        for result in results.values()
        if result.pods == result.client.max_pods
    ]
    return "\n\n".join(parts + figures.comparisons(results, COMPARISONS, COLUMNS))
