"""Compares a listing with the committed record of it."""

from collections.abc import Iterable
from pathlib import Path

FOLDER = Path(__file__).parent


class Record:
    """A file with one line for each thing that users may rely on."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def broken_by(self, listing: set[str]) -> str:
        """A complaint about the recorded lines that are gone, or "" if there is none."""
        recorded = self._read()
        if recorded <= listing:
            return ""
        return (
            f"{self._path.name}: removed or changed, which breaks users' code:\n"
            + _text(f"- {line}" for line in recorded - listing)
            + _text(f"+ {line}" for line in listing - recorded)
            + "Restore it. If every old use still works, run `make api FORCE=1`."
        )

    def missing_from(self, listing: set[str]) -> str:
        """A complaint about the lines that are not recorded, or "" if there is none."""
        added = listing - self._read()
        if not added:
            return ""
        return (
            f"{self._path.name}: public, but not recorded:\n"
            + _text(f"+ {line}" for line in added)
            + "Hide it, or run `make api` to promise that it will keep working."
        )

    def update(self, listing: set[str], *, force: bool = False) -> str:
        """Writes the listing, unless that drops a line unforced: then returns the complaint."""
        complaint = "" if force else self.broken_by(listing)
        if not complaint:
            self._path.write_text(_text(listing), encoding="utf-8", newline="\n")
        return complaint

    def _read(self) -> set[str]:
        if not self._path.exists():
            return set()
        return set(self._path.read_text(encoding="utf-8").splitlines())


def of(language: str) -> Record:
    return Record(FOLDER / f"{language}.txt")


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in sorted(lines))
