"""The replicator's tests. They need pytest-asyncio in its "auto" mode, and no cluster."""

import runpy
from pathlib import Path

import pytest

from deckwatch.testing import check

operate = runpy.run_path(str(Path(__file__).with_name("controller.py")))["operate"]
SHOP, NOT_SHARED = {"example.com/share": "shop"}, {"example.com/share": None}


def manifest(kind, name, labels=None, **metadata):
    metadata |= {"name": name, "labels": labels or {}}
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata}


@pytest.fixture
async def fake(fake_cluster):
    """The Secret vault/login is shared with the namespaces a and b, and not with c."""
    await fake_cluster.load(
        *(manifest("Namespace", name, SHOP) for name in ("a", "b", "vault")),
        manifest("Namespace", "c", {"example.com/share": "bank"}),
        manifest("Secret", "login", SHOP, namespace="vault") | {"data": {"key": "MQ=="}},
    )
    return fake_cluster


@pytest.fixture
def secrets(fake):
    return fake.connect().resource("secrets")


@pytest.fixture
def copies(fake, secrets):
    """The data of each Secret "login" but the source, by namespace."""

    async def read(**options):
        await fake.settle(**options)
        found = [it for name in "abcd" for it in await secrets.list(namespace=name)]
        return {it.namespace: it["data"]["key"] for it in found}

    return read


async def test_copies_follow_their_source_and_undo_a_change_by_hand(fake, secrets, copies):
    async with fake.running(operate):
        assert await copies() == {"a": "MQ==", "b": "MQ=="}
        await secrets.patch("vault/login", {"data": {"key": "Mg=="}})
        assert await copies() == {"a": "Mg==", "b": "Mg=="}
        await secrets.patch("a/login", {"data": {"key": "Mw=="}})
        await secrets.delete("b/login")
        assert await copies() == {"a": "Mg==", "b": "Mg=="}


async def test_copies_follow_namespaces(fake, copies):
    namespaces = fake.connect().resource("namespaces")
    async with fake.running(operate):
        await fake.settle()
        await namespaces.create(manifest("Namespace", "d", SHOP))
        await namespaces.patch("a", {"metadata": {"labels": NOT_SHARED}})
        assert list(await copies()) == ["b", "d"]


async def test_a_secret_that_is_no_longer_shared_has_no_copies(fake, secrets, copies):
    async with fake.running(operate):
        await fake.settle()
        await secrets.patch("vault/login", {"metadata": {"labels": NOT_SHARED}})
        assert await copies() == {}


async def test_copies_go_with_a_source_that_was_deleted_while_nothing_ran(fake, secrets, copies):
    async with fake.running(operate):
        assert list(await copies()) == ["a", "b"]
    await secrets.delete("vault/login")
    async with fake.running(operate):
        assert await copies() == {}


async def test_a_users_secret_is_left_alone_and_holds_up_no_other_copy(fake, secrets, copies):
    await fake.load(manifest("Secret", "login", namespace="a") | {"data": {"key": "eA=="}})
    async with fake.running(operate):
        assert await copies(allow_failures=True) == {"a": "eA==", "b": "MQ=="}
        await secrets.delete("vault/login")
        assert await copies() == {"a": "eA=="}


async def test_no_fault_changes_the_outcome():
    async def scenario(fake, user):
        await user.resource("secrets", "vault").create(manifest("Secret", "login", SHOP))
        await user.resource("secrets").delete("vault/login")

    spaces = [manifest("Namespace", name, SHOP) for name in ("a", "vault")]
    (await check(operate, scenario, load=spaces)).raise_if_any()
