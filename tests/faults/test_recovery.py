"""A real server's watch is broken, ended, compacted or crashed."""

import deckwatch
from tests.support.events import names, story, take, take_until
from tests.support.manifests import configmap, widget
from tests.support.waiting import TIMEOUT, eventually


async def test_a_broken_watch_resumes_with_no_relist_and_no_repeat(
    following, configmaps, proxy, requests
):
    configmaps.create(configmap("a"))
    watch = await following()
    subscription = watch.subscribe(initial=False)
    requests.clear()
    with proxy.outage():
        configmaps.label("a", step="1")
        configmaps.label("a", step="2")
        configmaps.create(configmap("end"))
    events = await take_until(subscription, "end")
    assert [event.object.labels["step"] for event in events] == ["1", "2"]
    assert not any(event.missed for event in events)
    assert requests.listings("configmaps") == []


async def test_a_watch_that_the_server_ends_resumes(kubeconfig, namespace, configmaps, requests):
    configmaps.create(configmap("a"))
    async with deckwatch.connect(kubeconfig, watch_timeout=1) as cluster:
        watch = cluster.watch("configmaps", namespace=namespace)
        subscription = watch.subscribe()
        await watch.synced(timeout=TIMEOUT)
        requests.clear()
        await eventually(lambda: len(requests.all("configmaps", "watch")) >= 2)
        configmaps.create(configmap("end"))
        assert story(await take_until(subscription, "end")) == [("added", "a")]
    assert requests.listings("configmaps") == []


async def test_a_relist_yields_only_the_differences(server, following, configmaps, proxy, requests):
    for name in ("changed", "gone", "remade", "same"):
        configmaps.create(configmap(name, state="old"))
    watch = await following(indexes={"state": "data.state"})
    subscription = watch.subscribe(initial=False)
    requests.clear()
    with proxy.outage():
        configmaps.patch("changed", {"data": {"state": "new"}})
        configmaps.delete("gone")
        configmaps.delete("remade")
        configmaps.create(configmap("remade", state="new"))
        configmaps.create(configmap("fresh", state="new"))
        configmaps.create(configmap("fleeting"))
        configmaps.delete("fleeting")
        server.compact()
        assert names(watch.list()) == ["changed", "gone", "remade", "same"]

    events = await take(subscription, 5)
    events.sort(key=lambda event: event.key)
    assert [(*story([event])[0], event.object["data"]["state"]) for event in events] == [
        ("modified", "changed", "new"),
        ("added", "fresh", "new"),
        ("deleted", "gone", "old"),
        ("deleted", "remade", "old"),
        ("added", "remade", "new"),
    ]
    assert events[0].old["data"] == {"state": "old"}
    assert all(event.missed and not event.initial for event in events)
    assert names(watch.list()) == configmaps.names()
    assert names(watch.lookup("state", "old")) == ["same"]
    assert len(requests.listings("configmaps")) == 1
    configmaps.create(configmap("end"))
    assert await take_until(subscription, "end") == []


async def test_with_resets_a_relist_is_delivered_whole(server, following, configmaps, proxy):
    for name in ("gone", "same"):
        configmaps.create(configmap(name))
    subscription = (await following()).subscribe(resets=True)
    await take(subscription, 4)
    with proxy.outage():
        configmaps.delete("gone")
        server.compact()
    assert story(await take(subscription, 3)) == [
        ("reset_start", None),
        ("reset", "same"),
        ("reset_end", None),
    ]


async def test_a_crash_of_the_server_loses_and_repeats_nothing(
    server, kubeconfig, namespace, configmaps, secrets, widgets
):
    # Unlike ConfigMaps, the others come from a watch cache, which a restart empties.
    kinds = [(configmaps, configmap), (secrets, configmap), (widgets, widget)]
    async with deckwatch.connect(kubeconfig) as cluster:
        watches = []
        for resource, manifest in kinds:
            resource.create(manifest("gone"))
            resource.create(manifest("same"))
            watches.append(cluster.watch(resource.plural, namespace=namespace))
            await watches[-1].synced(timeout=TIMEOUT)
        subscriptions = [watch.subscribe(initial=False) for watch in watches]

        server.crash()
        try:
            await eventually(lambda: all(each.health.state == "retrying" for each in watches))
            assert all(names(each.list()) == ["gone", "same"] for each in watches)
        finally:
            server.start()

        for resource, _ in kinds:
            resource.delete("gone")
        await eventually(lambda: all(names(each.list()) == ["same"] for each in watches), 60)
        for (resource, manifest), subscription in zip(kinds, subscriptions, strict=True):
            resource.create(manifest("end"))
            assert story(await take_until(subscription, "end")) == [("deleted", "gone")]
