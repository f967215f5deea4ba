"""An apply changes no object but the primary's own child."""

import asyncio
import logging

import pytest

import deckwatch
from tests.support.controllers import child, reconcile_once, running
from tests.support.manifests import configmap, database, secret
from tests.support.waiting import eventually


@pytest.fixture
def primary(databases):
    return databases.create(database("main"))


@pytest.fixture
def once(cluster, synced, primary):
    """Runs a handler once, in a new controller that watches the Secrets only if told to."""

    async def run(handler, watched=False, **options):
        controller = cluster.controller(await synced("databases"), **{"name": "db"} | options)
        if watched:
            controller.owns(await synced("secrets"))
        return await reconcile_once(cluster, controller, handler)

    return run


def applying(body=None, **options):
    return lambda obj, ctx: ctx.apply(body or secret("db", password="ours"), **options)


def owned_by(name, uid="0", kind="Database"):
    reference = {"apiVersion": "example.com/v1", "kind": kind, "name": name, "uid": uid}
    body = secret("db", password="theirs")
    body["metadata"]["ownerReferences"] = [reference | {"controller": True}]
    return body


def owners(stored):
    return [it["uid"] for it in stored["metadata"].get("ownerReferences", [])]


def managers(stored):
    return sorted(it["manager"] for it in stored["metadata"]["managedFields"])


@pytest.mark.parametrize("watched", [False, True])
async def test_a_users_object_is_left_as_it_is(once, secrets, watched):
    before = secrets.create(secret("db", password="theirs"))
    with pytest.raises(deckwatch.ConflictError, match=r'secrets "test-\d+/db".*adopt=True'):
        await once(applying(), watched)
    assert secrets.get("db") == before


async def test_a_version_in_the_body_does_not_get_past_the_guard(once, secrets):
    before = secrets.create(secret("db", password="theirs"))
    with pytest.raises(deckwatch.ConflictError, match="adopt=True"):
        await once(applying(before | {"stringData": {"password": "ours"}}))
    assert secrets.get("db") == before


async def test_adopt_takes_an_object_that_has_no_controller(once, secrets, primary):
    secrets.create(secret("db", password="theirs"))
    await once(applying(adopt=True))
    stored = secrets.get("db")
    assert (stored["data"], owners(stored)) == (
        {"password": "b3Vycw=="},
        [primary["metadata"]["uid"]],
    )


@pytest.mark.parametrize(("kind", "name"), [("Database", "other"), ("Widget", "main")])
async def test_nothing_takes_the_child_of_another_controller(once, secrets, kind, name):
    before = secrets.create(owned_by(name, kind=kind))
    with pytest.raises(deckwatch.ConflictError, match=f'{kind} "{name}" controls it.*adopt=True'):
        await once(applying(adopt=True))
    assert secrets.get("db") == before


async def test_of_primaries_that_race_for_a_name_one_gets_it(
    cluster, synced, databases, configmaps
):
    uids = {f"p{at}": databases.create(database(f"p{at}"))["metadata"]["uid"] for at in range(8)}
    controller = cluster.controller(await synced("databases"), name="db", workers=8)
    begun, outcomes = set(), {}

    @controller.reconcile
    async def reconcile(obj, ctx):
        begun.add(obj.name)
        await eventually(lambda: len(begun) == 8)
        try:
            outcomes[obj.name] = await ctx.apply(child("shared", by=obj.name))
        except deckwatch.ConflictError:
            outcomes[obj.name] = None

    async with running(cluster, controller):
        await eventually(lambda: len(outcomes) == 8)
    [winner] = [name for name, made in outcomes.items() if made]
    stored = configmaps.get("shared")
    assert (stored["data"], owners(stored)) == ({"by": winner}, [uids[winner]])


async def test_a_child_is_taken_back_after_a_restore(once, secrets, primary):
    secrets.create(owned_by("main", uid="from-the-backup"))
    await once(applying(), name=None)
    assert owners(secrets.get("db")) == [primary["metadata"]["uid"]]


async def test_an_orphan_is_taken_back_only_by_a_controller_with_a_name(once, secrets, primary):
    def orphan():
        secrets.patch("db", {"metadata": {"ownerReferences": None}})

    await once(applying())
    orphan()
    await once(applying())
    assert owners(secrets.get("db")) == [primary["metadata"]["uid"]]

    secrets.delete("db")
    await once(applying(), name=None)
    orphan()
    with pytest.raises(deckwatch.ConflictError):
        await once(applying(), name=None)


async def test_a_primary_that_was_replaced_takes_no_child_from_its_successor(
    once, secrets, databases
):
    async def outlive(obj, ctx):
        databases.delete("main")
        successor = databases.create(database("main"))["metadata"]["uid"]
        before = secrets.create(owned_by("main", successor))
        with pytest.raises(deckwatch.NotFoundError):
            await ctx.apply(secret("db", password="stale"))
        assert secrets.get("db") == before

    await once(outlive)


async def test_a_running_reconcile_does_not_undo_an_orphaning(once, secrets, databases):
    async def apply_twice(obj, ctx):
        await ctx.apply(secret("db", password="ours"))
        databases.patch("main", {"metadata": {"finalizers": ["orphan"]}})
        databases.delete("main")
        secrets.patch("db", {"metadata": {"ownerReferences": None}})
        with pytest.raises(deckwatch.NotFoundError):
            await ctx.apply(secret("db", password="ours"))

    await once(apply_twice)
    assert owners(secrets.get("db")) == []


async def test_an_apply_that_is_not_owned_is_not_guarded(once, secrets):
    secrets.create(secret("db", password="theirs"))
    await once(applying(owned=False))
    stored = secrets.get("db")
    assert (stored["data"], owners(stored)) == ({"password": "b3Vycw=="}, [])


@pytest.mark.parametrize("watched", [False, True])
async def test_each_apply_of_a_known_child_is_one_request(
    cluster, synced, primary, requests, watched
):
    controller, rounds = cluster.controller(await synced("databases"), name="db"), []
    if watched:
        controller.owns(await synced("secrets"), when=lambda _: False)

    @controller.reconcile
    async def reconcile(obj, ctx):
        rounds.append(await ctx.apply(secret("db", round=str(len(rounds)))))
        return deckwatch.Requeue() if len(rounds) < 3 else None

    async with running(cluster, controller):
        await eventually(lambda: len(rounds) == 3)
    assert len(requests.all("secrets", "patch")) == 3


async def test_the_guard_needs_only_the_listed_rights(
    admin, user, namespace, new_kubeconfig, secrets, primary, databases
):
    admin.grant(user, namespace, "databases/status", ["patch"])
    admin.grant(user, namespace, "databases", ["list", "watch"])
    admin.grant(user, namespace, "secrets", ["patch", "create"])
    secrets.create(owned_by("main", uid="from-the-backup"))
    secrets.create(secret("theirs"))

    async def write(obj, ctx):
        await ctx.apply(secret("db"))
        await ctx.apply(secret("new"))
        with pytest.raises(deckwatch.ConflictError, match="adopt=True"):
            await ctx.apply(secret("theirs"))
        databases.label("main", changed="meanwhile")
        await ctx.status({"phase": "Ready"})

    async with deckwatch.connect(new_kubeconfig(user=user)) as cluster:
        controller = cluster.controller(cluster.watch("databases", namespace=namespace), name="db")
        await reconcile_once(cluster, controller, write)
    assert databases.get("main")["status"] == {"phase": "Ready"}


async def test_an_apply_to_anything_but_a_child_needs_a_chosen_name(once, cluster, configmaps):
    before = configmaps.create(configmap("shared"))
    with pytest.raises(deckwatch.InvalidError, match=r'`name`.*"databases"'):
        await once(applying(child("shared", a="1"), owned=False), name=None)
    with pytest.raises(deckwatch.InvalidError, match=r'`name`.*"databases"'):
        await once(applying(database("main", replicas=1)), name=None)
    with pytest.raises(deckwatch.InvalidError, match=r'`name`.*"deckwatch"'):
        await cluster.resource("configmaps").apply(configmap("shared", a="1"))
    assert configmaps.get("shared") == before
    await once(applying(child("shared", a="1"), owned=False, field_manager="mine"), name=None)


async def test_the_name_of_a_connection_is_its_manager_and_its_agent(
    kubeconfig, namespace, primary, configmaps, requests
):
    async with deckwatch.connect(kubeconfig, name="db operator") as cluster:
        await cluster.resource("configmaps").apply(configmap("a", size="1"))
        controller = cluster.controller(cluster.watch("databases", namespace=namespace))
        await reconcile_once(cluster, controller, applying(child("b", size="1"), owned=False))
    assert [managers(configmaps.get(name)) for name in "ab"] == [["db operator"]] * 2
    agents = {it.agent for it in requests.all("configmaps", "patch")}
    assert agents == {f"db-operator deckwatch/{deckwatch.__version__}"}


@pytest.mark.parametrize("pruning", [{}, {"drop": ["metadata.managedFields"]}])
async def test_a_controller_that_gains_a_name_takes_over_its_fields(
    once, cluster, synced, configmaps, pruning
):
    await once(applying(child("db", kept="1", dropped="1")), name=None)
    controller = cluster.controller(await synced("databases"), name="db").owns(
        await synced(**pruning)
    )
    await reconcile_once(cluster, controller, applying(child("db", kept="1")))
    stored = configmaps.get("db")
    assert (stored["data"], managers(stored)) == ({"kept": "1"}, ["db"])


@pytest.mark.parametrize("owned", [True, False])
async def test_replaces_drops_the_keys_that_kopf_made_but_not_its_finalizer(
    once, secrets, primary, owned
):
    made = owned_by("main", primary["metadata"]["uid"])
    made["metadata"]["finalizers"] = ["kopf.zalando.org/KopfFinalizerMarker"]
    made["stringData"]["old"] = "1"
    secrets.create(made, manager="kopf")
    secrets.patch("db", {"stringData": {"users": "1"}})
    await once(applying(owned=owned), replaces=["kopf"])
    stored = secrets.get("db")
    assert sorted(stored["data"]) == ["password", "users"]
    assert stored["metadata"]["finalizers"] == made["metadata"]["finalizers"]
    assert owners(stored) == [primary["metadata"]["uid"]]


async def test_replaces_does_not_erase_a_primary_that_the_old_manager_created(once, databases):
    databases.delete("main")
    databases.create(database("main", replicas=3), manager="kopf")
    label = {
        "apiVersion": "example.com/v1",
        "kind": "Database",
        "metadata": {"name": "main", "labels": {"a": "b"}},
    }
    await once(applying(label), replaces=["kopf"])
    assert databases.get("main")["spec"] == {"replicas": 3}


async def test_a_key_that_leaves_string_data_goes(once, cluster, secrets):
    await once(applying(secret("db", a="1", b="2")))
    await once(applying(secret("db", a="1")))
    for keys in ({"a": "1", "b": "2"}, {"a": "1"}):
        await cluster.resource("secrets").apply(secret("plain", **keys), field_manager="mine")
    assert secrets.get("db")["data"] == secrets.get("plain")["data"] == {"a": "MQ=="}


async def test_children_in_format_1_are_not_rewritten_and_lose_a_key_when_told(
    once, secrets, primary
):
    body = owned_by("main", primary["metadata"]["uid"]) | {"stringData": {"a": "1", "b": "2"}}
    body["metadata"]["ownerReferences"][0]["blockOwnerDeletion"] = True
    before = secrets.apply(body, manager="databases")
    # A write in a later second would show in the time of the manager's entry.
    await asyncio.sleep(1)
    await once(applying(secret("db", a="1", b="2")), name=None)
    assert secrets.get("db") == before
    await once(applying(secret("db", a="1")), name=None)
    assert secrets.get("db")["data"] == {"a": "MQ=="}


async def test_a_refused_child_is_logged_and_retried(cluster, synced, primary, secrets, logs):
    secrets.create(secret("db", password="theirs"))
    controller = cluster.controller(await synced("databases"), name="db")

    @controller.reconcile
    async def reconcile(obj, ctx):
        await ctx.apply(secret("db", password="ours"))

    async with running(cluster, controller):
        await eventually(lambda: "adopt=True" in logs(logging.ERROR))
        secrets.delete("db")
        await eventually(secrets.names)


async def test_replaces_does_not_erase_an_object_that_is_no_child(once, secrets):
    secrets.create(secret("db", password="theirs"), manager="kopf")
    note = secret("db") | {"metadata": {"name": "db", "annotations": {"seen": "yes"}}}
    await once(applying(note, owned=False), replaces=["kopf"])
    assert list(secrets.get("db")["data"]) == ["password"]


@pytest.mark.parametrize("owned", [True, False])
async def test_a_handover_comes_first_if_the_old_fields_clash(
    cluster, synced, admin, namespace, primary, owned
):
    def service(port):
        spec = {"clusterIP": "None", "ports": [{"name": "http", "port": port}]}
        return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "db"}, "spec": spec}

    for options, port in ({"name": "old"}, 80), ({"name": "new", "replaces": ["old"]}, 8080):
        controller = cluster.controller(await synced("databases"), **options)
        controller.owns(await synced("services", keep=["spec"]))
        await reconcile_once(cluster, controller, applying(service(port), owned=owned))
    stored = admin.resource("services", namespace).get("db")
    assert [it["port"] for it in stored["spec"]["ports"]] == [8080]


async def test_a_finalizer_can_apply_an_orphaned_child_which_stays_orphaned(
    cluster, synced, secrets, databases, primary
):
    controller = cluster.controller(await synced("databases"), name="db")
    controller.reconcile(applying())

    @controller.finalize("example.com/drain")
    async def drain(obj, ctx):
        secrets.patch("db", {"metadata": {"ownerReferences": None}})
        await ctx.apply(secret("db", password="1"))

    async with running(cluster, controller):
        await eventually(secrets.names)
        databases.delete("main")
        await eventually(lambda: not databases.names())
    assert (owners(secrets.get("db")), secrets.get("db")["data"]) == ([], {"password": "MQ=="})
