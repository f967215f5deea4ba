"""Children in another namespace than their primary, or in none."""

import contextlib
import json
import logging

import pytest

import deckwatch
from tests.support.admin import RBAC
from tests.support.controllers import child, reconcile_once, running
from tests.support.manifests import crd, database, secret, widget
from tests.support.waiting import eventually

LABEL, ANNOTATION = "deckwatch/owner-uid", "deckwatch/owner"


@pytest.fixture
def far(secrets, new_namespace):
    """The Secrets of another namespace."""
    return secrets.within(new_namespace())


@pytest.fixture
def primary(databases):
    return databases.create(database("main"))


@pytest.fixture
def new_controller(namespace, far):
    def make(cluster, kind="databases", watch=None, owns=None, name="db"):
        primaries = cluster.watch(kind, **{"namespace": namespace} | (watch or {}))
        children = cluster.watch("secrets", **{"namespace": far.namespace} | (owns or {}))
        return cluster.controller(primaries, name=name).owns(children)

    return make


@pytest.fixture
def once(cluster, new_controller, primary):
    return lambda handler, **how: reconcile_once(cluster, new_controller(cluster, **how), handler)


@pytest.fixture
def operator(kubeconfig, new_controller, far):
    """Runs a new replica that keeps a far Secret for each primary, named by any image."""

    @contextlib.asynccontextmanager
    async def run(kubeconfig=kubeconfig, options=None, **how):
        async with deckwatch.connect(kubeconfig) as cluster:
            controller = new_controller(cluster, **how)

            @controller.reconcile
            async def reconcile(obj, ctx):
                name = obj["spec"].get("image", obj.name)
                await ctx.apply(secret(name, a="1"), namespace=far.namespace)
                await ctx.prune()

            async with running(cluster, controller, **options or {}):
                yield cluster

    return run


def uid(stored):
    return stored["metadata"]["uid"]


def lookups(requests, name, plural="databases"):
    wanted = f"metadata.name={name}"
    return [it for it in requests.all(plural, "list") if it.query.get("fieldSelector") == wanted]


async def test_the_mark_is_as_clusters_store_it(once, far, primary, namespace):
    await once(lambda obj, ctx: ctx.apply(secret("a"), namespace=far.namespace))
    metadata = far.get("a")["metadata"]
    mark = {"resource": "databases.example.com", "key": f"{namespace}/main", "uid": uid(primary)}
    text = json.dumps(mark | {"child": f"secrets/{far.namespace}/a"}, separators=(",", ":"))
    assert metadata["labels"] == {LABEL: uid(primary)}
    assert metadata["annotations"] == {ANNOTATION: text}
    assert "ownerReferences" not in metadata


@pytest.mark.parametrize("owns", [{}, {"keep": ["type"]}, {"labels": LABEL}], ids=str)
async def test_a_far_child_is_repaired_pruned_and_cleaned_up(
    operator, far, primary, databases, owns
):
    async with operator(owns=owns):
        await eventually(far.names)
        far.delete("main")
        await eventually(far.names)
        databases.patch("main", {"spec": {"image": "renamed"}})
        await eventually(lambda: far.names() == ["renamed"])
        databases.delete("main")
        await eventually(lambda: not far.names())


async def test_a_cluster_scoped_child_is_pruned_and_cleaned_up(
    cluster, synced, admin, namespace, databases, primary
):
    roles = admin.resource("clusterroles", None, RBAC)
    controller = cluster.controller(await synced("databases"), name="db")
    controller.owns(cluster.watch("clusterroles", labels=LABEL))

    def ours():
        return [it for it in roles.names() if it.startswith(namespace)]

    @controller.reconcile
    async def reconcile(obj, ctx):
        metadata = {"name": f"{namespace}:{obj['spec'].get('image', 'a')}"}
        await ctx.apply({"apiVersion": RBAC, "kind": "ClusterRole", "metadata": metadata})
        await ctx.prune()

    async with running(cluster, controller):
        await eventually(ours)
        databases.patch("main", {"spec": {"image": "b"}})
        await eventually(lambda: ours() == [f"{namespace}:b"])
        databases.delete("main")
        await eventually(lambda: not ours())


async def test_the_guard_refuses_what_is_not_this_primarys(once, far, databases):
    async def claim(obj, ctx):
        await ctx.apply(secret("taken"), namespace=far.namespace)

    async def refused(obj, ctx):
        for name, options in ("copy", {}), ("taken", {"adopt": True}), ("near", {"adopt": True}):
            before = far.get(name)
            with pytest.raises(deckwatch.ConflictError):
                await ctx.apply(secret(name, a="1"), namespace=far.namespace, **options)
            assert far.get(name) == before
        return await ctx.apply(secret("copy"), namespace=far.namespace, adopt=True)

    databases.create(database("other"))
    await once(claim, watch={"fields": "metadata.name=other"})
    marks = {key: far.get("taken")["metadata"][key] for key in ("labels", "annotations")}
    far.create({"metadata": {"name": "copy"} | marks})
    namesake = {"apiVersion": "example.com/v1", "kind": "Database", "name": "main", "uid": "0"}
    far.create({"metadata": {"name": "near", "ownerReferences": [namesake | {"controller": True}]}})
    adopted = await once(refused, watch={"fields": "metadata.name=main"})
    assert adopted.labels[LABEL] == uid(databases.get("main"))


async def test_an_object_that_a_user_made_from_a_deleted_child_is_not_the_child(once, far):
    def apply(obj, ctx):
        return ctx.apply(secret("a", key="ours"), namespace=far.namespace)

    await once(apply)
    marks = {key: far.get("a")["metadata"][key] for key in ("name", "labels", "annotations")}
    far.delete("a")
    before = far.create({"metadata": marks})
    with pytest.raises(deckwatch.ConflictError, match="adopt=True"):
        await once(apply, owns={"labels": LABEL})
    assert far.get("a") == before


@pytest.mark.parametrize("owns", [{}, {"keep": ["type"]}], ids=str)
async def test_a_deletion_while_nothing_ran_takes_the_children_and_no_copy(
    once, cluster, new_controller, far, databases, admin, owns
):
    async def make(obj, ctx):
        for name in ("adopted", "applied", "orphaned", "remade", "shared"):
            await ctx.apply(secret(name), namespace=far.namespace)
        await ctx.create(secret("z-created"), namespace=far.namespace)

    def metadata_of(name, *keys):
        stored = far.get(name)["metadata"]
        return {key: stored[key] for key in ("labels", "annotations", *keys)}

    await once(make)
    await once(lambda obj, ctx: ctx.apply(secret("others"), namespace=far.namespace), name="other")
    maps = admin.resource("configmaps", far.namespace)
    far.create({"metadata": metadata_of("applied", "managedFields") | {"name": "copy"}})
    owner = maps.create({"metadata": metadata_of("applied", "managedFields", "name")})
    reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": "applied", "uid": uid(owner)}
    far.patch("adopted", {"metadata": {"ownerReferences": [reference | {"controller": True}]}})
    far.patch("shared", {"metadata": {"ownerReferences": [reference]}})
    far.label("orphaned", **{LABEL: None})
    remade = metadata_of("remade", "name")
    far.delete("remade")
    far.create({"metadata": remade})
    databases.delete("main")

    controller = new_controller(cluster, owns=owns)
    controller.owns(cluster.watch("configmaps", namespace=far.namespace))
    controller.reconcile(make)
    async with running(cluster, controller):
        await eventually(lambda: "z-created" not in far.names())
    assert far.names() == ["adopted", "copy", "orphaned", "others", "remade", "shared"]
    assert maps.names() == ["applied"]


async def test_a_primary_outside_the_selector_keeps_its_children_until_it_is_deleted(
    operator, far, primary, databases, requests
):
    databases.label("main", app="db")
    async with operator(watch={"labels": "app=db"}):
        await eventually(far.names)
        databases.label("main", app=None)
        await eventually(lambda: len(lookups(requests, "main")) >= 2)
        assert far.names() == ["main"]
        databases.delete("main")
        await eventually(lambda: not far.names())


async def test_a_forbidden_lookup_is_no_word_on_the_primary(
    operator, far, primary, databases, admin, user, new_kubeconfig, new_namespace, logs
):
    async with operator():
        await eventually(far.names)
    databases.delete("main")
    elsewhere = new_namespace()
    admin.grant(user, elsewhere, "databases", ["list", "watch"])
    admin.grant(user, far.namespace, "secrets", ["list", "watch", "delete"])
    async with operator(new_kubeconfig(user=user), watch={"namespace": elsewhere}):
        await eventually(lambda: "leaves far children" in logs())
    assert far.names() == ["main"]


async def test_a_missing_kind_is_no_word_on_the_primary(operator, far, admin, namespace, logs):
    admin.install_crd(crd("far.example.com", "Widget"))
    widgets = admin.resource("widgets", namespace, "far.example.com/v1")
    widgets.create(widget("main") | {"apiVersion": "far.example.com/v1"})
    definitions = admin.resource("customresourcedefinitions", None, "apiextensions.k8s.io/v1")
    [version] = definitions.get("widgets.far.example.com")["spec"]["versions"]
    widgets.label("main", app="db")
    try:
        async with operator(kind="widgets.far.example.com", watch={"labels": "app=db"}):
            await eventually(far.names)
            widgets.label("main", app=None)
            unserved = {"spec": {"versions": [version | {"served": False}]}}
            definitions.patch("widgets.far.example.com", unserved)
            await eventually(lambda: "cannot clean up far children" in logs(logging.WARNING))
        assert far.names() == ["main"]
    finally:
        definitions.patch("widgets.far.example.com", {"spec": {"versions": [version]}})
        admin.remove_crd("widgets.far.example.com")


async def test_a_primary_that_is_made_again_takes_back_what_it_applies(
    once, operator, far, databases
):
    async def make(obj, ctx):
        for name in ("main", "unwanted"):
            await ctx.apply(secret(name), namespace=far.namespace)

    await once(make)
    before = far.get("main")
    databases.delete("main")
    successor = databases.create(database("main"))
    async with operator():
        await eventually(lambda: far.names() == ["main"])
    after = far.get("main")
    assert (uid(after), after["metadata"]["labels"]) == (uid(before), {LABEL: uid(successor)})


async def test_an_orphaning_deletion_leaves_the_children(operator, far, primary, databases):
    async with operator():
        await eventually(far.names)
        databases.patch("main", {"metadata": {"finalizers": ["orphan"]}})
        databases.delete("main")
        databases.patch("main", {"metadata": {"finalizers": None}})
        await eventually(lambda: "labels" not in far.get("main")["metadata"])
    assert "annotations" not in far.get("main")["metadata"]


async def test_with_shards_a_far_child_is_with_its_primarys_replica(
    operator, far, databases, requests
):
    names = [f"db-{at}" for at in range(8)]
    options = {"lease": "db", "shards": 4, "election": {"retry_period": 0.1}}
    how = {"options": options, "watch": {"shard_by": "uid"}, "owns": {"shard_by": "owner"}}
    async with operator(**how) as one, operator(**how) as other:
        await eventually(lambda: [len(it.health.shards or []) for it in (one, other)] == [2, 2])
        for name in names:
            databases.create(database(name))
        await eventually(lambda: far.names() == names)
        for name in names:
            far.delete(name)
        await eventually(lambda: far.names() == names)
        for name in names[:4]:
            databases.delete(name)
        await eventually(lambda: far.names() == names[4:])
        assert {it.path.split("/")[-1] for it in requests.all("secrets", "delete")} == {*names[:4]}
    for name in names[4:]:
        databases.delete(name)
    async with operator(**how):
        await eventually(lambda: not far.names())


async def test_a_replica_that_stands_by_cleans_nothing_up(
    operator, far, primary, databases, admin, namespace, requests
):
    async with operator():
        await eventually(far.names)
    databases.delete("main")
    leases = admin.resource("leases", namespace, "coordination.k8s.io/v1")
    held = {"holderIdentity": "another", "leaseDurationSeconds": 600}
    leases.create({"metadata": {"name": "db"}, "spec": held})
    async with operator(options={"lease": "db", "election": {"retry_period": 0.05}}):
        await eventually(lambda: len(requests.all("leases", "get")) >= 5)
        assert far.names() == ["main"]
        leases.patch("db", {"spec": {"holderIdentity": ""}})
        await eventually(lambda: not far.names())


async def test_a_far_child_that_would_be_left_behind_is_refused(once, far, new_namespace):
    def labelled(**metadata):
        return secret("a") | {"metadata": {"labels": {"app": "db"}} | metadata}

    async def write(obj, ctx):
        there = {"namespace": far.namespace}
        refused = [
            ("`owns`", ctx.apply, child("a", {"app": "db"}), there),
            ("`owns`", ctx.apply, secret("a"), there),
            ("`owns`", ctx.create, labelled(name="a"), {"namespace": new_namespace()}),
            ("metadata.name", ctx.create, labelled(generateName="a-"), there),
            ("field_manager", ctx.apply, labelled(name="a"), there | {"field_manager": "mine"}),
        ]
        for advice, call, body, options in refused:
            with pytest.raises(deckwatch.InvalidError, match=f"cannot own.*{advice}"):
                await call(body, **options)
        await ctx.apply(labelled(name="a"), **there)

    await once(write, owns={"labels": "app=db"})
    assert far.names() == ["a"]


async def test_keep_spares_a_far_child_by_its_name(once, far):
    async def make(obj, ctx):
        for name in "ab":
            await ctx.apply(secret(name), namespace=far.namespace)

    async def prune(obj, ctx):
        ctx.keep(secret("a"))
        await ctx.prune()

    await once(make)
    await once(prune)
    assert far.names() == ["a"]
