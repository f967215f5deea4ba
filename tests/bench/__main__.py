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
    parser.add_argument("scenario", nargs="?", default="watch", choices=names)
    parser.add_argument("--pods", type=positive, help=f"pods to serve (default: {DEFAULT_PODS})")
    parser.add_argument("--repeats", type=positive, default=3, help="runs per client (default: 3)")
    parser.add_argument("--only", metavar="NAME,...", help="clients to run (default: all)")
    options = parser.parse_args()

    scenario = importlib.import_module(f"{scenarios.__name__}.{options.scenario}")
    clients = manifest.clients_of(options.scenario)
    if options.only:
        wanted, known = options.only.split(","), [client.name for client in clients]
        if unknown := [name for name in wanted if name not in known]:
            parser.error(f"no client named {unknown[0]!r}; choose from {', '.join(known)}")
        clients = [client for client in clients if client.name in wanted]

    pods = options.pods or getattr(scenario, "PODS", DEFAULT_PODS)
    results, failures = rounds.run(scenario.measure, clients, pods, options.repeats)
    print(f"## {options.scenario}: {pods:,} pods, medians of {options.repeats}\n")
    print(markdown.hardware(), end="\n\n")
    print(scenario.report(results))
    for name, cause in failures.items():
        print(f"\n**FAILED: {name}** {cause}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
