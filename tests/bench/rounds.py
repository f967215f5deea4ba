"""Repeats a measurement over all clients, interleaved, and takes the medians."""

import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass

from .child import RunError
from .manifest import Client


@dataclass(frozen=True)
class Sample:
    """One run. A figure that does not apply to the client is left out."""

    versions: str
    figures: dict[str, float]


@dataclass(frozen=True)
class Result:
    """All runs of one client."""

    client: Client
    pods: int
    samples: list[Sample]

    def values(self, figure: str) -> list[float]:
        return [sample.figures[figure] for sample in self.samples if figure in sample.figures]

    def median(self, figure: str) -> float | None:
        values = self.values(figure)
        return statistics.median(values) if values else None


Measure = Callable[[Client, int], Sample]
Results = dict[str, Result]
"""By the client's name."""


def run(
    measure: Measure, clients: list[Client], pods: int, repeats: int
) -> tuple[Results, dict[str, str]]:
    """Returns results and causes of failure, by client. One failed run voids a client's others."""
    results = {c.name: Result(c, min(pods, c.max_pods or pods), []) for c in clients}
    failures: dict[str, str] = {}
    for repeat in range(repeats):
        # Each round starts one client later, so that none always has the same turn.
        first = repeat % max(len(clients), 1)
        for client in clients[first:] + clients[:first]:
            if client.name in failures or repeat >= (client.max_repeats or repeats):
                continue
            print(f"run {repeat + 1} of {repeats}: {client.name}", file=sys.stderr)
            result = results[client.name]
            try:
                result.samples.append(measure(client, result.pods))
            except RunError as error:
                failures[client.name] = str(error)
                del results[client.name]
    return results, failures
