"""Where a watch resumes, and what happens when the server cannot serve that version."""

import asyncio

import pytest

from tests.support.controllers import record, running
from tests.support.events import names, story, take, take_until
from tests.support.manifests import configmap
from tests.support.scripted import (
    PRIVATE,
    Reply,
    bookmark,
    encode,
    error_event,
    event,
    page,
    refusal,
    status,
)
from tests.support.waiting import TIMEOUT, eventually

TOO_LARGE = "Timeout: Too large resource version: 104, current: 90"
UNSERVABLE = {
    "410 status": refusal(410, "too old resource version"),
    "410 event": error_event(410, "too old resource version"),
    "410 bare status": Reply([encode(status(410, "too old resource version"), indent=2)]),
    "504 status": refusal(504, TOO_LARGE),
    "504 event": error_event(504, TOO_LARGE),
    "unknown event": Reply([event("SHUFFLED", {"data": {"note": PRIVATE}})]),
    "nameless object": Reply([event("MODIFIED", {"data": {"note": PRIVATE}})]),
}


@pytest.mark.parametrize("reply", UNSERVABLE.values(), ids=UNSERVABLE)
async def test_a_watch_that_cannot_go_on_relists_from_the_latest_version(
    scripted, scripted_watch, reply
):
    for name in ("changed", "gone", "same"):
        scripted.put(name)
    watch = scripted_watch()
    await scripted.watched()
    await watch.synced(timeout=TIMEOUT)
    subscription = watch.subscribe(initial=False)
    del scripted.objects["gone"]
    scripted.put("changed")
    scripted.queue("watch", reply)
    scripted.interrupt()

    await scripted.watched(2)
    scripted.send([event("ADDED", scripted.put("end"))])
    assert sorted(story(await take_until(subscription, "end"))) == [
        ("added", "tick"),
        ("deleted", "gone"),
        ("modified", "changed"),
    ]
    _, relist = scripted.requests("list")
    assert "resourceVersion" not in relist.query


async def test_a_server_restored_to_an_earlier_version_is_relisted(scripted, scripted_watch):
    scripted.put("a", state="backed up")
    backup = dict(scripted.objects), scripted.version
    scripted.put("a", state="lost")
    scripted.put("b")
    watch = scripted_watch()
    await scripted.watched()
    scripted.objects, scripted.version = backup
    scripted.end_watch()

    await eventually(lambda: len(scripted.requests("list")) == 2)
    await eventually(lambda: names(watch.list()) == ["a"])
    assert watch.get("a")["data"]["state"] == "backed up"
    assert [request.query for request in scripted.requests("probe")] == [{"limit": "1"}]
    await scripted.watched(2)
    assert scripted.requests("watch")[-1].query["resourceVersion"] == "101"


async def test_versions_are_compared_as_numbers(scripted, scripted_watch):
    scripted.version = 998
    scripted_watch()
    await scripted.watched()
    scripted.queue("probe", Reply([page([], 1000)]))
    scripted.interrupt()
    await scripted.watched(2)
    assert scripted.requests("watch")[-1].query["resourceVersion"] == "999"
    assert len(scripted.requests("list")) == 1


@pytest.mark.parametrize("then", ["end", "cut"])
async def test_a_watch_that_stops_inside_an_event_resumes_before_it(scripted, scripted_watch, then):
    a, b = (event("ADDED", scripted.put(name)) for name in "ab")
    scripted.queue("list", Reply([page([], 100)]))
    scripted.queue("watch", Reply([a, b[:-10]], then=then))
    subscription = scripted_watch().subscribe()
    await scripted.watched()
    scripted.send([b])
    assert story(await take(subscription, 2)) == [("added", "a"), ("added", "b")]
    assert [each.query["resourceVersion"] for each in scripted.requests("watch")] == ["100", "101"]


@pytest.mark.parametrize("streaming", [True, False], ids=["streaming", "paged"])
async def test_a_bookmark_moves_the_version_and_is_never_stored_decoded_or_delivered(
    scripted, scripted_watch, streaming
):
    decoded = set()

    def decode(body):
        decoded.add(name := body["metadata"].get("name"))
        return name

    watch = scripted_watch(streaming_lists=streaming, decode=decode)
    subscription = watch.subscribe()
    await scripted.watched()
    scripted.send([event("ADDED", scripted.put("a")), bookmark(500)])
    scripted.version = 500
    scripted.end_watch()
    await scripted.watched(2)
    scripted.send([event("ADDED", scripted.put("end"))])

    assert story(await take_until(subscription, "end")) == [("added", "a")]
    assert (watch.list(), decoded) == (["a", "end"], {"a", "end"})
    resumed = scripted.requests("watch")[-1].query
    assert (resumed["resourceVersion"], resumed["allowWatchBookmarks"]) == ("500", "true")
    assert len(scripted.requests("list", "stream")) == 1


async def test_a_watch_that_said_nothing_until_its_end_may_hide_a_restore(scripted, scripted_watch):
    scripted_watch(watch_timeout=1)
    await scripted.watched()
    scripted.version = 50
    # The watch must live out its time, or its early end alone would prompt the check.
    await asyncio.sleep(1.2)
    scripted.end_watch()
    await eventually(lambda: len(scripted.requests("list")) == 2)


async def test_a_server_error_that_comes_again_in_a_watch_leads_to_a_relist(
    scripted, scripted_watch
):
    scripted.queue("watch", *[error_event(500, "cannot convert the object")] * 2)
    scripted_watch()
    await scripted.watched()
    assert [it.verb for it in scripted.requests("list", "watch")] == [
        *["list", "watch", "watch"],
        *["list", "watch"],
    ]


@pytest.mark.parametrize("version", ["", "AbC-xyz"], ids=["empty", "opaque"])
async def test_a_leader_starts_whatever_a_lists_version_looks_like(
    scripted, scripted_watch, synced, cluster, configmaps, version
):
    listed = [scripted.put("a"), scripted.put("b")]
    if version:
        for each in listed:
            each["metadata"]["resourceVersion"] = each["metadata"]["name"] * 9
    scripted.queue("list", *[Reply([page(listed, version)])] * 9)
    configmaps.create(configmap("work"))
    controller = cluster.controller(await synced()).watches(scripted_watch(), map=lambda it: [])
    seen = record(controller)
    async with running(cluster, controller, lease="lock"):
        await eventually(lambda: seen, timeout=8)
