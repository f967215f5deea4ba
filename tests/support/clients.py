"""The official Python client, in a release of each kind of generated class."""

import contextlib
import importlib
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

# `make` installs it here, since one environment holds only one release.
OLDER = Path(sys.prefix) / "older-client"
RELEASES = ["current", "older"]


@contextlib.contextmanager
def official_client(release: str) -> Iterator[types.ModuleType]:
    """Gives `kubernetes.client`. The older release stands in for the other during the block."""
    if release == "current":
        yield importlib.import_module("kubernetes.client")
        return
    current = _unload()
    # Its own __init__ would import libraries that only its connections need.
    sys.modules["kubernetes"] = package = types.ModuleType("kubernetes")
    package.__path__ = [str(OLDER / "kubernetes")]
    try:
        with mock.patch.object(sys, "path", [*sys.path, str(OLDER)]):
            yield importlib.import_module("kubernetes.client")
    finally:
        _unload()
        sys.modules.update(current)


def _unload() -> dict[str, types.ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] == "kubernetes"]
    return {name: sys.modules.pop(name) for name in names}
