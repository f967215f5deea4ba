"""The other end stops talking, with no FIN or RST."""

import time

import pytest

import deckwatch
from tests.support.events import story, take, take_until
from tests.support.manifests import configmap
from tests.support.scripted import (
    NO_ANSWER,
    event,
)
from tests.support.waiting import TIMEOUT, eventually


async def test_a_silent_http2_connection_is_replaced_within_15_seconds(
    proxy, proxied_kubeconfig, namespace, configmaps, requests
):
    async with deckwatch.connect(proxied_kubeconfig) as cluster:
        subscription = cluster.watch("configmaps", namespace=namespace).subscribe(initial=False)
        await eventually(lambda: cluster.health.state == "live")
        configmaps.create(configmap("a"))
        await take(subscription, 1)
        requests.clear()

        proxy.stall(new_connections=False)
        start = time.monotonic()
        for step in "123":
            configmaps.label("a", step=step)
        events = await take(subscription, 3)
        assert time.monotonic() - start < 15

        # Whatever the old connection held back now arrives, too late.
        proxy.restore()
        configmaps.create(configmap("end"))
        events += await take_until(subscription, "end")
    assert [each.object.labels["step"] for each in events] == ["1", "2", "3"]
    assert requests.listings("configmaps") == []


async def test_a_silent_http1_watch_is_replaced_after_its_deadline(scripted, scripted_watch):
    watch = scripted_watch(watch_timeout=1)
    subscription = watch.subscribe()
    await scripted.watched()
    scripted.send([event("ADDED", scripted.put("a"))])
    await scripted.watched(2)
    scripted.send([event("ADDED", scripted.put("end"))])
    assert story(await take_until(subscription, "end")) == [("added", "a")]
    first, second = scripted.requests("watch")
    assert (first.query["timeoutSeconds"], second.query["resourceVersion"]) == ("1", "101")
    assert len(scripted.requests("list")) == 1


async def test_an_http1_watch_has_a_deadline_of_at_most_a_minute_by_default(
    scripted, scripted_watch
):
    scripted_watch()
    await scripted.watched()
    assert int(scripted.requests("watch")[0].query["timeoutSeconds"]) <= 60


@pytest.mark.parametrize("verb", ["probe", "watch"])
async def test_a_reconnection_that_is_never_answered_is_made_again(scripted, scripted_watch, verb):
    watch = scripted_watch(request_timeout=0.5)
    await scripted.watched()
    scripted.queue(verb, NO_ANSWER)
    scripted.interrupt()
    assert (await eventually(lambda: watch.health.error)).kind == "timeout"
    await scripted.watched(2)
    assert len(scripted.requests("list")) == 1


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
