"""The watch expires with 410 Gone, and the client lists again to find that nothing has changed."""

import time

from .. import figures, protocol, replayed
from ..child import Child, RunError
from ..figures import Column
from ..manifest import Client
from ..rounds import Results, Sample

SIZES = {10_000: 1}
SUBJECT = "deckwatch"
PEAK_TARGET = 1.3
# Changes sent afterwards, to prove that the client still follows.
EVENTS = 100
IDLE_SECONDS = 0.5
IDLE_CPU = 0.005

COLUMNS = {
    "cpu": Column("CPU to relist", 1, "{:,.2f} s"),
    "resting": Column("Resting RSS", 1e-6, "{:,.0f} MB"),
    "peak": Column("Peak RSS", 1e-6, "{:,.0f} MB"),
    "swell": Column("Peak ÷ resting", 1, "{:.2f}"),
    "cache_swell": Column("Peak ÷ resting, growth only", 1, "{:.2f}"),
}


def measure(client: Client, pods: int) -> Sample:
    with replayed.launch(client, "relist", pods, min(pods, EVENTS)) as run:
        child = run.meter.client
        empty = child.rss_bytes()
        run.sync()
        resting, began = child.rss_bytes(), child.cpu_seconds()
        child.reset_peak_rss()
        run.server.send("expire")
        run.server.expect("relisted", protocol.REPLY_SECONDS + pods * 0.002)
        cpu, peak = _cpu_once_idle(child) - began, child.peak_rss_bytes()
        run.meter.check(protocol.Due.calls("the relist", 0, 0, pods))
        run.modify(quiet=0)
    swells = {"swell": peak / resting, "cache_swell": (peak - empty) / (resting - empty)}
    return Sample(run.versions, {"cpu": cpu, "resting": resting, "peak": peak} | swells)


def report(results: Results) -> str:
    parts = [
        figures.table(results.values(), COLUMNS),
        "CPU runs from the 410 until the client watches again and is idle. RSS is that of the "
        "whole process; growth leaves out what it had before connecting. The peers' handlers "
        "skip the objects that a relist repeats.",
    ]
    if SUBJECT in results:
        outcome = figures.verdict(results[SUBJECT].median("swell"), PEAK_TARGET)
        parts.append(f"deckwatch's peak ÷ resting, target {PEAK_TARGET}: {outcome}.")
    compared = dict.fromkeys(["cpu", "peak", "swell"])
    pairs = [(SUBJECT, peer, compared) for peer in ("client-go", "kube-rs")]
    return "\n\n".join(parts + figures.comparisons(results, pairs, COLUMNS))


def _cpu_once_idle(child: Child) -> float:
    """No handler call marks the end of a relist that changes nothing."""
    before = child.cpu_seconds()
    for _ in range(int(protocol.REPLY_SECONDS / IDLE_SECONDS)):
        time.sleep(IDLE_SECONDS)
        now = child.cpu_seconds()
        if now - before < IDLE_CPU:
            return now
        before = now
    raise RunError("the client was still busy long after the relist")
