"""A long unbroken stream of changes, in which pods also go and come."""

from .. import figures, protocol, replayed
from ..figures import Column
from ..manifest import Client
from ..replay.script import EVENTS_PER_REPLACEMENT
from ..rounds import Results, Sample

SIZES = {10_000: 1}
EVENTS_PER_POD = 4
SUBJECT = "deckwatch"

COLUMNS = {
    "event": figures.COSTS["event"],
    "rss": Column("RSS per pod after sync", 1e-3, "{:,.1f} KB"),
    "rss_at_end": Column("RSS per pod at the end", 1e-3, "{:,.1f} KB"),
    "drift": Column("End ÷ after sync", 1, "{:.2f}"),
}


def measure(client: Client, pods: int) -> Sample:
    events = pods * EVENTS_PER_POD
    with replayed.launch(client, "churn", pods, events, churn=True) as run:
        sync, changes = run.sync(), run.modify()
    end = {"rss_at_end": changes.rss_growth / pods, "drift": changes.rss_growth / sync.rss_growth}
    return Sample(run.versions, protocol.costs(sync, pods, changes, events) | end)


def report(results: Results) -> str:
    parts = [
        figures.table(results.values(), COLUMNS),
        f"{EVENTS_PER_POD} events per pod go to random pods, as fast as the client reads. Of each "
        f"{EVENTS_PER_REPLACEMENT}, one deletes a pod and one adds its successor. RSS is the "
        "growth from before connecting. deckwatch's `buffer_bytes` is lifted, so that it merges no "
        "events and does the same work as its peers.",
    ]
    compared = dict.fromkeys(["event", "rss_at_end", "drift"])
    pairs = [(SUBJECT, peer, compared) for peer in ("client-go", "kube-rs")]
    return "\n\n".join(parts + figures.comparisons(results, pairs, COLUMNS))
