"""Finds the code blocks of a Markdown page."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

_BLOCK = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
_ENDLESS = "<!-- runs until stopped -->"


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    code: str
    runs_until_stopped: bool


def code_blocks(page: Path) -> list[Block]:
    text = page.read_text(encoding="utf-8")
    return [
        Block(
            page=page,
            line=text.count("\n", 0, match.start(3)) + 1,
            language=match[2],
            code=textwrap.dedent(match[3]),
            runs_until_stopped=text[: match.start()].rstrip().endswith(_ENDLESS),
        )
        for match in _BLOCK.finditer(text)
    ]
