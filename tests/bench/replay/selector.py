"""Label selectors: equality, sets and existence."""

import re
from collections.abc import Callable

Matcher = Callable[[dict[str, str]], bool]

_COMMA_OUTSIDE_SET = re.compile(r",(?![^(]*\))")
_EXISTS = re.compile(r"(!?)\s*([\w./-]+)")
_EQUALS = re.compile(r"([\w./-]+)\s*(==?|!=)\s*([\w.-]*)")
_IN_SET = re.compile(r"([\w./-]+)\s+(in|notin)\s*\(([^()]*)\)")


def parse(text: str) -> Matcher:
    """Raises `ValueError` on what it cannot read, so that no filter is silently ignored."""
    terms = [_term(term.strip()) for term in _COMMA_OUTSIDE_SET.split(text)] if text else []
    return lambda labels: all(term(labels) for term in terms)


def _term(text: str) -> Matcher:
    if match := _EXISTS.fullmatch(text):
        negated, key = match.groups()
        return lambda labels: (key in labels) != bool(negated)
    if match := _EQUALS.fullmatch(text) or _IN_SET.fullmatch(text):
        key, operator, listed = match.groups()
        values = {value.strip() for value in listed.split(",")}
        return lambda labels: (labels.get(key) in values) != (operator in ("!=", "notin"))
    raise ValueError(f"cannot parse the label requirement {text!r}")
