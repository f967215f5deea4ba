"""Work that must grow no faster than its size, at a usual size and at ten times that.

A client says `ready` with its versions, is told `start`, and says `report` with the CPU seconds of
each case at each size. The server is a fake in this process, so its CPU is not counted.
"""

import asyncio
import contextlib
import os
import resource
from collections.abc import Iterator

from deckwatch.testing import FakeCluster

from .. import markdown
from ..child import spawn
from ..clients.python.deckwatch_growth import CASES, FACTOR, manifests
from ..manifest import Client
from ..rounds import Measure, Result, Sample

SIZES = {0: 3}
TARGET = 15
PATIENCE = 600


@contextlib.contextmanager
def stage(pods: int) -> Iterator[Measure]:
    # The fake speaks HTTP/1.1, so each watch takes a connection. The client inherits this.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    def measure(client: Client, pods: int) -> Sample:
        environment = os.environ | {"KUBECONFIG": str(fake.kubeconfig)}
        with spawn(client.name, client.argv(), environment) as child:
            versions = child.expect("ready", PATIENCE)
            child.send("start")
            return Sample(versions, child.expect("report", PATIENCE))

    with FakeCluster() as fake:
        asyncio.run(fake.load(*manifests()))
        yield measure


def report(results: dict[str, Result]) -> str:
    header = ["Work", "Usual size", "CPU", "Ten times that", "Ratio", f"Target: {TARGET}"]
    rows = []
    for result in results.values():
        for title, (size, _) in CASES.items():
            usual, large = (result.median(f"{title} {it}") or 0 for it in (size, size * FACTOR))
            verdict = "met" if large <= TARGET * usual else "**MISSED**"
            times = [f"{seconds * 1e3:,.1f} ms" for seconds in (usual, large)]
            rows.append([title, f"{size:,}", *times, f"{large / usual:.1f}", verdict])
    return markdown.table(header, rows)
