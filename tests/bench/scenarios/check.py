"""`check` on the database example, from Python.

The client says `ready` with its versions, is told `start`, and says `report` with its figures.
"""

from .. import figures, markdown
from ..child import spawn
from ..manifest import Client
from ..protocol import REPLY_SECONDS
from ..rounds import Results, Sample

SIZES = {0: 1}
LEAST_RUNS = 200
MOST_SECONDS = 30


def measure(client: Client, pods: int) -> Sample:
    with spawn(client.name, client.argv()) as child:
        versions = child.expect("ready", REPLY_SECONDS)
        child.send("start")
        return Sample(versions, child.expect("report", REPLY_SECONDS))


def report(results: Results) -> str:
    [result] = results.values()
    runs, seconds = (result.median(it) or 0 for it in ("runs", "seconds"))
    outcome = figures.verdict(seconds if runs >= LEAST_RUNS else None, MOST_SECONDS)
    target = f"{LEAST_RUNS} runs in {MOST_SECONDS} s"
    row = [f"{runs:.0f}", f"{seconds:.1f} s", target, outcome]
    return markdown.table(["Runs", "Time", "Target", ""], [row])
