"""The database operator's tests. They need pytest-asyncio in its "auto" mode, and no cluster."""

import json
import runpy
from pathlib import Path

import httpx
import pytest

from deckwatch.testing import check

HERE = Path(__file__).parent
PROGRAM = runpy.run_path(str(HERE / "controller.py"))


class Catalog(dict):
    is_down = False

    def answer(self, request):
        if self.is_down:
            return httpx.Response(503)
        if request.method == "PUT":
            self[request.url.path] = json.loads(request.content)
            return httpx.Response(200)
        return httpx.Response(200 if self.pop(request.url.path, None) else 404)


async def operate(cluster, catalog):
    transport = httpx.MockTransport(catalog.answer)
    await PROGRAM["operate"](cluster, httpx.AsyncClient(base_url="http://c", transport=transport))


@pytest.fixture
def catalog():
    return Catalog()


@pytest.fixture
async def fake(fake_cluster, catalog):
    """A cluster in which the operator runs, and has dealt with the Database of database.yaml."""
    await fake_cluster.load(PROGRAM["Database"], HERE / "database.yaml")
    async with fake_cluster.running(lambda cluster: operate(cluster, catalog)):
        await fake_cluster.settle()
        yield fake_cluster


@pytest.fixture
def databases(fake):
    return fake.connect().resource("databases.example.com")


async def conditions(databases, name="orders"):
    found = (await databases.get(name))["status"]["conditions"]
    return {it["type"]: (it["status"], it["reason"]) for it in found}


async def test_a_database_is_ready_once_its_stateful_set_has_rolled_out(fake, databases):
    assert (await conditions(databases))["Ready"] == ("False", "ChildNotReady")
    counts = dict.fromkeys(("replicas", "readyReplicas", "currentReplicas", "updatedReplicas"), 1)
    status = {"status": counts | {"observedGeneration": 1}}
    await fake.connect().resource("statefulsets.apps").patch("orders", status, subresource="status")
    await fake.settle()
    assert (await conditions(databases))["Ready"] == ("True", "Reconciled")


async def test_the_password_outlives_later_reconciles(fake):
    secrets, services = fake.connect().resource("secrets"), fake.connect().resource("services")
    first = await secrets.get("orders")
    await services.delete("orders")
    await fake.settle()
    assert (await services.get("orders"))["spec"]["ports"][0]["port"] == 5432
    assert (await secrets.get("orders"))["data"] == first["data"]


async def test_an_old_version_is_refused_on_the_object(fake, databases):
    await databases.create({"metadata": {"name": "old"}, "spec": {"version": 9, "storage": "1Gi"}})
    await fake.settle()
    assert (await conditions(databases, "old"))["Ready"] == ("False", "Unsupported")


async def test_health_is_unknown_while_the_pod_cannot_be_reached(fake, databases):
    await fake.advance(60)
    assert (await conditions(databases))["Healthy"] == ("Unknown", "Unreachable")


async def test_a_database_stays_until_it_has_left_the_catalog(fake, databases, catalog):
    assert list(catalog.values()) == [{"host": "orders.default.svc", "version": 17}]
    catalog.is_down = True
    await databases.delete("orders")
    await fake.settle(allow_failures=True)
    assert len(await databases.list()) == 1
    catalog.is_down = False
    await fake.advance(10)
    assert (await databases.list(), catalog) == ([], {})


async def test_no_fault_changes_the_outcome():
    async def scenario(fake, user, catalog):
        await user.resource("databases.example.com").delete("orders")

    load = [PROGRAM["Database"], HERE / "database.yaml"]
    # The Secret outlives its Database on purpose.
    report = await check(operate, scenario, load=load, outside=Catalog, ignore=["leftover"])
    report.raise_if_any()
