"""The command line: `python -m tests.bench [SCENARIO]`."""

import argparse
import importlib
import pkgutil
import sys

from . import manifest, markdown, rounds, scenarios

DEFAULT_PODS = 10_000


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules(scenarios.__path__)]
    parser = argparse.ArgumentParser(
        prog="python -m tests.bench",
        description="Measure deckwatch beside its peers, against a replay server on loopback.",
        epilog="Exits with 1 if a client fails. A missed target is reported, and is no failure.",
    )
    parser.add_argument("scenario", nargs="?", choices=names, help="(default: each in turn)")
    parser.add_argument("--pods", type=positive, help=f"pods to serve (default: {DEFAULT_PODS})")
    parser.add_argument("--repeats", type=positive, default=3, help="runs per client (default: 3)")
    parser.add_argument("--only", metavar="NAME,...", help="clients to run (default: all)")
    options = parser.parse_args()

    chosen = [options.scenario] if options.scenario else names
    plan = {name: manifest.clients_of(name) for name in chosen}
    if options.only:
        wanted = options.only.split(",")
        known = sorted({client.name for clients in plan.values() for client in clients})
        if unknown := [name for name in wanted if name not in known]:
            parser.error(f"no client named {unknown[0]!r}; choose from {', '.join(known)}")
        plan = {name: [it for it in clients if it.name in wanted] for name, clients in plan.items()}

    passed = [run_scenario(name, clients, options) for name, clients in plan.items() if clients]
    return 0 if all(passed) else 1


def run_scenario(name: str, clients: list[manifest.Client], options: argparse.Namespace) -> bool:
    """Prints a scenario's report, and says whether every client gave figures."""
    scenario = importlib.import_module(f"{scenarios.__name__}.{name}")
    default = getattr(scenario, "PODS", DEFAULT_PODS)
    pods = default and (options.pods or default)
    results, failures = rounds.run(scenario.measure, clients, pods, options.repeats)
    size = f"{pods:,} pods, " if pods else ""
    print(f"## {name}: {size}medians of {options.repeats}\n")
    print(markdown.hardware(), end="\n\n")
    print(scenario.report(results))
    for client, cause in failures.items():
        print(f"\n**FAILED: {client}** {cause}")
    print(flush=True)
    return not failures


if __name__ == "__main__":
    sys.exit(main())
