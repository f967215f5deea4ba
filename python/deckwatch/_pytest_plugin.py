"""The fixture that pytest loads from this package."""

from collections.abc import Iterator

import pytest

from .testing import FakeCluster


@pytest.fixture
def fake_cluster() -> Iterator[FakeCluster]:
    """An empty `deckwatch.testing.FakeCluster`. It needs no particular async plugin."""
    with FakeCluster() as fake:
        yield fake
