"""Tables of figures, and of their ratios between two clients."""

import statistics
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from . import markdown
from .rounds import Result, Results


@dataclass(frozen=True)
class Column:
    """How to show a figure, which is in seconds or bytes. Less is always better."""

    heading: str
    factor: float
    form: str

    def show(self, value: float | None) -> str:
        return "n/a" if value is None else self.form.format(value * self.factor)


Columns = Mapping[str, Column]
Targets = Mapping[str, float | None]
"""The figures to compare, each with the ratio to reach, if there is one."""

COSTS = {
    "sync": Column("CPU to sync", 1, "{:,.2f} s"),
    "rss": Column("RSS per pod", 1e-3, "{:,.1f} KB"),
    "event": Column("CPU per event", 1e6, "{:,.1f} µs"),
}
AGAINST_CLIENT_GO = {"sync": 0.25, "rss": 0.15, "event": 0.25}


def table(results: Iterable[Result], columns: Columns) -> str:
    header = ["Client", "Version", "Pods", "Runs", *(it.heading for it in columns.values())]
    rows = (
        [
            result.client.title,
            result.samples[0].versions,
            f"{result.pods:,}",
            str(len(result.samples)),
            *(column.show(result.median(figure)) for figure, column in columns.items()),
        ]
        for result in results
    )
    return markdown.table(header, rows)


def verdict(value: float | None, target: float | None) -> str:
    if target is None:
        return ""
    return "met" if value is not None and value <= target else "**MISSED**"


def comparisons(
    results: Results, pairs: Iterable[tuple[str, str, Targets]], columns: Columns
) -> list[str]:
    """A table for each subject, peer and targets, if both clients ran."""
    return [
        _comparison(results[subject], results[peer], targets, columns)
        for subject, peer, targets in pairs
        if subject in results and peer in results
    ]


def _comparison(subject: Result, peer: Result, targets: Targets, columns: Columns) -> str:
    def by_run(figure: str) -> list[float]:
        """Each of the subject's runs over the peer's in that round, or over the peer's median."""
        own, others = subject.values(figure), peer.values(figure)
        if len(own) != len(others):
            others = [peer.median(figure) or 0] * len(own)
        return [ours / theirs for ours, theirs in zip(own, others, strict=True) if theirs]

    def ratio(figure: str) -> float | None:
        return statistics.median(each) if (each := by_run(figure)) else None

    rows, lost = [], []
    for figure, target in targets.items():
        heading = columns[figure].heading
        burst, whole = ratio(figure), ratio(f"{figure}_and_quiet")
        outcome = verdict(burst, target)
        if outcome == "met" and whole is not None and verdict(whole, target) != "met":
            outcome = "met, but not with quiet CPU"
        if burst is not None and burst > 1:
            lost.append(heading)
        each = by_run(figure)
        spread = f"{min(each):.3f} to {max(each):.3f}" if len(each) > 1 else ""
        rows.append([heading, _shown(burst), spread, _shown(whole), str(target or ""), outcome])

    against = f"{subject.client.title} ÷ {peer.client.title}"
    header = [against, "Ratio", "By run", "With quiet CPU", "Target", ""]
    quiet = header.index("With quiet CPU")
    if not any(row[quiet] for row in rows):
        for row in (header, *rows):
            del row[quiet]
    text = markdown.table(header, rows)
    return f"{text}\n\n**{peer.client.title} wins on: {'; '.join(lost)}.**" if lost else text


def _shown(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.3f}"
