"""A reconciler that does nothing, from its start until it has been called once for every pod."""

from .. import markdown, protocol, replayed
from ..manifest import Client
from ..rounds import Result, Sample

SUBJECT = "controller"
BASELINE = "kopf-reconciler"
LIGHTEST = "kopf"
TARGET = 0.05
SIZES = {10_000: 3}

# What each client runs, and what it does beside calling the handler.
FORMS = {
    SUBJECT: ("controller", "default options; cache, queue and retries"),
    BASELINE: ("`on.create` + `on.resume`", "its reconciler; retries, and state stored by PATCH"),
    LIGHTEST: ("`on.event`", "its lightest form; no state and no retries"),
}


def measure(client: Client, pods: int) -> Sample:
    with replayed.launch(client, "reconcile", pods) as run:
        burst = run.sync()
    figures = {"cpu": burst.cpu / pods, "with_quiet": (burst.cpu + burst.deferred_cpu) / pods}
    return Sample(run.versions, figures)


def report(results: dict[str, Result]) -> str:
    header = ["Client", "Form", "Version", "Pods", "CPU per object", "With quiet CPU"]
    parts = [
        markdown.table(header, (_row(results[name]) for name in FORMS if name in results)),
        "Each handler only adds its pod's name and phase to a checksum. CPU covers all threads, "
        "from before connecting until the last handler call. Quiet CPU is spent in the "
        f"{protocol.QUIET_SECONDS} s after that, when kopf may still be storing its state.",
    ]
    peers = [results[name] for name in (BASELINE, LIGHTEST) if name in results]
    if SUBJECT in results and peers:
        header = ["deckwatch ÷", "Ratio", "By run", "With quiet CPU", "Target", ""]
        parts.append(markdown.table(header, (_ratios(results[SUBJECT], peer) for peer in peers)))
    return "\n\n".join(parts)


def _label(result: Result) -> str:
    return f"{result.client.title} {FORMS[result.client.name][0]}"


def _row(result: Result) -> list[str]:
    return [
        _label(result),
        FORMS[result.client.name][1],
        result.samples[0].versions,
        f"{result.pods:,}",
        *(f"{_median(result, figure) * 1e6:,.1f} µs" for figure in ("cpu", "with_quiet")),
    ]


def _ratios(subject: Result, peer: Result) -> list[str]:
    burst, whole = (_median(subject, it) / _median(peer, it) for it in ("cpu", "with_quiet"))
    each = [ours / _median(peer, "cpu") for ours in subject.values("cpu")]
    cells = [_label(peer), f"{burst:.3f}", f"{min(each):.3f} to {max(each):.3f}", f"{whole:.3f}"]
    if peer.client.name != BASELINE:
        return [*cells, "none", ""]
    if burst > TARGET:
        return [*cells, str(TARGET), "**MISSED**"]
    return [*cells, str(TARGET), "met" if whole <= TARGET else "met, but not with quiet CPU"]


def _median(result: Result, figure: str) -> float:
    median = result.median(figure)
    assert median is not None
    return median
