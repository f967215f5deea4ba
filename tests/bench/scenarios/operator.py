"""A whole operator on a real server: three children and a status each, then a restart.

An operator speaks the protocol without `report`. It finds its number of workers in
`BENCH_WORKERS`, and says `done` once it has reconciled each of the `BENCH_BURST` primaries.
"""

import contextlib
import functools
import time
from collections.abc import Iterator

from tests.support.request_log import RequestLog
from tools.apiserver import ApiServer

from .. import apps, figures, markdown, protocol
from ..child import Child, RunError, spawn
from ..figures import Column
from ..manifest import Client
from ..replay.pods import Json
from ..rounds import Measure, Results, Sample

SIZES = {2_000: 3}
UNIT = "primaries"
WORKERS = 4
SUBJECT = "operator"
PEERS = ("controller-runtime", "controller-runtime-comparing")
PHASES = {"first": "At first", "restart": "After a restart"}
FIGURES = {
    "time": Column("Time to converge", 1, "{:,.1f} s"),
    "reads": Column("Reads", 1, "{:,.0f}"),
    "writes": Column("Writes", 1, "{:,.0f}"),
    "cpu": Column("CPU", 1, "{:,.2f} s"),
    "peak": Column("Peak memory", 1e-6, "{:,.0f} MB"),
}
TARGETS = {
    "first time": 1.0,
    "first cpu": 1.0,
    "first peak": 0.5,
    "restart time": None,
    "restart cpu": None,
    "restart peak": 0.5,
}
READS = ("get", "list", "watch")
IDLE_SHARE = 0.02
"""Of one core: an operator that takes less, and sends nothing, is at rest."""
SECONDS_PER_PRIMARY = 0.1


@contextlib.contextmanager
def stage(_: int) -> Iterator[Measure]:
    yield functools.partial(_measure, {})


def report(results: Results) -> str:
    parts = [_table(results, phase) for phase in PHASES]
    parts.append(
        f"Each operator has a fresh server, {WORKERS} workers and no rate limit. It has converged "
        "when it has reconciled every primary. Requests, from the audit log, and CPU count until "
        "it is at rest. Memory is the whole process's. Every operator made the same objects. "
        "kopf does not watch its children."
    )
    columns = {
        f"{phase} {figure}": Column(f"{column.heading}, {title.lower()}", 1, "")
        for phase, title in PHASES.items()
        for figure, column in FIGURES.items()
    }
    parts += figures.comparisons(results, [(SUBJECT, peer, TARGETS) for peer in PEERS], columns)
    if SUBJECT in results:
        writes = max(results[SUBJECT].values("restart writes"))
        outcome = figures.verdict(writes, 0)
        parts.append(f"deckwatch's writes after a restart: {writes:,.0f}. Target 0: {outcome}.")
    return "\n\n".join(parts)


def _measure(earlier: dict[str, Json], client: Client, primaries: int) -> Sample:
    """`earlier` holds each object as it was first made, which every later run must match."""
    found: dict[str, float] = {}
    with apps.cluster(primaries) as server:
        for phase in PHASES:
            run = _operate(client, server, primaries)
            found |= {f"{phase} {figure}": value for figure, value in run.figures.items()}
            for name, made in apps.made(server).items():
                if earlier.setdefault(name, made) != made:
                    raise RunError(f"{name} is {made}, but an earlier run made {earlier[name]}")
    return Sample(run.versions, found)


def _operate(client: Client, server: ApiServer, primaries: int) -> Sample:
    """One process, from its start until it is at rest."""
    kubeconfig = server.write_kubeconfig(server.directory / "operator", user=apps.USER)
    env = protocol.environment(kubeconfig, "operator", primaries, 0)
    patience = protocol.REPLY_SECONDS + primaries * SECONDS_PER_PRIMARY
    log = RequestLog(server.audit_log)
    with spawn(client.name, client.argv(), env | {"BENCH_WORKERS": str(WORKERS)}) as operator:
        versions = operator.expect("ready", protocol.REPLY_SECONDS)
        began, loaded = time.monotonic(), operator.cpu_seconds()
        operator.send("start")
        operator.expect("done", patience)
        converged = time.monotonic()
        _await_rest(operator, log, converged + patience)
        cpu, peak = operator.cpu_seconds() - loaded, operator.peak_rss_bytes()
    verbs = [request.verb for request in log.all() if request.user == apps.USER]
    reads = sum(verb in READS for verb in verbs)
    costs = {"time": converged - began, "cpu": cpu, "peak": peak}
    return Sample(versions, costs | {"reads": reads, "writes": len(verbs) - reads})


def _await_rest(operator: Child, log: RequestLog, deadline: float) -> None:
    while time.monotonic() < deadline:
        requests, cpu = len(log.all()), operator.cpu_seconds()
        time.sleep(protocol.QUIET_SECONDS)
        share = (operator.cpu_seconds() - cpu) / protocol.QUIET_SECONDS
        if share < IDLE_SHARE and len(log.all()) == requests:
            return
    raise RunError("it never came to rest")


def _table(results: Results, phase: str) -> str:
    header = [PHASES[phase], "Version", "Primaries", *(it.heading for it in FIGURES.values())]
    rows = (
        [
            result.client.title,
            result.samples[0].versions,
            f"{result.pods:,}",
            *(column.show(result.median(f"{phase} {it}")) for it, column in FIGURES.items()),
        ]
        for result in sorted(results.values(), key=lambda it: it.client.name != SUBJECT)
    )
    return markdown.table(header, rows)
