"""The command line: `python -m tests.bench [SCENARIO]`."""

import argparse
import contextlib
import importlib
import pkgutil
import sys
import time
from pathlib import Path
from types import ModuleType

from . import chart, manifest, markdown, record, rounds, scenarios, templates

HEADLINE = "cluster"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def sizes(text: str) -> list[int]:
    return [positive(size) for size in text.split(",")]


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules(scenarios.__path__)]
    parser = argparse.ArgumentParser(
        prog="python -m tests.bench",
        description="Measure deckwatch beside its peers, against servers on loopback.",
        epilog="Exits with 1 if a client fails. A missed target is reported, and is no failure.",
    )
    parser.add_argument("scenario", nargs="?", choices=names, help="(default: each in turn)")
    parser.add_argument("--pods", type=sizes, metavar="N,...", help="(default: by scenario)")
    parser.add_argument("--repeats", type=positive, help="runs per client (default: by size)")
    parser.add_argument("--only", metavar="NAME,...", help="clients to run (default: all)")
    parser.add_argument("--chart", type=Path, metavar="PATH", help="where to draw `cluster` as SVG")
    parser.add_argument(
        "--templates", type=Path, metavar="FILE", help="pod templates for `cluster`, as JSON lines"
    )
    options = parser.parse_args()
    if (options.chart or options.templates) and options.scenario not in (None, HEADLINE):
        parser.error(f"--chart and --templates are for `{HEADLINE}`, which would not run")

    # The headline figures first, in case the run is cut short.
    chosen = (
        [options.scenario] if options.scenario else sorted(names, key=lambda it: it != HEADLINE)
    )
    plan = {name: manifest.clients_of(name) for name in chosen}
    if options.only:
        wanted = options.only.split(",")
        known = sorted({client.name for clients in plan.values() for client in clients})
        if unknown := [name for name in wanted if name not in known]:
            parser.error(f"no client named {unknown[0]!r}; choose from {', '.join(known)}")
        plan = {name: [it for it in clients if it.name in wanted] for name, clients in plan.items()}

    try:
        passed = [run_scenario(name, clients, options) for name, clients in plan.items() if clients]
    except templates.TemplateError as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")
    return 0 if all(passed) else 1


def run_scenario(name: str, clients: list[manifest.Client], options: argparse.Namespace) -> bool:
    """Prints and saves a scenario's report, and says whether every client gave figures."""
    scenario = importlib.import_module(f"{scenarios.__name__}.{name}")
    wanted = scenario.SIZES if 0 in scenario.SIZES else options.pods or scenario.SIZES
    inputs = [templates.read(options.templates or templates.DEFAULT)] if name == HEADLINE else []
    began, passed = time.monotonic(), True
    by_size: dict[int, rounds.Results] = {}
    parts: list[str] = []

    def say(text: str) -> None:
        parts.append(text)
        print(text, end="\n\n", flush=True)

    for pods in wanted:
        repeats = options.repeats or scenario.SIZES.get(pods, max(scenario.SIZES.values()))
        with stage(scenario, pods, *inputs) as measure:
            by_size[pods], failures = rounds.run(measure, clients, pods, repeats)
        size = f"{pods:,} {getattr(scenario, 'UNIT', 'pods')}, " if pods else ""
        say(f"## {name}: {size}{f'medians of {repeats}' if repeats > 1 else 'one run'}")
        say(markdown.hardware())
        say(scenario.report(by_size[pods]))
        for client, cause in failures.items():
            say(f"**FAILED: {client}** {cause}")
            passed = False
    if hasattr(scenario, "summary"):
        say(scenario.summary(by_size))
    record.save(name, by_size, "\n\n".join(parts))
    if name == HEADLINE:
        (options.chart or record.FOLDER / f"{name}.svg").write_text(
            chart.draw(by_size[max(by_size)])
        )
    print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)
    return passed


def stage(
    scenario: ModuleType, pods: int, *inputs: object
) -> contextlib.AbstractContextManager[rounds.Measure]:
    if hasattr(scenario, "stage"):
        return scenario.stage(pods, *inputs)
    return contextlib.nullcontext(scenario.measure)


if __name__ == "__main__":
    sys.exit(main())
