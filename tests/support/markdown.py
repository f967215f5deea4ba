"""Finds the code blocks of a Markdown page."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

_BLOCK = re.compile(r"^( *)```python\b[^\n]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
_ENDLESS = "<!-- runs until stopped -->"


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    code: str
    runs_until_stopped: bool


def python_blocks(page: Path) -> list[Block]:
    text = page.read_text(encoding="utf-8")
    return [
        Block(
            page=page,
            line=text.count("\n", 0, match.start(2)) + 1,
            code=textwrap.dedent(match[2]),
            runs_until_stopped=text[: match.start()].rstrip().endswith(_ENDLESS),
        )
        for match in _BLOCK.finditer(text)
    ]
