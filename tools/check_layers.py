"""Checks that imports inside the core point down the layers: `python -m tools.check_layers [SRC]`.

A module may use itself and any module of a lower rank. Modules of one rank may use each other.
"""

import re
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

LAYERS = [
    {"object", "selector", "json", "runtime", "metrics", "error", "slips"},
    {"store", "queue", "crd"},
    {"client"},
    {"informer"},
    {"sharing"},
    {"controller", "election", "webhook", "endpoints"},
    {"facade"},
]
RANK = {module: rank for rank, layer in enumerate(LAYERS) for module in layer}
# Beside the layers: nothing in them uses these, and each may use ranks up to the one given.
BESIDE = {"fake": 1} | dict.fromkeys(["fuzzing", "host", "simulation", "testing"], len(LAYERS))
# A re-export would hide which layer a name comes from.
ROOT_NAMES = {"Error", "ErrorKind", "Result"}

_TOKEN = re.compile(
    r"""
      (?P<skip> //[^\n]* | [bc]?r(?P<hashes>\#*)".*?"(?P=hashes) | "(?:\\.|[^"\\])*"
              | '(?:\\.[^']*|[^'\\])' )
    | /\* | \w+ | :: | \S
    """,
    re.VERBOSE | re.DOTALL,
)
_COMMENT_MARK = re.compile(r"/\*|\*/")

Token = tuple[str, int]


def check(source: Path) -> list[str]:
    """Returns one message for each breach under `source`, the folder that holds lib.rs."""
    root = source / "lib.rs"
    if not root.is_file():
        return [f"{root}: not found"]
    problems = []
    tokens = list(_tokens(root.read_text(encoding="utf-8")))
    for (word, _), (name, line) in pairwise(tokens):
        if word == "mod" and name not in {*RANK, *BESIDE}:
            problems.append(f"{root}:{line}: {_unknown(name)}")

    for path in sorted(set(source.rglob("*.rs")) - {root}):
        parts = [part for part in path.relative_to(source).with_suffix("").parts if part != "mod"]
        if parts[0] not in RANK and parts[0] not in BESIDE:
            problems.append(f"{path}:1: {_unknown(parts[0])}")
            continue
        tokens = list(_tokens(path.read_text(encoding="utf-8")))
        for name, line in _names_taken_from_root(tokens, depth=len(parts)):
            if problem := _judge(parts[0], name):
                problems.append(f"{path}:{line}: {problem}")
    return problems


def _unknown(module: str) -> str:
    return f"module `{module}` is in no layer; give it one in tools/check_layers.py"


def _judge(module: str, name: str) -> str | None:
    if name == module or name in ROOT_NAMES:
        return None
    if name in BESIDE:
        return (
            None
            if module in ("host", "simulation", "testing")
            else f"`{module}` uses `{name}`, which nothing may"
        )
    if name not in RANK:
        if module == "simulation":
            return None
        return f"`{module}` uses `crate::{name}`; import it from the module that defines it"
    if RANK[name] > (RANK | BESIDE)[module]:
        return f"`{module}` uses `{name}`, which is above it"
    return None


def _tokens(text: str) -> Iterator[Token]:
    """Yields words and punctuation with their lines, leaving out comments and literals."""
    position, line = 0, 1
    while match := _TOKEN.search(text, position):
        end = match.end()
        if match[0] == "/*":
            nesting = 1
            while nesting and (mark := _COMMENT_MARK.search(text, end)):
                nesting += 1 if mark[0] == "/*" else -1
                end = mark.end()
        elif not match["skip"]:
            yield match[0], line + text.count("\n", position, match.start())
        line += text.count("\n", position, end)
        position = end


def _names_taken_from_root(tokens: list[Token], depth: int) -> Iterator[Token]:
    """Yields what follows `crate::`, or enough `super::` to reach the root from `depth`."""
    words = [word for word, _ in tokens]
    opens_module: list[bool] = []
    for at, word in enumerate(words):
        if word == "{":
            opens_module.append(at >= 2 and words[at - 2] == "mod")
        elif word == "}":
            opens_module.pop()
        elif word == "crate" and words[at + 1] == "as":
            yield "self", tokens[at][1]
        elif word == "crate" and words[at + 1] == "::":
            yield from _heads(tokens, at + 2)
        elif word == "super" and words[max(at - 2, 0) : at] != ["super", "::"]:
            end = at
            while words[end : end + 2] == ["super", "::"]:
                end += 2
            if (end - at) // 2 == depth + sum(opens_module):
                yield from _heads(tokens, end)


def _heads(tokens: list[Token], start: int) -> Iterator[Token]:
    """Yields the first name of the path at `start`, or of each path in the group there."""
    if tokens[start][0] != "{":
        yield tokens[start]
        return
    nesting = 0
    for at in range(start, len(tokens)):
        word = tokens[at][0]
        nesting += (word == "{") - (word == "}")
        if nesting == 0:
            return
        if nesting == 1 and word in ("{", ",") and tokens[at + 1][0] != "}":
            yield from _heads(tokens, at + 1)


def main() -> int:
    problems = check(Path(sys.argv[1] if len(sys.argv) > 1 else "core/src"))
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
