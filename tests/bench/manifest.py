"""Finds the clients by their `NAME.client.json` files, whose keys are the fields of `Client`."""

import json
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tools import dotnet

SUFFIX = ".client.json"


@dataclass(frozen=True)
class Client:
    """A program that speaks the protocol of `protocol.py`."""

    name: str
    """The manifest's file name without its suffix: what `--only` takes."""
    title: str
    command: list[str]
    """Run from the repository's root; `{python}` and `{dotnet}` stand for those programs.

    It must be the client itself and not a launcher, because only that process is measured.
    """
    scenarios: list[str]
    max_pods: int | None = None
    """A cap for a client too slow for the full size. The output says when it applies."""
    max_repeats: int | None = None
    """A cap for a client so far from the others that more runs would only cost time."""
    raw: bool = False
    """It parses nothing, and counts bytes or lines where others count handler calls."""
    replicas: int = 1
    """How many copies the `shards` scenario starts."""
    warm_ups: int = 0
    """Unmeasured rounds for a runtime that compiles as it goes, each on a server of its own.

    In `cluster`, any number but 0 asks for that scenario's own warm-up.
    """
    overrides: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By scenario, the fields that differ there."""

    def argv(self) -> list[str]:
        programs = {"{python}": lambda: sys.executable, "{dotnet}": lambda: str(dotnet.program())}
        return [programs[word]() if word in programs else word for word in self.command]


def clients_of(scenario: str) -> list[Client]:
    clients = [
        Client(name=path.name.removesuffix(SUFFIX), **json.loads(path.read_text()))
        for path in sorted((Path(__file__).parent / "clients").rglob(f"*{SUFFIX}"))
    ]
    return [
        replace(it, **it.overrides.get(scenario, {})) for it in clients if scenario in it.scenarios
    ]
