"""`ctx.prune` deletes what earlier reconciles applied, and nothing else."""

import asyncio

import pytest

import deckwatch
from tests.support.controllers import child, reconcile_once, running
from tests.support.manifests import database, secret
from tests.support.waiting import eventually

PROJECTIONS = [{}, {"metadata_only": True}, {"keep": ["type"]}]


@pytest.fixture
def primary(databases):
    return databases.create(database("main"))


@pytest.fixture
def once(kubeconfig, namespace, primary):
    """Runs a handler once on a new connection, as after a restart."""

    async def run(handler, owns=None, **options):
        async with deckwatch.connect(kubeconfig) as cluster:
            databases = cluster.watch("databases", namespace=namespace)
            controller = cluster.controller(databases, **{"name": "db"} | options)
            controller.owns(cluster.watch("secrets", namespace=namespace, **owns or {}))
            return await reconcile_once(cluster, controller, handler)

    return run


def applying(*names, prune=False, **options):
    async def handle(obj, ctx):
        for name in names:
            await ctx.apply(secret(name), **options)
        if prune:
            await ctx.prune()

    return handle


def owned(name, primary):
    reference = {"apiVersion": "example.com/v1", "kind": "Database", "name": "main"}
    reference |= {"uid": primary["metadata"]["uid"], "controller": True, "blockOwnerDeletion": True}
    return secret(name, a="1") | {"metadata": {"name": name, "ownerReferences": [reference]}}


@pytest.mark.parametrize("owns", PROJECTIONS, ids=str)
async def test_only_what_this_controllers_reconciles_applied_is_pruned(
    once, secrets, primary, owns
):
    async def make(obj, ctx):
        await applying("old", "wanted", "kept", "dry")(obj, ctx)
        await ctx.create(secret("created"))
        await ctx.create(secret("created-and-applied"))
        await ctx.apply(secret("created-and-applied", a="1"))
        await ctx.apply(secret("unowned"), owned=False)
        await ctx.apply(secret("users"), owned=False)

    async def prune(obj, ctx):
        await ctx.apply(secret("wanted"))
        await ctx.apply(secret("dry"), dry_run=True)
        with pytest.raises(deckwatch.InvalidError):
            await ctx.apply(secret("no name"), dry_run=True)
        ctx.keep(secret("kept"))
        ctx.keep(child("old"))
        await ctx.prune()

    secrets.create(owned("users", primary))
    secrets.apply(owned("released", primary), manager="db")
    await once(make)
    await once(applying("others"), name="other")
    await once(prune, owns)
    left = ["created", "created-and-applied", "kept", "others", "unowned", "users", "wanted"]
    assert secrets.names() == left


async def test_what_a_replaced_manager_applied_and_what_was_taken_back_is_pruned(
    once, secrets, primary
):
    secrets.create(owned("restored", {"metadata": {"uid": "from-the-backup"}}))
    secrets.create(owned("kopfs", primary), manager="kopf")
    await once(applying("former"), name="old")
    await once(applying("restored", "kopfs"), replaces=["kopf"])
    await once(applying(prune=True), replaces=["old", "kopf"])
    assert secrets.names() == []


async def test_the_children_of_timers_and_daemons_stay_and_those_cannot_prune(
    once, cluster, synced, secrets
):
    controller = cluster.controller(await synced("databases"), name="db")
    controller.owns(await synced("secrets"))
    refusals = {}

    def making(name):
        async def handle(obj, ctx):
            await ctx.apply(secret(name))
            try:
                await ctx.prune()
            except deckwatch.InvalidError as error:
                refusals[name] = str(error)

        return handle

    controller.every(0.05)(making("timer"))
    controller.daemon(making("daemon"))
    async with running(cluster, controller):
        await eventually(lambda: len(refusals) == 2)
    assert all(f"a {name} does not know" in text for name, text in refusals.items())
    await once(applying(prune=True))
    assert secrets.names() == ["daemon", "timer"]


@pytest.mark.parametrize(
    "body",
    [secret("no name"), {"metadata": {"name": "no-kind"}}, secret("a") | {"data": object()}],
    ids=["server", "core", "host"],
)
async def test_it_refuses_after_a_failed_apply(once, secrets, body):
    async def fail(obj, ctx):
        with pytest.raises((deckwatch.InvalidError, TypeError)):
            await ctx.apply(body)
        await ctx.apply(secret("new"))
        await ctx.prune()

    await once(applying("old"))
    with pytest.raises(deckwatch.InvalidError, match="cannot prune"):
        await once(fail)
    assert secrets.names() == ["new", "old"]


async def test_it_refuses_during_an_apply_and_after_its_reconcile(once, cluster, synced, secrets):
    async def together(obj, ctx):
        return await asyncio.gather(ctx.apply(secret("new")), ctx.prune(), return_exceptions=True)

    await once(applying("old"))
    _, refusal = await once(together)
    assert "still running" in str(refusal)
    controller, contexts = cluster.controller(await synced("databases"), name="db"), []
    controller.owns(await synced("secrets"))

    @controller.reconcile
    async def reconcile(obj, ctx):
        contexts.append(ctx)
        return deckwatch.Requeue() if len(contexts) == 1 else None

    async with running(cluster, controller):
        await eventually(lambda: len(contexts) == 2)
        with pytest.raises(deckwatch.InvalidError, match="has ended"):
            await contexts[0].prune()
    assert "old" in secrets.names()


async def test_it_refuses_a_field_manager_that_may_be_anothers(once, kubeconfig, namespace):
    with pytest.raises(deckwatch.InvalidError, match=r'"databases".*`name`'):
        await once(applying(prune=True), name=None)

    async with deckwatch.connect(kubeconfig, name="shared") as cluster:

        def controller(kind):
            made = cluster.controller(cluster.watch(kind, namespace=namespace))
            return made.owns(cluster.watch("secrets", namespace=namespace))

        first = controller("databases")
        await reconcile_once(cluster, first, applying("a", prune=True))
        with pytest.raises(deckwatch.InvalidError, match="another controller"):
            await reconcile_once(cluster, controller("databases.example.com"), applying(prune=True))


async def test_a_child_that_changed_hands_behind_the_cache_stays(fake_cluster):
    await fake_cluster.load(child("main"))
    cluster = fake_cluster.connect()
    secrets, names = cluster.resource("secrets"), ["adopted", "edited", "orphaned", "replaced"]
    controller = cluster.controller(cluster.watch("configmaps", namespace="default"), name="db")
    controller.owns(cluster.watch("secrets"))
    other = await cluster.resource("secrets").create(secret("other"))
    reference = {"apiVersion": "v1", "kind": "Secret", "name": "other", "uid": other.uid}

    async def change_and_prune(obj, ctx):
        async with fake_cluster.disconnected():
            await secrets.patch("orphaned", {"metadata": {"ownerReferences": None}})
            step = {"op": "add", "path": "/metadata/ownerReferences/-", "value": reference}
            await secrets.patch("adopted", [step], type="json")
            await secrets.patch("edited", {"stringData": {"a": "2"}})
            await secrets.delete("replaced")
            await secrets.create(secret("replaced"))
            await ctx.prune()

    await reconcile_once(cluster, controller, applying(*names))
    await fake_cluster.settle()
    controller = cluster.controller(cluster.watch("configmaps", namespace="default"), name="db")
    await reconcile_once(cluster, controller.owns(cluster.watch("secrets")), change_and_prune)
    assert [it.name for it in await secrets.list()] == ["adopted", "orphaned", "other", "replaced"]


async def test_a_primary_that_is_being_orphaned_loses_no_child(once, secrets, databases):
    async def prune_late(obj, ctx):
        databases.patch("main", {"metadata": {"finalizers": ["orphan"]}})
        databases.delete("main")
        await ctx.prune()

    await once(applying("old"))
    await once(prune_late)
    assert secrets.names() == ["old"]


@pytest.mark.parametrize("owns", PROJECTIONS, ids=str)
async def test_with_nothing_to_delete_it_makes_no_request(once, requests, owns):
    async def prune_twice(obj, ctx):
        await ctx.apply(secret("wanted"))
        await ctx.prune()
        requests.clear()
        await ctx.prune()
        return [it for it in requests.all() if it.query.get("fieldSelector") or it.verb == "delete"]

    await once(lambda obj, ctx: ctx.create(secret("password")))
    assert await once(prune_twice, owns) == []
