import asyncio
import weakref
from collections.abc import Mapping, MutableMapping

import pytest

import deckwatch
from tests.support.events import names
from tests.support.manifests import configmap, pod
from tests.support.waiting import eventually


async def test_lookup_finds_objects_by_a_field(synced, pods):
    for name, node in [("b", "node-1"), ("a", "node-1"), ("c", "node-2"), ("d", None)]:
        pods.create(pod(name, node=node))
    watch = await synced("pods", indexes={"node": "spec.nodeName"})
    assert names(watch.lookup("node", "node-1")) == ["a", "b"]
    assert watch.lookup("node", "node-3") == []


async def test_a_path_may_cross_lists(synced, pods):
    pods.create(pod("a", images=["web:1", "proxy:1", "web:1"]))
    pods.create(pod("b", images=["proxy:1"]))
    watch = await synced("pods", indexes={"image": "spec.containers[*].image"})
    assert names(watch.lookup("image", "web:1")) == ["a"]
    assert names(watch.lookup("image", "proxy:1")) == ["a", "b"]


async def test_an_index_on_a_quoted_key_follows_changes(synced, configmaps):
    watch = await synced(indexes={"app": 'metadata.labels["a.b/c"]'})
    configmaps.create(configmap("a", {"a.b/c": "web"}))
    await eventually(lambda: watch.lookup("app", "web"))
    configmaps.label("a", **{"a.b/c": "db"})
    await eventually(lambda: watch.lookup("app", "db"))
    assert watch.lookup("app", "web") == []
    configmaps.delete("a")
    await eventually(lambda: watch.lookup("app", "db") == [])


async def test_an_index_matches_text_that_the_server_escapes(synced, configmaps):
    configmaps.create(configmap("a", text='<é & "q">'))
    watch = await synced(indexes={"text": "data.text"})
    assert names(watch.lookup("text", '<é & "q">')) == ["a"]


async def test_an_unknown_index_is_invalid(synced):
    watch = await synced(indexes={"text": "data.text"})
    with pytest.raises(deckwatch.InvalidError, match="colour"):
        watch.lookup("colour", "red")


def members(groups):
    return {key: sorted(names(objects)) for key, objects in groups.items()}


async def test_group_by_is_a_live_read_only_mapping(synced, configmaps):
    configmaps.create(configmap("a", {"app": "web"}))
    configmaps.create(configmap("b", {"app": "web"}))
    configmaps.create(configmap("unlabelled"))
    groups = (await synced()).group_by(lambda each: each.labels.get("app"))
    assert isinstance(groups, Mapping) and not isinstance(groups, MutableMapping)
    assert members(groups) == {"web": ["a", "b"]}

    configmaps.label("a", app="db")
    await eventually(lambda: members(groups) == {"web": ["b"], "db": ["a"]})
    configmaps.delete("b")
    await eventually(lambda: members(groups) == {"db": ["a"]})
    assert "web" not in groups and len(groups) == 1
    groups.close()


async def test_group_by_takes_a_list_as_several_keys_and_a_tuple_as_one(synced, configmaps):
    configmaps.create(configmap("a"))
    groups = (await synced()).group_by(lambda each: [1, (each.name, 2)])
    assert members(groups) == {1: ["a"], ("a", 2): ["a"]}


async def test_a_group_that_crosses_in_several_batches_is_whole():
    feed = deckwatch.source(key="id")
    feed.reset([{"id": it, "text": it * 100_000} for it in "edcba"])
    groups = feed.watch().group_by(lambda _: "all")
    _, heard = await anext(aiter(groups.changes()))
    assert [row.key for row in heard] == [row.key for row in groups["all"]] == list("abcde")
    feed.close()


async def test_changes_of_groups_start_whole_then_merge_and_end_with_the_watch():
    feed = deckwatch.source(key="id")
    groups = feed.watch().group_by(lambda row: row["in"])
    changes = aiter(groups.changes())

    async def heard():
        group, rows = await anext(changes)
        return group, [row.key for row in rows]

    first = asyncio.ensure_future(heard())
    await asyncio.sleep(0)
    feed.reset([{"id": "a", "in": "x"}, {"id": "b", "in": "x"}])
    assert await first == ("x", ["a", "b"])
    feed.put({"id": "a", "in": "y"})
    assert len(groups) == 2
    feed.remove("b")
    assert "x" not in groups
    assert [await heard(), await heard()] == [("x", []), ("y", ["a"])]
    assert next(iter(groups.changes()))[0] == "y"
    feed.close()
    assert [it async for it in changes] == []


def test_a_group_that_has_gone_is_forgotten():
    class Group:
        pass

    feed, held = deckwatch.source(key="id"), [Group()]
    gone = weakref.ref(held[0])
    feed.put({"id": "a"})
    groups = feed.watch().group_by(lambda _: held.pop())
    assert len(groups) == 1 and gone() is not None
    feed.remove("a")
    assert len(groups) == 0 and gone() is None
