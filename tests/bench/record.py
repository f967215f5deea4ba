"""Saves each scenario's figures and report."""

import dataclasses
import json

from . import markdown
from .child import ROOT
from .rounds import Results

FOLDER = ROOT / "target" / "bench"


def save(scenario: str, by_size: dict[int, Results], report: str) -> None:
    """The JSON has every run's figures, in seconds and bytes."""
    sizes = {
        pods: [dataclasses.asdict(result) for result in results.values()]
        for pods, results in by_size.items()
    }
    FOLDER.mkdir(parents=True, exist_ok=True)
    saved = {"hardware": markdown.hardware(), "sizes": sizes}
    (FOLDER / f"{scenario}.json").write_text(json.dumps(saved, indent=1) + "\n")
    (FOLDER / f"{scenario}.md").write_text(report + "\n", encoding="utf-8")
