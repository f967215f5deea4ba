import time

import pytest

import deckwatch
from tests.support.events import names, story, take, take_until
from tests.support.manifests import configmap
from tests.support.waiting import TIMEOUT, eventually


@pytest.fixture(params=[True, False], ids=["streaming", "paged"])
async def cluster(request, proxied_kubeconfig):
    async with deckwatch.connect(proxied_kubeconfig, streaming_lists=request.param) as connected:
        yield connected


async def following(watch, configmaps):
    """Returns once the watch request is delivering, which is later than the sync."""
    configmaps.create(configmap("probe"))
    await eventually(lambda: watch.get("probe"))
    configmaps.delete("probe")
    await eventually(lambda: not watch.get("probe"))
    return watch


async def test_a_broken_watch_resumes_with_no_relist_and_no_repeat(
    synced, configmaps, proxy, requests
):
    configmaps.create(configmap("a"))
    watch = await following(await synced(), configmaps)
    subscription = watch.subscribe(initial=False)
    with proxy.outage():
        configmaps.label("a", step="1")
        configmaps.label("a", step="2")
        configmaps.create(configmap("end"))
    events = await take_until(subscription, "end")
    assert [event.object.labels["step"] for event in events] == ["1", "2"]
    assert not any(event.missed for event in events)
    assert len(requests.listings("configmaps")) == 1


async def test_a_watch_that_the_server_ends_resumes(kubeconfig, namespace, configmaps, requests):
    configmaps.create(configmap("a"))
    async with deckwatch.connect(kubeconfig, watch_timeout=1) as cluster:
        subscription = cluster.watch("configmaps", namespace=namespace).subscribe()
        await eventually(lambda: len(requests.all("configmaps", "watch")) >= 2)
        configmaps.create(configmap("end"))
        assert story(await take_until(subscription, "end")) == [("added", "a")]
    assert len(requests.listings("configmaps")) == 1


async def test_a_relist_yields_only_the_differences(server, synced, configmaps, proxy, requests):
    for name in ("changed", "gone", "remade", "same"):
        configmaps.create(configmap(name, state="old"))
    watch = await following(await synced(indexes={"state": "data.state"}), configmaps)
    subscription = watch.subscribe(initial=False)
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
    assert len(requests.listings("configmaps")) == 2
    configmaps.create(configmap("end"))
    assert await take_until(subscription, "end") == []


async def test_with_resets_a_relist_is_delivered_whole(server, synced, configmaps, proxy):
    for name in ("gone", "same"):
        configmaps.create(configmap(name))
    subscription = (await following(await synced(), configmaps)).subscribe(resets=True)
    await take(subscription, 4)
    with proxy.outage():
        configmaps.delete("gone")
        server.compact()
    assert story(await take(subscription, 3)) == [
        ("reset_start", None),
        ("reset", "same"),
        ("reset_end", None),
    ]


async def test_health_tells_of_an_outage_and_of_its_end(synced, configmaps, proxy):
    start = time.time()
    watch = await following(await synced(), configmaps)
    assert (watch.health.state, watch.health.error) == ("live", None)
    assert start - 1 <= watch.health.last_contact <= time.time() + 1

    with proxy.outage():
        await eventually(lambda: watch.health.state == "retrying")
        during = watch.health
        assert isinstance(during.error, deckwatch.UnavailableError) and during.error.retryable
    configmaps.create(configmap("a"))
    await eventually(lambda: watch.get("a"))
    assert (watch.health.state, watch.health.error) == ("live", None)
    assert watch.health.last_contact > during.last_contact


async def test_a_request_that_is_never_answered_times_out_and_is_retried(
    proxy, proxied_kubeconfig, namespace
):
    proxy.stall()
    async with deckwatch.connect(proxied_kubeconfig, request_timeout=2) as cluster:
        watch = cluster.watch("configmaps", namespace=namespace)
        assert (watch.health.state, watch.health.last_contact) == ("syncing", None)
        assert (await eventually(lambda: watch.health.error)).retryable
        proxy.restore()
        await watch.synced(timeout=TIMEOUT)


async def test_a_forbidden_watch_recovers_when_rights_are_granted(
    admin, user, new_kubeconfig, namespace, configmaps
):
    configmaps.create(configmap("a"))
    async with deckwatch.connect(new_kubeconfig(user=user)) as cluster:
        watch = cluster.watch("configmaps", namespace=namespace)
        assert (await eventually(lambda: watch.health.error)).kind == "forbidden"
        admin.grant(user, namespace, "configmaps", ["list", "watch"])
        await eventually(lambda: watch.health.state == "live")
        assert names(watch.list()) == ["a"]
