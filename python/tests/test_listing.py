import deckwatch
from tests.support.events import names, story, take
from tests.support.manifests import configmap
from tests.support.waiting import TIMEOUT, eventually


async def test_a_streaming_list_needs_one_request_for_contents_and_changes(
    kubeconfig, namespace, configmaps, requests
):
    configmaps.create(configmap("a"))
    async with deckwatch.connect(kubeconfig, streaming_lists=True) as cluster:
        watch = cluster.watch("configmaps", namespace=namespace)
        await watch.synced(timeout=TIMEOUT)
        subscription = watch.subscribe()
        configmaps.create(configmap("b"))
        assert story(await take(subscription, 2)) == [("added", "a"), ("added", "b")]
    [request] = requests.all("configmaps")
    assert request.streams_a_list


async def test_a_paged_list_is_followed_by_a_watch_from_its_version(
    kubeconfig, namespace, configmaps, requests
):
    stored = [configmaps.create(configmap(name)) for name in "abcde"]
    async with deckwatch.connect(kubeconfig, page_size=2) as cluster:
        watch = cluster.watch("configmaps", namespace=namespace)
        await watch.synced(timeout=TIMEOUT)
        assert [each.to_dict() for each in watch.list()] == stored
        [follower] = await eventually(lambda: requests.open_watches("configmaps"))

    pages = [page.query for page in requests.all("configmaps", "list")]
    assert [page["limit"] for page in pages] == ["2", "2", "2"]
    assert ["continue" in page for page in pages] == [False, True, True]
    assert not follower.streams_a_list
    assert follower.query["allowWatchBookmarks"] == "true"
    assert int(follower.query["resourceVersion"]) >= int(stored[-1]["metadata"]["resourceVersion"])


async def test_a_kind_syncs_whether_or_not_the_server_can_stream_it(
    kubeconfig, namespace, secrets, requests
):
    # On conda-forge's etcd 3.4 this stream fails with a 500 inside it, and LIST must take over.
    secrets.create({"metadata": {"name": "a"}})
    async with deckwatch.connect(kubeconfig, streaming_lists=True) as cluster:
        watch = cluster.watch("secrets", namespace=namespace)
        await watch.synced(timeout=TIMEOUT)
        assert names(watch.list()) == ["a"]
        assert watch.health.error is None
        attempts = [request.streams_a_list for request in requests.listings("secrets")]
        assert attempts in ([True, False], [True])
        secrets.create({"metadata": {"name": "b"}})
        await eventually(lambda: watch.get("b"))
