"""Kinds come and go, and aggregated APIs go down."""

import pytest

import deckwatch
from tests.support.controllers import child, running
from tests.support.events import names, story, take
from tests.support.manifests import crd
from tests.support.scripted import (
    NO_ANSWER,
    Reply,
    encode,
    refusal,
)
from tests.support.waiting import TIMEOUT, eventually

METRICS = "metrics.example.com"


@pytest.fixture
async def cluster(kubeconfig):
    async with deckwatch.connect(kubeconfig) as connected:
        yield connected


async def test_a_watch_can_wait_for_its_kind_to_come_go_and_return(synced, admin, namespace):
    group = f"{namespace}.example.org"
    gadgets = admin.resource("gadgets", namespace, f"{group}/v1")
    watch = await synced(f"gadgets.{group}", if_missing="wait")
    subscription = watch.subscribe()
    assert (len(watch), watch.health.state) == (0, "waiting")

    def install_with(name):
        admin.install_crd(crd(group, "Gadget"))
        gadgets.create({"apiVersion": f"{group}/v1", "kind": "Gadget", "metadata": {"name": name}})

    install_with("first")
    await eventually(lambda: names(watch.list()) == ["first"], timeout=35)
    admin.remove_crd(f"gadgets.{group}")
    await eventually(lambda: len(watch) == 0 and watch.health.state == "waiting")
    install_with("second")
    await eventually(lambda: names(watch.list()) == ["second"], timeout=35)
    assert story(await take(subscription, 3)) == [
        ("added", "first"),
        ("deleted", "first"),
        ("added", "second"),
    ]


def break_metrics(scripted, fault):
    if fault == "stale":
        versions = [{"version": "v1", "freshness": "Stale"}]
        root = {"items": [{"metadata": {"name": METRICS}, "versions": versions}]}
    else:
        root = {"groups": [{"name": METRICS, "versions": [{"version": "v1"}]}]}
        reply = NO_ANSWER if fault == "hangs" else refusal(503, "service unavailable")
        scripted.queue(f"/apis/{METRICS}/v1", *[reply] * 10)
    scripted.queue("/apis", *[Reply([encode(root)])] * 10)


@pytest.mark.parametrize("fault", ["stale", "refuses", "hangs"])
async def test_other_kinds_resolve_while_an_aggregated_api_is_down(scripted, scripted_watch, fault):
    break_metrics(scripted, fault)
    await scripted_watch().synced(timeout=TIMEOUT)
    assert len(scripted.requests("/apis")) == 1


@pytest.mark.parametrize("fault", ["stale", "refuses"])
async def test_a_kind_whose_api_is_down_is_not_taken_for_missing(scripted, scripted_watch, fault):
    break_metrics(scripted, fault)
    watch = scripted_watch(f"readings.{METRICS}", if_missing="wait")
    error = await eventually(lambda: watch.health.error)
    assert (watch.health.state, error.kind) == ("retrying", "unavailable")


async def test_a_kind_that_vanishes_with_no_deletions_empties_the_cache(scripted, scripted_watch):
    scripted.put("a")
    watch = scripted_watch(if_missing="wait")
    await scripted.watched()
    scripted.queue("/api/v1", *[Reply([encode({"resources": []})])] * 9)
    for verb in ("probe", "watch", "list"):
        scripted.queue(verb, *[refusal(404, "gone")] * 9)
    scripted.end_watch()
    await eventually(lambda: watch.health.state == "waiting")
    assert watch.list() == []


@pytest.mark.parametrize("may_read_crds", [True, False])
async def test_a_crd_that_serves_no_version_yields_no_deletions(
    admin, namespace, new_kubeconfig, user, may_read_crds
):
    group = f"{namespace}.example.org"
    admin.install_crd(crd(group, "Gadget"))
    gadgets = admin.resource("gadgets", namespace, f"{group}/v1")
    gadgets.create({"apiVersion": f"{group}/v1", "kind": "Gadget", "metadata": {"name": "a"}})
    admin.grant(user, namespace, "gadgets", ["list", "watch"])

    def serve(value):
        path = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/gadgets.{group}"
        step = {"op": "replace", "path": "/spec/versions/0/served", "value": value}
        admin.request("PATCH", path, [step], "application/json-patch+json")

    kubeconfig = new_kubeconfig(user="admin" if may_read_crds else user)
    async with deckwatch.connect(kubeconfig, watch_timeout=2) as cluster:
        await (watch := cluster.watch(f"gadgets.{group}", namespace=namespace)).synced()
        subscription = watch.subscribe(initial=False)
        serve(False)
        await eventually(lambda: isinstance(watch.health.error, deckwatch.NotFoundError))
        assert names(watch.list()) == ["a"]
        serve(True)
        await eventually(lambda: watch.health.state == "live")
        gadgets.label("a", seen="again")
        assert story(await take(subscription, 1)) == [("modified", "a")]
    admin.remove_crd(f"gadgets.{group}")


@pytest.mark.parametrize("scopes", [("Cluster", "Namespaced"), ("Namespaced", "Cluster")], ids=str)
async def test_a_controller_goes_on_when_its_crd_comes_back_with_another_scope(
    cluster, admin, namespace, configmaps, scopes
):
    group = f"{namespace}.example.org"
    await (watch := cluster.watch(f"gadgets.{group}", if_missing="wait")).synced()
    controller = cluster.controller(watch).owns(cluster.watch("configmaps", namespace=namespace))

    @controller.reconcile
    async def reconcile(obj, ctx):
        await ctx.apply(child(obj.name, size="1"), namespace=namespace)
        await ctx.patch({"spec": {"seen": True}})

    async with running(cluster, controller):
        for scope in scopes:
            definition, name = crd(group, "Gadget"), scope.lower()
            definition["spec"]["scope"] = scope
            admin.install_crd(definition)
            home = namespace if scope == "Namespaced" else None
            gadgets = admin.resource("gadgets", home, f"{group}/v1")
            body = {"apiVersion": f"{group}/v1", "kind": "Gadget", "metadata": {"name": name}}
            gadgets.create(body)
            await eventually(lambda gadgets=gadgets, name=name: "spec" in gadgets.get(name), 35)
            configmaps.delete(name)
            await eventually(lambda name=name: name in configmaps.names())
            admin.remove_crd(f"gadgets.{group}")
