"""One watch on all pods: sync, then one MODIFIED event per pod."""

from .. import markdown, protocol
from ..manifest import Client
from ..rounds import Result, Sample

SUBJECT = "deckwatch"
BASELINE = "aiohttp"

# Figure: its heading, and the factor and format that turn seconds or bytes into its unit.
COLUMNS = {
    "sync": ("CPU to sync", 1, "{:,.2f} s"),
    "rss": ("RSS per pod", 1e-3, "{:,.1f} KB"),
    "event": ("CPU per event", 1e6, "{:,.1f} µs"),
    "stall": ("Worst loop stall", 1e3, "{:,.1f} ms"),
    "after_sync": ("Quiet CPU after sync", 1e3, "{:,.0f} ms"),
    "after_events": ("Quiet CPU after events", 1e3, "{:,.0f} ms"),
}
TARGETS = {"sync": 0.25, "rss": 0.1, "event": 0.5, "stall": 0.1}
# Each client, what it is compared with, and the ratios to reach.
COMPARISONS = [
    (SUBJECT, BASELINE, TARGETS),
    ("handles", SUBJECT, {"rss": 1.3, "event": 1.5}),
    ("node", "node-informer", {"sync": 0.33, "rss": 0.2, "event": 0.5, "stall": 0.02}),
    ("node", "node-by-hand", dict.fromkeys(TARGETS, 1.0)),
    ("kotlin", "fabric8", {"rss": 0.25, "event": 0.5}),
    ("csharp", "csharp-by-hand", {"rss": 1.0, "event": 1.0}),
]


def measure(client: Client, pods: int) -> Sample:
    with protocol.launch(client, "watch", pods) as run:
        sync, events = run.sync(), run.modify()
    figures = {
        "sync": sync.cpu,
        "rss": sync.rss_growth / pods,
        "event": events.cpu / pods,
        "after_sync": sync.deferred_cpu,
        "after_events": events.deferred_cpu,
        "sync_and_quiet": sync.cpu + sync.deferred_cpu,
        "event_and_quiet": (events.cpu + events.deferred_cpu) / pods,
    }
    if sync.stall is not None and events.stall is not None:
        figures["stall"] = max(sync.stall, events.stall)
    return Sample(run.versions, figures)


def report(results: dict[str, Result]) -> str:
    order = sorted(results, key=lambda name: (name != SUBJECT, name != BASELINE))
    header = ["Client", "Version", "Pods", *(heading for heading, _, _ in COLUMNS.values())]
    parts = [
        markdown.table(header, (_row(results[name]) for name in order)),
        f"CPU covers all threads. Quiet CPU is spent in the {protocol.QUIET_SECONDS} s after a "
        "burst. RSS is the growth from before connecting to the end of the quiet after sync.",
    ]
    parts += [
        f"{result.client.title} ran on only {result.pods:,} pods: its totals are for that many."
        for result in results.values()
        if result.pods == result.client.max_pods
    ]
    parts += [
        _ratios(results[subject], results[baseline], targets)
        for subject, baseline, targets in COMPARISONS
        if subject in results and baseline in results
    ]
    return "\n\n".join(parts)


def _row(result: Result) -> list[str]:
    cells = [result.client.title, result.samples[0].versions, f"{result.pods:,}"]
    for figure, (_, factor, form) in COLUMNS.items():
        median = result.median(figure)
        cells.append("threads" if median is None else form.format(median * factor))
    return cells


def _ratios(subject: Result, baseline: Result, targets: dict[str, float]) -> str:
    def ratio(figure: str) -> float | None:
        ours, theirs = subject.median(figure), baseline.median(figure)
        return ours / theirs if ours is not None and theirs else None

    rows, missed = [], []
    for figure, target in targets.items():
        heading = COLUMNS[figure][0]
        burst, whole = ratio(figure), ratio(f"{figure}_and_quiet")
        if burst is None or burst > target:
            verdict = "**MISSED**"
            missed.append(heading)
        elif whole is not None and whole > target:
            verdict = "met, but not with quiet CPU"
        else:
            verdict = "met"
        pairs = zip(subject.values(figure), baseline.values(figure), strict=True)
        each = [ours / theirs for ours, theirs in pairs if theirs]
        spread = f"{min(each):.3f} to {max(each):.3f}" if each else ""
        rows.append([heading, _shown(burst), spread, _shown(whole), str(target), verdict])

    against = f"{subject.client.title} ÷ {baseline.client.title}"
    table = markdown.table([against, "Ratio", "By run", "With quiet CPU", "Target", ""], rows)
    summary = f"**Targets missed: {', '.join(missed)}.**" if missed else "All targets are met."
    return f"{table}\n\n{summary}"


def _shown(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.3f}"
