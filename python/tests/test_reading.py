import pytest

import deckwatch
from tests.support.events import names
from tests.support.manifests import configmap, pod
from tests.support.waiting import eventually


async def test_a_synced_watch_holds_what_the_server_holds(synced, configmaps, namespace):
    stored = {name: configmaps.create(configmap(name, text=name)) for name in ("b", "c", "a")}
    watch = await synced()
    assert len(watch) == 3
    assert [each.to_dict() for each in watch.list()] == [stored["a"], stored["b"], stored["c"]]
    assert watch.get("b", namespace=namespace)["data"] == {"text": "b"}
    assert watch.get("absent", namespace=namespace) is None


async def test_the_cache_follows_the_server(synced, configmaps):
    watch = await synced()
    configmaps.create(configmap("a", step="1"))
    await eventually(lambda: watch.get("a"))
    configmaps.patch("a", {"data": {"step": "2"}})
    await eventually(lambda: watch.get("a")["data"] == {"step": "2"})
    configmaps.delete("a")
    await eventually(lambda: watch.get("a") is None)


async def test_reads_never_ask_the_server(synced, configmaps, requests):
    configmaps.create(configmap("a"))
    watch = await synced()
    await eventually(lambda: requests.open_watches("configmaps"))
    requests.clear()
    assert watch.get("a") and watch.list() and not watch.get("absent")
    assert requests.all("configmaps") == []


async def test_a_watch_is_truthy_when_unsynced_empty_or_closed(cluster, namespace):
    with cluster.watch("configmaps", namespace=namespace) as watch:
        assert watch
        await watch.synced()
        assert watch and len(watch) == 0 and watch.list() == []
    assert watch


async def test_a_watch_covers_all_namespaces_by_default(
    cluster, configmaps, namespace, new_namespace
):
    other = new_namespace()
    for each in (other, namespace):
        configmaps.within(each).create(configmap("a", {"test": namespace}))
    watch = cluster.watch("configmaps", labels={"test": namespace})
    await watch.synced()
    assert [each.key for each in watch.list()] == [f"{namespace}/a", f"{other}/a"]
    assert [each.key for each in watch.list(namespace=other)] == [f"{other}/a"]
    with pytest.raises(deckwatch.InvalidError, match="namespace"):
        watch.get("a")


async def test_a_list_of_namespaces_is_never_widened(
    synced, configmaps, namespace, new_namespace, requests
):
    second, unwatched = new_namespace(), new_namespace()
    for each in (namespace, second, unwatched):
        configmaps.within(each).create(configmap("a"))
    watch = await synced(namespace=[second, namespace])
    assert [each.namespace for each in watch.list()] == [namespace, second]
    configmaps.within(second).create(configmap("b"))
    await eventually(lambda: watch.get("b", namespace=second))
    assert {request.namespace for request in requests.all("configmaps")} == {namespace, second}
    with pytest.raises(deckwatch.InvalidError):
        watch.get("a")


async def test_a_cluster_scoped_kind_ignores_the_namespace_option(synced, namespace):
    found = (await synced("namespaces", namespace="absent")).get(namespace)
    assert (found.key, found.namespace) == (namespace, None)


@pytest.mark.parametrize("labels", ["app=web", "app in (web),!other", {"app": "web"}])
async def test_label_selectors_go_to_the_server(synced, configmaps, requests, labels):
    configmaps.create(configmap("web", {"app": "web"}))
    configmaps.create(configmap("db", {"app": "db"}))
    assert names((await synced(labels=labels)).list()) == ["web"]
    assert "web" in requests.listings("configmaps")[0].query["labelSelector"]


@pytest.mark.parametrize("fields", ["spec.nodeName=node-1", {"spec.nodeName": "node-1"}])
async def test_field_selectors_go_to_the_server(synced, pods, requests, fields):
    pods.create(pod("a", node="node-1"))
    pods.create(pod("b", node="node-2"))
    assert names((await synced("pods", fields=fields)).list()) == ["a"]
    assert requests.listings("pods")[0].query["fieldSelector"] == "spec.nodeName=node-1"


async def test_list_filters_the_cache_by_label(synced, configmaps):
    configmaps.create(configmap("api", {"tier": "api"}))
    configmaps.create(configmap("db", {"tier": "db"}))
    configmaps.create(configmap("none"))
    watch = await synced()
    assert names(watch.list(labels="tier=api")) == ["api"]
    assert names(watch.list(labels={"tier": "db"})) == ["db"]
    assert names(watch.list(labels="tier!=api")) == ["db", "none"]
    assert names(watch.list(labels="tier in (api, db)")) == ["api", "db"]
    assert names(watch.list(labels="!tier")) == ["none"]
    with pytest.raises(deckwatch.InvalidError):
        watch.list(labels="tier in (")
