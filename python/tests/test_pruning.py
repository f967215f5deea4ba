import json

import pytest

import deckwatch
from tests.support.events import names, take
from tests.support.manifests import configmap, pod
from tests.support.waiting import eventually

ALWAYS_KEPT = [
    "name",
    "namespace",
    "uid",
    "resourceVersion",
    "generation",
    "labels",
    "ownerReferences",
    "deletionTimestamp",
    "finalizers",
]


async def test_nothing_is_pruned_by_default(synced, pods):
    stored = pods.create(pod("a"))
    assert "managedFields" in stored["metadata"]
    assert (await synced("pods")).get("a").to_dict() == stored


async def test_keep_leaves_the_named_fields_and_the_identity(synced, pods):
    body = pod("a", {"app": "web"}, images=["web:1", "proxy:1"])
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": "1"}
    body["metadata"] |= {"finalizers": ["example.com/hold"], "ownerReferences": [owner]}
    pods.create(body)
    pods.delete("a")
    metadata = pods.get("a")["metadata"]

    watch = await synced("pods", keep=["status.phase", "spec.containers[*].image"])
    assert watch.get("a").to_dict() == {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {field: metadata[field] for field in ALWAYS_KEPT if field in metadata},
        "spec": {"containers": [{"image": "web:1"}, {"image": "proxy:1"}]},
        "status": {"phase": pods.get("a")["status"]["phase"]},
        "deckwatchPruned": True,
    }


async def test_drop_removes_only_the_named_fields(synced, configmaps):
    stored = configmaps.create(configmap("a", **{"big.txt": "x", "small": "y"}))
    watch = await synced(drop=["metadata.managedFields", 'data["big.txt"]', "absent.field"])
    del stored["metadata"]["managedFields"], stored["data"]["big.txt"]
    assert json.loads(watch.get("a").json) == stored | {"deckwatchPruned": True}


@pytest.mark.parametrize("streaming_lists", [True, False])
async def test_metadata_only_keeps_the_real_kind(
    kubeconfig, namespace, configmaps, streaming_lists
):
    configmaps.create(configmap("listed", {"app": "web"}, text="x"))
    async with deckwatch.connect(kubeconfig, streaming_lists=streaming_lists) as cluster:
        watch = cluster.watch("configmaps", namespace=namespace, metadata_only=True)
        await watch.synced()
        configmaps.create(configmap("watched", {"app": "web"}, text="x"))
        for event in await take(watch.subscribe(), 2):
            body = event.object.to_dict()
            assert body.pop("metadata")["labels"] == {"app": "web"}
            assert body == {"apiVersion": "v1", "kind": "ConfigMap", "deckwatchPruned": True}


async def test_live_events_are_pruned_too(synced, configmaps):
    configmaps.create(configmap("a", kept="1", other="1"))
    subscription = (await synced(keep=["data.kept"])).subscribe(initial=False)
    configmaps.patch("a", {"data": {"kept": "2"}})
    [event] = await take(subscription, 1)
    assert (event.old["data"], event.object["data"]) == ({"kept": "1"}, {"kept": "2"})


async def test_an_index_sees_fields_that_are_pruned(synced, configmaps):
    configmaps.create(configmap("a", owner="ann"))
    watch = await synced(drop=["data"], indexes={"owner": "data.owner"})
    assert names(watch.lookup("owner", "ann")) == ["a"]
    assert "data" not in watch.get("a")
    configmaps.patch("a", {"data": {"owner": "bob"}})
    await eventually(lambda: watch.lookup("owner", "bob"))
    assert watch.lookup("owner", "ann") == []


async def test_pruning_one_watch_leaves_another_whole(synced, configmaps):
    stored = configmaps.create(configmap("a", text="x"))
    pruned, whole = await synced(drop=["data"]), await synced()
    assert "data" not in pruned.get("a")
    assert whole.get("a").to_dict() == stored


async def test_the_identity_cannot_be_dropped(cluster):
    for path in ["apiVersion", "kind", "metadata", *(f"metadata.{each}" for each in ALWAYS_KEPT)]:
        with pytest.raises(deckwatch.InvalidError, match=path):
            cluster.watch("pods", drop=[path])


async def test_metadata_only_cannot_index_other_fields(cluster):
    with pytest.raises(deckwatch.InvalidError, match="metadata"):
        cluster.watch("pods", metadata_only=True, indexes={"node": "spec.nodeName"})
