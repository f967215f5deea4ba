"""A write reaches the object that was meant, and "gone" is the server's word alone."""

import itertools
import logging
import threading

import pytest

import deckwatch
from tests.support.admin import ApiError
from tests.support.controllers import reconcile_once, running
from tests.support.manifests import configmap, crd, database, pod, widget
from tests.support.waiting import eventually, eventually_blocking

LABEL = {"metadata": {"labels": {"seen": "yes"}}}
NAMED = {"apiVersion": "example.com/v1", "kind": "Database", "metadata": {"name": "main"}}
STATUS = {"status": {"phase": "Stale"}}
ADD_LABELS = [{"op": "add", "path": "/metadata/labels", "value": {"seen": "yes"}}]
ADD_STATUS = [{"op": "add", "path": "/status", "value": STATUS["status"]}]
WRITES = {
    "status": lambda obj, ctx: ctx.status({"phase": "Stale"}),
    "patch": lambda obj, ctx: ctx.patch(LABEL),
    "patch of the object": lambda obj, ctx: ctx.patch(obj, LABEL),
    "patch by name": lambda obj, ctx: ctx.patch("databases", "main", LABEL),
    "JSON patch": lambda obj, ctx: ctx.patch(ADD_LABELS, type="json"),
    "apply": lambda obj, ctx: ctx.apply(NAMED | {"metadata": {"name": "main"} | LABEL["metadata"]}),
    "patch of the status": lambda obj, ctx: ctx.patch(STATUS, subresource="status"),
    "JSON patch of the status": lambda obj, ctx: ctx.patch(
        ADD_STATUS, type="json", subresource="status"
    ),
    "apply of the status": lambda obj, ctx: ctx.apply(NAMED | STATUS, subresource="status"),
}


@pytest.fixture
async def controller(cluster, synced, databases):
    databases.create(database("main", replicas=1))
    return cluster.controller(await synced("databases"), name="db")


@pytest.mark.parametrize("write", WRITES)
async def test_a_write_reaches_a_primary_that_has_only_changed(
    cluster, controller, databases, write
):
    async def handler(obj, ctx):
        before = databases.patch("main", {"spec": {"replicas": 2}})
        return before, await WRITES[write](obj, ctx)

    before, after = await reconcile_once(cluster, controller, handler)
    assert after["spec"] == before["spec"]
    assert after.labels == {"seen": "yes"} or after["status"] == {"phase": "Stale"}


@pytest.mark.parametrize("write", WRITES)
async def test_no_write_reaches_a_primary_that_was_made_again(
    cluster, controller, databases, write
):
    async def handler(obj, ctx):
        databases.delete("main")
        successor = databases.create(database("main"))
        with pytest.raises(deckwatch.NotFoundError):
            await WRITES[write](obj, ctx)
        await ctx.delete(obj)
        await ctx.delete("databases", "main")
        assert databases.get("main") == successor

    await reconcile_once(cluster, controller, handler)


@pytest.mark.parametrize("write", WRITES)
async def test_a_write_to_a_deleted_primary_ends_the_reconcile_quietly(
    cluster, controller, databases, logs, write
):
    @controller.reconcile
    async def reconcile(obj, ctx):
        databases.delete("main")
        await WRITES[write](obj, ctx)
        raise AssertionError("the write went through")

    async with running(cluster, controller):
        await eventually(lambda: 'result="success"} 1' in cluster.metrics())
    assert (databases.names(), logs(logging.WARNING)) == ([], "")


async def test_a_write_that_was_given_another_object_is_bound_to_it(
    cluster, controller, configmaps
):
    async def handler(obj, ctx):
        old = configmaps.create(configmap("a"))
        configmaps.delete("a")
        new = configmaps.create(configmap("a"))
        with pytest.raises(deckwatch.NotFoundError):
            await ctx.patch(old, LABEL)
        assert await ctx.delete(old) is None
        assert configmaps.get("a") == new

    await reconcile_once(cluster, controller, handler)


async def test_a_status_gets_through_while_another_writer_is_busy(cluster, controller, databases):
    stop = threading.Event()

    def churn():
        for count in itertools.takewhile(lambda _: not stop.is_set(), range(5000)):
            databases.label("main", count=str(count))

    async def handler(obj, ctx):
        for count in range(30):
            await ctx.status({"readyReplicas": count, "sizes": {"a": count}})

    (writer := threading.Thread(target=churn)).start()
    try:
        await reconcile_once(cluster, controller, handler)
    finally:
        stop.set()
        writer.join()
    assert databases.get("main")["status"] == {"readyReplicas": 29, "sizes": {"a": 29}}


async def test_a_missing_status_subresource_is_not_taken_for_a_deletion(
    cluster, synced, widgets, logs
):
    widgets.create(widget("a"))
    controller = cluster.controller(await synced("widgets.example.com"))

    @controller.reconcile
    async def reconcile(obj, ctx):
        await ctx.status({"phase": "Ready"})

    async with running(cluster, controller):
        await eventually(lambda: "no status subresource" in logs(logging.ERROR))


@pytest.fixture
def moving(admin, namespace):
    """A kind in v2 and v1, with the object "a", and a function that stops serving v2."""
    group = f"moving-{namespace}.example.com"
    admin.install_crd(crd(group, "Mover", versions=["v1", "v2"]))
    movers = admin.resource("movers", namespace, f"{group}/v1")
    movers.create({"apiVersion": f"{group}/v1", "kind": "Mover", "metadata": {"name": "a"}})

    def is_gone():
        try:
            admin.request("GET", f"/apis/{group}/v2")
        except ApiError:
            [listed] = [it for it in admin.request("GET", "/apis")["groups"] if it["name"] == group]
            return len(listed["versions"]) == 1

    def retire():
        path = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/movers.{group}"
        step = {"op": "replace", "path": "/spec/versions/1/served", "value": False}
        admin.request("PATCH", path, [step], "application/json-patch+json")
        eventually_blocking(is_gone)

    yield f"movers.{group}", movers, retire
    admin.remove_crd(f"movers.{group}")


@pytest.mark.parametrize(
    "read", [lambda it: it.get("a"), lambda it: it.list()], ids=["get", "list"]
)
async def test_a_read_follows_a_kind_to_the_version_that_is_served(cluster, moving, read):
    kind, _, retire = moving
    resource = cluster.resource(kind)
    before = await resource.get("a")
    assert before["apiVersion"].endswith("/v2")
    retire()
    assert await read(resource)
    with pytest.raises(deckwatch.InvalidError, match="in version v1"):
        await cluster.resource(f"{before['apiVersion']}/Mover").get("a")


@pytest.mark.parametrize("by_object", [False, True])
async def test_a_deletion_follows_it_too(cluster, controller, moving, by_object):
    kind, movers, retire = moving

    async def handler(obj, ctx):
        found = await cluster.resource(kind).get("a")
        retire()
        await (ctx.delete(found) if by_object else ctx.delete(kind, "a"))

    await reconcile_once(cluster, controller, handler)
    assert movers.names() == []


async def test_a_plural_of_two_groups_is_an_error_unless_one_is_built_in(
    admin, cluster, namespace, pods
):
    groups = [f"{side}-{namespace}.example.com" for side in "ab"]
    definitions = [crd(group, "Twin") for group in groups] + [crd(groups[0], "Pod")]
    for definition in definitions:
        admin.install_crd(definition)
    try:
        pods.create(pod("a"))
        assert (await cluster.resource("pods").get("a"))["apiVersion"] == "v1"
        with pytest.raises(deckwatch.InvalidError, match=f"twins.{groups[0]} or twins.{groups[1]}"):
            await cluster.resource("twins").list()
        with pytest.raises(deckwatch.InvalidError, match="could mean"):
            await cluster.watch("twins").synced()
        assert await cluster.resource(f"twins.{groups[1]}").list() == []
    finally:
        for definition in definitions:
            admin.remove_crd(definition["metadata"]["name"])


async def test_a_deleted_job_does_not_orphan_its_pods(cluster, controller, admin, namespace):
    jobs, template = admin.resource("jobs", namespace, "batch/v1"), pod("a")
    template["spec"]["restartPolicy"] = "Never"
    job = jobs.create({"metadata": {"name": "a"}, "spec": {"template": template}})
    await reconcile_once(cluster, controller, lambda obj, ctx: ctx.delete(job))
    # To orphan, the server would keep it under a finalizer until the garbage collector came.
    assert jobs.names() == []


async def test_a_missing_subresource_does_not_pass_for_a_missing_primary(
    cluster, synced, databases, logs
):
    databases.create(database("main"))
    controller = cluster.controller(await synced("databases"))
    scale = {"spec": {"replicas": 0}}
    controller.finalize("example.com/drain")(lambda it, ctx: ctx.patch(scale, subresource="scale"))
    async with running(cluster, controller):
        await eventually(lambda: databases.get("main")["metadata"].get("finalizers"))
        databases.delete("main")
        await eventually(lambda: "lacks that subresource" in logs(logging.ERROR))
    assert databases.names() == ["main"]
