"""A controller with a daemon or a timer for every pod, once each has run and is waiting."""

from .. import markdown, replayed
from ..manifest import Client
from ..rounds import Result, Sample

TARGET_BYTES = 100e6
SIZES = {10_000: 1}


def measure(client: Client, pods: int) -> Sample:
    with replayed.launch(client, "idle", pods) as run:
        burst = run.sync()
        process = run.meter.client.rss_bytes()
    figures = {"process": process, "growth": burst.rss_growth, "quiet": burst.deferred_cpu}
    return Sample(run.versions, figures)


def report(results: dict[str, Result]) -> str:
    header = ["Client", "Pods", "Whole process", "Growth", "Quiet CPU", "Target", ""]
    return markdown.table(header, map(_row, results.values()))


def _row(result: Result) -> list[str]:
    process, growth, quiet = (max(result.values(it)) for it in ("process", "growth", "quiet"))
    return [
        result.client.title,
        f"{result.pods:,}",
        *(f"{size / 1e6:,.0f} MB" for size in (process, growth)),
        f"{quiet * 1e3:,.0f} ms",
        f"{TARGET_BYTES / 1e6:,.0f} MB",
        "met" if process < TARGET_BYTES else "**MISSED**",
    ]
