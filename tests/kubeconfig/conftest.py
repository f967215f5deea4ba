"""These tests have a server of their own, because it needs a client CA."""

import pytest

from tests.kubeconfig.site import running
from tests.kubeconfig.trial import Trial


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    with running(tmp_path_factory.mktemp("pki")) as started:
        yield started


@pytest.fixture
def trial(site, tmp_path, monkeypatch):
    return Trial(site, tmp_path, monkeypatch)
