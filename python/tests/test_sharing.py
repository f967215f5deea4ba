import re
import time

import pytest

import deckwatch
from tests.support.events import names, story, take, take_until
from tests.support.manifests import configmap, pod
from tests.support.waiting import TIMEOUT, eventually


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
    assert [it.verb for it in requests.all("configmaps")] == ["list", "watch"]


async def test_watches_opened_together_share_one_upstream(cluster, namespace, requests):
    watches = [cluster.watch("configmaps", namespace=namespace) for _ in range(10)]
    for watch in watches:
        await watch.synced()
    await eventually(lambda: requests.open_watches("configmaps"))
    assert [it.verb for it in requests.all("configmaps")] == ["list", "watch"]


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
        assert [it.verb for it in requests.all("configmaps")] == ["list", "watch"]
        closed_at = time.monotonic()
    await eventually(lambda: not requests.open_watches("configmaps"))
    assert time.monotonic() - closed_at > 4

    assert names((await synced()).list()) == ["a"]
    assert len(requests.listings("configmaps")) == 2


def open_on_server(server):
    """The watches of pods in a namespace that the server itself counts."""
    pattern = r'apiserver_longrunning_requests\{.*"pods".*scope="namespace".*"WATCH".* (\d+)'
    connection = server.connection()
    connection.request("GET", "/metrics", headers={"Authorization": f"Bearer {server.token()}"})
    text = connection.getresponse().read().decode()
    connection.close()
    return sum(map(int, re.findall(pattern, text)))


@pytest.mark.parametrize("together", [True, False], ids=["together", "one by one"])
async def test_twenty_teams_settle_to_one_watch_and_then_to_none(
    server, cluster, namespace, pods, together
):
    await eventually(lambda: open_on_server(server) == 0)
    for team in range(20):
        pods.create(pod(f"p{team}", {"app": "web", "team": f"t{team}"}))
    pods.create(pod("other", {"app": "db", "team": "t0"}))
    watches, subscriptions = [], []
    for team in range(20):
        watches.append(cluster.watch("pods", namespace=namespace, labels=f"app=web,team=t{team}"))
        subscriptions.append(watches[-1].subscribe())
        if not together:
            await watches[-1].synced(timeout=TIMEOUT)
    await eventually(lambda: [it.objects for it in cluster.explain()] == [20])
    await eventually(lambda: open_on_server(server) == 1)

    moved = pods.label("p0", team="t1")
    assert story(await take(subscriptions[1], 2)) == [("added", "p1"), ("added", "p0")]
    _, left = await take(subscriptions[0], 2)
    assert (left.type, left.object.labels["team"]) == ("deleted", "t0")
    assert left.object.resource_version == moved["metadata"]["resourceVersion"]

    for watch in watches:
        watch.close()
    await eventually(lambda: open_on_server(server) == 0)


async def test_a_contained_watch_is_synced_at_once_with_no_request(
    cluster, synced, namespace, configmaps, requests
):
    configmaps.create(configmap("a", {"app": "web"}))
    configmaps.create(configmap("b", {"app": "db"}))
    everywhere = await synced(namespace=None)
    await eventually(lambda: requests.open_watches("configmaps"))
    requests.clear()
    by_label = cluster.watch("cm", namespace=namespace, labels=deckwatch.Selector("app=web"))
    by_name = cluster.watch("cm", namespace=namespace, fields="metadata.name=b")
    assert (names(by_label.list()), names(by_name.list())) == (["a"], ["b"])
    assert requests.all() == []

    [upstream] = cluster.explain()
    assert (upstream.kind, upstream.query) == ("configmaps", deckwatch.Query())
    assert upstream.objects == len(everywhere)
    assert ["filtered locally" in it.reason for it in upstream.handles] == [False, True, True]
    assert "app=web" in str(upstream)


async def test_a_filtered_watch_hears_what_the_server_would_send(kubeconfig, synced, configmaps):
    await synced()
    filtered = await synced(labels="app=web")
    async with deckwatch.connect(kubeconfig) as other:
        direct = other.watch("cm", namespace=other.namespace, labels="app=web")
        await direct.synced(timeout=TIMEOUT)
        subscriptions = [filtered.subscribe(), direct.subscribe()]
        configmaps.create(configmap("a", n="1"))
        configmaps.label("a", app="web")
        configmaps.patch("a", {"metadata": {"labels": {"app": "db"}}, "data": {"n": "2"}})
        configmaps.label("a", app="web")
        configmaps.delete("a")
        ours, theirs = [await take(subscription, 4) for subscription in subscriptions]
    assert ours == theirs


async def test_a_handover_to_a_narrower_watch_shows_no_gap_or_repeat(cluster, synced, configmaps):
    configmaps.create(configmap("a", {"app": "web"}, n="0"))
    broad = await synced()
    subscription = (await synced(labels="app=web")).subscribe(resets=True, initial=False)
    broad.close()
    written = 0

    def write_until_narrowed():
        nonlocal written
        written += 1
        configmaps.patch("a", {"data": {"n": str(written)}})
        return [str(it.query.labels) for it in cluster.explain()] == ["app=web"]

    await eventually(write_until_narrowed)
    configmaps.create(configmap("end", {"app": "web"}))
    events = await take_until(subscription, "end")
    numbers = [int(event.object["data"]["n"]) for event in events]
    assert [int(event.old["data"]["n"]) for event in events] == [0, *numbers[:-1]]
    assert numbers == sorted(set(numbers)) and numbers[-1] == written


async def test_a_forbidden_shared_watch_splits(admin, user, new_kubeconfig, namespace, configmaps):
    admin.grant(user, namespace, "configmaps", ["list", "watch"])
    configmaps.create(configmap("a"))
    async with deckwatch.connect(new_kubeconfig(user=user)) as cluster:
        everywhere, here = cluster.watch("cm"), cluster.watch("cm", namespace=namespace)
        await here.synced(timeout=TIMEOUT)
        with pytest.raises(deckwatch.ForbiddenError):
            await everywhere.synced(timeout=TIMEOUT)
        assert (names(here.list()), here.health.state) == (["a"], "live")
        assert "refused a shared watch" in str(cluster.explain()[-1])


async def test_handles_with_different_pruning_each_get_their_own(cluster, synced, configmaps):
    configmaps.create(configmap("a", x="1", y="2"))
    only_x = await synced(keep=["data.x"], indexes={"y": "data.y"})
    no_x = await synced(drop=["data.x"])
    bare = await synced(metadata_only=True)
    subscription = bare.subscribe(initial=False)
    await eventually(lambda: len(cluster.explain()) == 1)
    configmaps.create(configmap("b", x="3", y="2"))
    assert story(await take(subscription, 1)) == [("added", "b")]
    assert [it["data"] for it in only_x.lookup("y", "2")] == [{"x": "1"}, {"x": "3"}]
    assert [it["data"] for it in no_x.list()] == [{"y": "2"}] * 2
    assert not any("data" in it for it in bare.list())


@pytest.mark.parametrize(
    ("sharing", "selectors"),
    [
        ("off", ["a=1,b=1", "a=1,b=1", "a=2,b=2"]),
        ("exact", ["a=1,b=1", "a=2,b=2"]),
        ("superset", ["a in (1,2),b in (1,2)"]),
    ],
)
async def test_each_mode_shares_as_it_says(kubeconfig, namespace, configmaps, sharing, selectors):
    for a, b in "11", "12", "22":
        configmaps.create(configmap(f"m{a}{b}", {"a": a, "b": b}))
    async with deckwatch.connect(kubeconfig, sharing=sharing) as cluster:
        watches = [cluster.watch("cm", namespace=namespace, labels=f"a={n},b={n}") for n in "112"]
        for watch in watches:
            await watch.synced(timeout=TIMEOUT)
        await eventually(
            lambda: sorted(str(it.query.labels) for it in cluster.explain()) == selectors
        )
        assert [names(watch.list()) for watch in watches] == [["m11"], ["m11"], ["m22"]]


async def test_a_handle_that_came_and_went_causes_no_new_listing(cluster, synced, requests):
    staying = await synced(labels="team=a")
    (await synced(labels="team=b")).close()
    await eventually(lambda: len(cluster.explain()) == 1)
    assert [it.query["labelSelector"] for it in requests.listings("configmaps")] == [
        "team=a",
        "team=b",
    ]
    assert staying.health.state == "live"
