"""A server for tests, from nothing until it answers: the fake, and etcd with kube-apiserver.

A client says `ready` with its versions, is told `start`, and once it has stopped its server again,
says `report` with the seconds that the start took.
"""

from .. import markdown
from ..child import spawn
from ..manifest import Client
from ..rounds import Result, Sample

SIZES = {0: 3}
SIDES = ("fake", "real")
TARGET = 0.01
# Long enough to download the real server, and for it to give up on a start by itself.
PATIENCE = 600


def measure(client: Client, pods: int) -> Sample:
    with spawn(client.name, client.argv()) as child:
        versions = child.expect("ready", PATIENCE)
        child.send("start")
        return Sample(versions, {"seconds": child.expect("report", PATIENCE)})


def report(results: dict[str, Result]) -> str:
    header = ["Server", "Version", "Time to ready", "By run"]
    parts = [
        markdown.table(header, map(_row, results.values())),
        "Each run is a fresh process, timed after its imports and downloads, until the server has "
        "answered `/readyz` and a read of the default namespace. The real one is polled at 10 Hz.",
    ]
    ours, theirs = (name in results and results[name].median("seconds") for name in SIDES)
    if ours and theirs:
        ratio = ours / theirs
        row = [f"{ratio:.4f}", f"under {TARGET}", "met" if ratio < TARGET else "**MISSED**"]
        parts.append(markdown.table(["fake ÷ real", "Target", ""], [row]))
    return "\n\n".join(parts)


def _row(result: Result) -> list[str]:
    each = result.values("seconds")
    times = (result.median("seconds") or 0, min(each), max(each))
    median, least, most = (f"{seconds * 1e3:,.1f} ms" for seconds in times)
    return [result.client.title, result.samples[0].versions, median, f"{least} to {most}"]
