"""The fake and the real server, behind one interface."""

import asyncio
import contextlib
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from deckwatch.testing import FakeCluster
from tests.fake.bodies import DEFINITIONS, gadget_definition
from tests.fake.rest import Api
from tests.support.admin import Admin
from tests.support.controller_manager import controller_manager
from tests.support.waiting import TIMEOUT
from tools import apiserver


@pytest.fixture(scope="package")
def collected_server():
    """A server of its own, as a garbage collector would remove other tests' objects."""
    with apiserver.running() as server:
        Admin(server).install_crd(gadget_definition())
        flags = ["--controllers=garbagecollector", "--leader-elect=false"]
        with controller_manager(server.kubeconfig, *flags):
            yield server


@pytest.fixture
def real_api(collected_server):
    headers = {"Authorization": f"Bearer {collected_server.token()}"}
    api = Api(collected_server.connection, headers, collected_server.compact)
    with contextlib.closing(api):
        yield api


@pytest.fixture
def fake_api():
    async def expire_history():
        async with fake.disconnected(expire_history=True):
            pass

    with contextlib.closing(FakeCluster()) as fake:
        address = urlsplit(fake.url).netloc
        api = Api(
            lambda: HTTPConnection(address, timeout=TIMEOUT),
            {},
            lambda: asyncio.run(expire_history()),
        )
        with contextlib.closing(api):
            assert api.send("POST", DEFINITIONS, gadget_definition()).code == 201
            yield api
