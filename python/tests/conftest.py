"""Fixtures that need the package itself."""

import pytest

import deckwatch


@pytest.fixture
async def cluster(kubeconfig):
    async with deckwatch.connect(kubeconfig) as connected:
        yield connected
