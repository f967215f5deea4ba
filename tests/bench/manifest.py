"""Finds the clients by their `NAME.client.json` files, whose keys are the fields of `Client`."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

SUFFIX = ".client.json"


@dataclass(frozen=True)
class Client:
    """A program that speaks the protocol of `protocol.py`."""

    name: str
    """The manifest's file name without its suffix: what `--only` takes."""
    title: str
    command: list[str]
    """Run from the repository's root; `{python}` stands for the driver's interpreter.

    It must be the client itself and not a launcher, because only that process is measured.
    """
    scenarios: list[str]
    max_pods: int | None = None
    """A cap for a client too slow for the full size. The output says when it applies."""

    def argv(self) -> list[str]:
        return [word.replace("{python}", sys.executable) for word in self.command]


def clients_of(scenario: str) -> list[Client]:
    clients = [
        Client(name=path.name.removesuffix(SUFFIX), **json.loads(path.read_text()))
        for path in sorted((Path(__file__).parent / "clients").rglob(f"*{SUFFIX}"))
    ]
    return [client for client in clients if scenario in client.scenarios]
