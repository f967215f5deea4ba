"""Measures the examples."""

import ast
from pathlib import Path


def lines_beside_types(program: Path) -> int:
    """The types stand for a CRD, which is no part of an operator's length."""
    source = program.read_text(encoding="utf-8")
    types = [it for it in ast.parse(source).body if isinstance(it, ast.ClassDef)]
    # Each with its decorators, and the two blank lines before it.
    lengths = [(it.end_lineno or 0) - it.lineno + 1 + len(it.decorator_list) + 2 for it in types]
    return len(source.splitlines()) - sum(lengths)
