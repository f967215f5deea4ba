"""The same watch on clusters of growing size, up to the largest that Kubernetes supports."""

from .. import figures, markdown, protocol, replayed
from ..figures import Targets
from ..manifest import Client
from ..rounds import Result, Results, Sample

SIZES = {1_000: 1, 10_000: 2, 150_000: 1}
# Enough to time, and it spares the peers minutes at the largest size.
MAX_EVENTS = 20_000
SUBJECT = "deckwatch"
GROWTH_TARGET = 1.2
COMPARISONS: list[tuple[str, str, Targets]] = [
    (SUBJECT, "client-go", figures.AGAINST_CLIENT_GO),
    (SUBJECT, "kube-rs", dict.fromkeys(figures.COSTS)),
]


def measure(client: Client, pods: int) -> Sample:
    events = min(pods, MAX_EVENTS)
    with replayed.launch(client, "scale", pods, events) as run:
        return Sample(run.versions, protocol.costs(run.sync(), pods, run.modify(), events))


def report(results: Results) -> str:
    parts = [
        figures.table(results.values(), figures.COSTS),
        f"Measured as in `watch`, but no more than {MAX_EVENTS:,} pods are modified.",
    ]
    return "\n\n".join(parts + figures.comparisons(results, COMPARISONS, figures.COSTS))


def summary(by_size: dict[int, Results]) -> str:
    """How the cost per object grows between the two largest sizes."""
    if len(by_size) < 2:
        return "Growth takes two sizes."
    small, large = sorted(by_size)[-2:]
    rows = []
    for name, after in by_size[large].items():
        if before := by_size[small].get(name):
            growths = [_each(after, it) / _each(before, it) for it in figures.COSTS]
            target = GROWTH_TARGET if name == SUBJECT else None
            outcome = [str(target or ""), figures.verdict(max(growths), target)]
            rows.append([after.client.title, *(f"{it:.2f}" for it in growths), *outcome])
    header = ["Client", *(column.heading for column in figures.COSTS.values()), "Target", ""]
    title = f"## scale: cost per object at {large:,} pods ÷ at {small:,}"
    return f"{title}\n\n{markdown.table(header, rows)}"


def _each(result: Result, figure: str) -> float:
    return (result.median(figure) or float("nan")) / (result.pods if figure == "sync" else 1)
