"""The fake and the real server, behind one interface."""

import contextlib

import pytest

from deckwatch.testing import FakeCluster
from tests.fake.bodies import DEFINITIONS, gadget_definition
from tests.fake.rest import Api, Collection, api_of
from tests.support.admin import Admin
from tests.support.controller_manager import controller_manager
from tools import apiserver


@pytest.fixture(scope="package")
def collected_server():
    """A server of its own, as a garbage collector would remove other tests' objects."""
    with apiserver.running() as server:
        Admin(server).install_crd(gadget_definition())
        flags = ["--controllers=garbagecollector,clusterrole-aggregation", "--leader-elect=false"]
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
    with contextlib.closing(FakeCluster()) as fake, api_of(fake) as api:
        assert api.send("POST", DEFINITIONS, gadget_definition()).code == 201
        yield api


@pytest.fixture(params=["fake", "real"])
def api(request):
    return request.getfixturevalue(f"{request.param}_api")


@pytest.fixture
def namespaces(api):
    return Collection(api, "/api/v1/namespaces")


@pytest.fixture
def new_namespace(namespaces):
    return lambda: namespaces.create({"metadata": {"generateName": "t-"}}).ok["metadata"]["name"]


@pytest.fixture
def kind(api, namespace):
    def collection(plural, group="", namespace=namespace):
        root = f"/apis/{group}" if group else "/api"
        return Collection(api, f"{root}/v1/namespaces/{namespace}/{plural}")

    return collection
