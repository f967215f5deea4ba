"""Lists a crate's public items from its HTML documentation, as rustdoc's JSON is not stable."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

_ITEM = re.compile(r'<li><a href="([^"#]+\.html)">([\w:]+)</a>')
_DECLARATION = re.compile(r'<pre class="rust item-decl">(.*?)</pre>', re.S)
_PART = re.compile(
    r'<h2 id="(?P<heading>[\w-]+)[^"]*" class="(?:\w+ )?section-header'
    r'|<section id="(?P<kind>[a-z]+)[.-](?:(?!<section).)*?class="code-header">(?P<code>.*?)</h\d>'
    r'|<span id="(?:variant\.(?P<variant>\w+)\.field|structfield)\..*?<code>(?P<field>.*?)</code>',
    re.S,
)
# The other auto traits come and go with the compiler and with dependencies.
_AUTO_TRAIT = re.compile(r" (Send|Sync|Unpin) for ")


def listing(folder: Path) -> set[str]:
    index = (folder / "all.html").read_text(encoding="utf-8")
    return {
        line
        for page, path in _ITEM.findall(index)
        for line in _item(path, (folder / page).read_text(encoding="utf-8"))
    }


def _item(path: str, page: str) -> Iterator[str]:
    declaration = _plain(_DECLARATION.findall(page)[0])
    head, _, body = declaration.partition(" {")
    # An alias's page repeats the members of its target, which may be another crate's.
    parts = [] if head.startswith("pub type ") else list(_members(page))
    # Where a caller has to name every member, one more is a break, so it must change a line.
    if "pub trait " in head:
        head += _names("requires", [code for under, code in parts if under.startswith("required")])
    elif body and "non_exhaustive" not in head and "private fields" not in body:
        head += _names("only", [code for under, code in parts if under in ("variants", "fields")])
    yield f"{path}: {head}"
    yield from (f"{path}: {code}" for _, code in parts)


def _members(page: str) -> Iterator[tuple[str, str]]:
    """Each member's code, after the heading that it is under."""
    under = block = ""
    for part in _PART.finditer(page):
        code = _plain(part["code"] or part["field"] or "")
        if part["heading"]:
            under, block = part["heading"], ""
        elif under.startswith(("blanket", "deref")):
            continue
        elif part["field"]:
            yield under, f"{part['variant'] or ''}.{code}"
        elif part["kind"] == "impl":
            block = code
            if " for " in code and _is_promised(under, code):
                yield under, code
        elif " for " not in block:
            # The bounds of a generic block are part of each method's signature.
            yield under, f"{code} in {block}" if "<" in block else code
        elif part["kind"] == "associatedtype":
            yield under, f"{block}: {code}"


def _is_promised(under: str, implementation: str) -> bool:
    if under.startswith("synthetic"):
        return bool(_AUTO_TRAIT.search(implementation))
    return "StructuralPartialEq" not in implementation


def _names(label: str, members: list[str]) -> str:
    names = {
        re.findall(r"(?:(?:async |unsafe )*fn |type |const )?([\w.]+)", it)[0] for it in members
    }
    return f" {label} {{{', '.join(sorted(names))}}}"


def _plain(markup: str) -> str:
    """The text on one line, however rustdoc wrapped it."""
    markup = re.sub(r'<a href="#" class="tooltip".*?</a>|<summary.*?</summary>', "", markup)
    text = html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</?div[^>]*>", " ", markup)))
    text = " ".join(text.split()).replace("( ", "(").replace(", )", ")")
    return text.rstrip(",;")
