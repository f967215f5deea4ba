"""Each kind of edit to a small library shows in its listing as a break, an addition or nothing."""

import json

import pytest

from tests.api.listers import node_package, python, rustdoc
from tests.api.listers.running import run

PYTHON = """
from dataclasses import dataclass
from typing import overload
Mode = Literal["fast", "safe"]
class Options(TypedDict, total=False):
    limit: int
class Base:
    def close(self) -> None: ...
@dataclass
class Shelf(Base, Sized):
    width: int; height: int
    def take(self, name: str, mode: Mode = "fast", **options: Unpack[Options]) -> bytes: ...
    def _tidy(self) -> None: ...
    @overload
    def find(self, by: int) -> int: ...
    @overload
    def find(self, by: str) -> str: ...
    @property
    def depth(self) -> float: ...
"""
PYTHON_EDITS = {
    "member removed": ("def close", "def _close", "break"),
    "parameter renamed": ("name:", "key:", "break"),
    "parameter made keyword-only": ("str, mode", "str, *, mode", "break"),
    "default changed": ('= "fast"', '= "safe"', "break"),
    "type changed": ("-> bytes", "-> str", "break"),
    "made async": ("def take", "async def take", "break"),
    "overload changed": ("by: int", "by: bool", "break"),
    "property made a method": ("@property", "", "break"),
    "option renamed": ("limit", "most", "break"),
    "choice removed": (', "safe"]', "]", "break"),
    "base removed": (", Sized", "", "break"),
    "fields swapped": ("width: int; height: int", "height: int; width: int", "break"),
    "member added": ("_tidy", "tidy", "addition"),
    "private member renamed": ("_tidy", "_sweep", "nothing"),
    "private base renamed": ("Base", "Parent", "nothing"),
}

NODE = """
interface Options { limit?: number; mode?: "fast" | "safe" }
declare class Shelf extends Error {
  take(name: string, options?: Options): string;
  private tidy(): void;
}
export { Shelf };
"""
NODE_EDITS = {
    "parameter made required": ("options?", "options", "break"),
    "option renamed": ("limit", "most", "break"),
    "choice removed": (' | "safe"', "", "break"),
    "class exported as a type only": ("export {", "export type {", "break"),
    "member added": ("private ", "", "addition"),
}

RUST = """
pub enum Mode { Fast, Safe }
#[non_exhaustive] pub enum Kind { Book }
pub trait Reader { fn read(&self); }
#[derive(Clone)] pub struct Shelf { pub width: u8, depth: u16 }
impl Shelf { pub fn take(&self, name: &str) {} }
"""
RUST_EDITS = {
    "parameter's type changed": ("&str", "String", "break"),
    "field hidden": ("pub width", "width", "break"),
    "trait no longer implemented": ("#[derive(Clone)]", "", "break"),
    "no longer Send": ("u16", "std::rc::Rc<u16>", "break"),
    "variant added to a closed enum": ("Safe", "Safe, Slow", "break"),
    "required method added": ("fn read", "fn skip(&self); fn read", "break"),
    "variant added to an open enum": ("Book", "Book, Map", "addition"),
}


def list_python(folder, code):
    package = folder / "library"
    package.mkdir(exist_ok=True)
    (package / "__init__.py").write_text('from ._shelf import Shelf\n__all__ = ["Shelf"]')
    (package / "_shelf.pyi").write_text(code)
    return python.listing(package)


def list_node(folder, code):
    manifest = {"name": "library", "exports": {".": "./index.js"}}
    (folder / "package.json").write_text(json.dumps(manifest))
    (folder / "index.d.ts").write_text(code)
    return node_package(folder)


def list_rust(folder, code):
    (folder / "library.rs").write_text(code)
    run("rustdoc", "--edition=2024", f"--out-dir={folder}", folder / "library.rs")
    return rustdoc.listing(folder / "library")


LIBRARIES = {
    "python": (list_python, PYTHON, PYTHON_EDITS),
    "node": (list_node, NODE, NODE_EDITS),
    "rust": (list_rust, RUST, RUST_EDITS),
}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    return {
        language: lister(tmp_path_factory.mktemp(language), code)
        for language, (lister, code, _) in LIBRARIES.items()
    }


@pytest.mark.parametrize(
    ("language", "edit"),
    [(language, edit) for language, (_, _, edits) in LIBRARIES.items() for edit in edits],
)
def test_an_edit_shows_as_what_it_is(language, edit, originals, tmp_path):
    lister, code, edits = LIBRARIES[language]
    old, new, expected = edits[edit]
    assert old in code
    before, after = originals[language], lister(tmp_path, code.replace(old, new))
    assert expected == ("break" if before - after else "addition" if after - before else "nothing")
