import time

from tests.support.events import names, story, take
from tests.support.manifests import configmap
from tests.support.waiting import eventually


async def test_identical_watches_share_one_upstream(synced, configmaps, requests):
    configmaps.create(configmap("a", {"app": "web"}))
    watches = [
        await synced("configmaps", labels="app=web"),
        await synced("configmaps", labels="app=web"),
        await synced("cm", labels={"app": "web"}),
    ]
    configmaps.create(configmap("b", {"app": "web"}))
    for watch in watches:
        assert story(await take(watch.subscribe(), 2)) == [("added", "a"), ("added", "b")]
    assert len(requests.all("configmaps")) == 1


async def test_watches_opened_together_share_one_upstream(cluster, namespace, requests):
    watches = [cluster.watch("configmaps", namespace=namespace) for _ in range(10)]
    for watch in watches:
        await watch.synced()
    assert len(requests.all("configmaps")) == 1


async def test_each_watch_has_its_own_indexes(synced, configmaps):
    configmaps.create(configmap("a", first="1", second="2"))
    first = await synced(indexes={"by": "data.first"})
    second = await synced(indexes={"by": "data.second"})
    assert names(first.lookup("by", "1")) == names(second.lookup("by", "2")) == ["a"]
    assert first.lookup("by", "2") == second.lookup("by", "1") == []


async def test_the_upstream_lingers_after_its_last_handle_then_closes(synced, configmaps, requests):
    first, second = await synced(), await synced()
    first.close()
    configmaps.create(configmap("a"))
    await eventually(lambda: second.get("a"))
    second.close()

    with await synced() as third:
        assert names(third.list()) == ["a"]
        assert len(requests.all("configmaps")) == 1
        closed_at = time.monotonic()
    await eventually(lambda: not requests.open_watches("configmaps"))
    assert time.monotonic() - closed_at > 4

    assert names((await synced()).list()) == ["a"]
    assert len(requests.listings("configmaps")) == 2
