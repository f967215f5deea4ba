"""The sample controller's tests. They need pytest-asyncio in its "auto" mode, and no cluster."""

from pathlib import Path
from unittest.mock import AsyncMock

import pytest
from controller import Foo, operate, reconcile

from deckwatch.testing import check

HERE = Path(__file__).parent


@pytest.fixture
def reconciles(monkeypatch):
    """Counts the calls of the handler."""
    monkeypatch.setattr("controller.reconcile", spy := AsyncMock(wraps=reconcile))
    return spy


@pytest.fixture
async def fake(fake_cluster, reconciles):
    """A cluster in which the controller runs, and has dealt with the Foo of foo.yaml."""
    await fake_cluster.load(Foo, HERE / "foo.yaml")
    async with fake_cluster.running(operate):
        await fake_cluster.settle()
        yield fake_cluster


@pytest.fixture
def foos(fake):
    return fake.connect().resource("foos.example.com")


@pytest.fixture
def deployments(fake):
    return fake.connect().resource("deployments.apps")


def applies(fake):
    """The status of each write to a Deployment since the last call."""
    wanted = ("patch", "deployments.apps")
    return [it.status for it in fake.take_requests() if (it.verb, it.kind) == wanted]


async def test_a_foo_gets_a_deployment_that_it_owns(foos, deployments):
    foo, deployment = await foos.get("example"), await deployments.get("example-web")
    assert deployment["spec"]["replicas"] == 2
    assert [owner["uid"] for owner in deployment["metadata"]["ownerReferences"]] == [foo.uid]


async def test_scaling_a_foo_scales_its_deployment(fake, foos, deployments):
    await foos.patch("example", {"spec": {"replicas": 5}})
    await fake.settle()
    assert (await deployments.get("example-web"))["spec"]["replicas"] == 5


async def test_a_foo_mirrors_the_available_replicas(fake, foos, deployments):
    status = {"replicas": 2, "readyReplicas": 1, "availableReplicas": 1}
    await deployments.patch("example-web", {"status": status}, subresource="status")
    await fake.settle()
    assert (await foos.get("example"))["status"] == {"availableReplicas": 1}


async def test_a_renamed_deployment_leaves_no_old_one(fake, foos, deployments):
    await foos.patch("example", {"spec": {"deploymentName": "renamed"}})
    await fake.settle()
    assert [it.name for it in await deployments.list()] == ["renamed"]


async def test_a_change_by_hand_is_undone(fake, deployments):
    await deployments.patch("example-web", {"spec": {"replicas": 9}})
    await fake.settle()
    assert (await deployments.get("example-web"))["spec"]["replicas"] == 2


async def test_a_deployment_that_is_deleted_during_an_outage_comes_back(fake, deployments):
    async with fake.disconnected(expire_history=True):
        await deployments.delete("example-web")
        await fake.settle()
        assert await deployments.list() == []
    await fake.settle()
    assert [it.name for it in await deployments.list()] == ["example-web"]


async def test_a_refused_write_is_tried_again(fake, foos, deployments):
    applies(fake)
    fake.fail("patch", "deployments.apps", status=409, times=2)
    await foos.patch("example", {"spec": {"replicas": 3}})
    await fake.settle()
    assert applies(fake) == [409, 409, 200]
    assert (await deployments.get("example-web"))["spec"]["replicas"] == 3


async def test_a_foo_is_reconciled_again_after_five_minutes_and_nothing_is_written(
    fake, reconciles
):
    fake.take_requests()
    reconciles.reset_mock()
    await fake.advance(290)
    assert reconciles.await_count == 0
    await fake.advance(10)
    assert reconciles.await_count == 1
    assert [it for it in fake.take_requests() if it.verb == "patch"] == []


async def test_deleting_a_foo_deletes_its_deployment(fake, foos, deployments):
    await foos.delete("example")
    await fake.settle()
    assert await deployments.list() == []


async def test_no_fault_changes_the_outcome():
    async def scenario(fake, user):
        await fake.load(HERE / "foo.yaml")

    (await check(operate, scenario, load=[Foo])).raise_if_any()
