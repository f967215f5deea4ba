"""Fixtures that need the package itself."""

import logging

import pytest

import deckwatch
from tests.support.waiting import TIMEOUT


@pytest.fixture
async def cluster(kubeconfig):
    async with deckwatch.connect(kubeconfig) as connected:
        yield connected


@pytest.fixture
def synced(cluster, namespace):
    """Opens a watch, by default on ConfigMaps in the test's namespace, and waits for its sync."""

    async def open_watch(kind="configmaps", **options):
        watch = cluster.watch(kind, **{"namespace": namespace} | options)
        await watch.synced(timeout=TIMEOUT)
        return watch

    return open_watch


@pytest.fixture
def logs(caplog):
    """Returns the package's log records so far, from a level up, as text with tracebacks."""
    caplog.set_level(logging.DEBUG, logger="deckwatch")

    def text(level=logging.DEBUG):
        return "\n".join(
            logging.Formatter().format(record)
            for record in list(caplog.records)
            if record.name.partition(".")[0] == "deckwatch" and record.levelno >= level
        )

    return text
