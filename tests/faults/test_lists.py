"""A listing hangs, breaks off, expires between pages, or has an odd shape."""

import time

import pytest

import deckwatch
from tests.support.events import names, take_until
from tests.support.scripted import (
    NO_ANSWER,
    Reply,
    encode,
    event,
    page,
    refusal,
)
from tests.support.waiting import TIMEOUT, eventually


def half(scripted):
    """A list that stops inside its second item."""
    whole = page([scripted.put("half"), scripted.put("rest")], scripted.version)
    del scripted.objects["half"], scripted.objects["rest"]
    return [whole[: whole.index(b"uid-rest")]]


BROKEN = {
    "never answered": (lambda _: NO_ANSWER, "timeout"),
    "silent after the headers": (lambda _: Reply(then="silence"), "timeout"),
    "silent half way": (lambda it: Reply(half(it), then="silence"), "timeout"),
    "cut half way": (lambda it: Reply(half(it), then="cut"), "unavailable"),
    "ended half way": (lambda it: Reply(half(it)), "unavailable"),
    "empty": (lambda _: Reply(), "unavailable"),
    "other JSON": (lambda _: Reply([encode({"ok": True})]), "unavailable"),
}


@pytest.mark.parametrize(("reply", "kind"), BROKEN.values(), ids=BROKEN)
async def test_a_broken_list_is_retried_and_the_cache_keeps_its_contents(
    scripted, scripted_watch, reply, kind
):
    scripted.put("a")
    watch = scripted_watch(request_timeout=0.5)
    await scripted.watched()
    await watch.synced(timeout=TIMEOUT)
    subscription = watch.subscribe(initial=False)
    scripted.queue("list", reply(scripted))
    scripted.expire()
    await eventually(lambda: "cannot list" in str(watch.health.error))
    assert (watch.health.error.kind, names(watch.list())) == (kind, ["a"])

    await scripted.watched(2)
    scripted.send([event("ADDED", scripted.put("end"))])
    assert await take_until(subscription, "end") == []
    assert names(watch.list()) == ["a", "end"]


async def test_half_a_first_list_is_not_readable(scripted, scripted_watch):
    scripted.queue("list", Reply(half(scripted), then="cut"), NO_ANSWER)
    watch = scripted_watch()
    await eventually(lambda: watch.health.error)
    with pytest.raises(deckwatch.Error):
        watch.list()


async def test_an_expired_continue_token_starts_the_list_again_unpaged(scripted, scripted_watch):
    first = page([scripted.put("gone")], scripted.version, "second")
    scripted.objects.clear()
    scripted.put("a")
    scripted.queue("list", Reply([first]), refusal(410, "the continue parameter is too old"))
    watch = scripted_watch(page_size=2)
    await watch.synced(timeout=TIMEOUT)
    assert names(watch.list()) == ["a"]
    assert [request.query for request in scripted.requests("list")] == [
        {"limit": "2"},
        {"limit": "2", "continue": "second"},
        {},
    ]


async def test_a_list_ends_at_an_empty_token_and_not_at_an_empty_page(scripted, scripted_watch):
    a, b = scripted.put("a"), scripted.put("b")
    pages = [page([a], 102, "second"), page([], 102, "third"), page([b], 102, "")]
    scripted.queue("list", *(Reply([each]) for each in pages))
    watch = scripted_watch()
    await watch.synced(timeout=TIMEOUT)
    assert names(watch.list()) == ["a", "b"]
    tokens = [request.query.get("continue") for request in scripted.requests("list")]
    assert tokens == [None, "second", "third"]


@pytest.mark.parametrize(
    "body",
    [page(None, 100), encode({"metadata": {"resourceVersion": "100"}})],
    ids=["null", "absent"],
)
async def test_a_list_with_no_items_is_empty(scripted, scripted_watch, body):
    scripted.queue("list", Reply([body]))
    watch = scripted_watch()
    await watch.synced(timeout=TIMEOUT)
    assert (watch.list(), len(scripted.requests("list"))) == ([], 1)


@pytest.mark.parametrize("fault", ["refused", "end", "cut", "silence"])
async def test_a_streaming_list_that_fails_gives_way_to_a_paged_one(
    scripted, scripted_watch, fault
):
    partial = Reply([event("ADDED", scripted.put("gone"))], then=fault)
    scripted.objects.clear()
    scripted.put("a")
    scripted.queue("stream", refusal(422, "not enabled") if fault == "refused" else partial)
    watch = scripted_watch(streaming_lists=True, request_timeout=0.5)
    await watch.synced(timeout=TIMEOUT)
    assert names(watch.list()) == ["a"]
    assert [request.verb for request in scripted.requests("stream", "list")] == ["stream", "list"]


async def test_a_list_stays_unpaged_when_it_is_retried(scripted, scripted_watch):
    scripted.queue("list", Reply([page([], 100, "x")]), refusal(410, "old"), refusal(500, "oops"))
    scripted_watch(page_size=2)
    await scripted.watched()
    assert scripted.requests("list")[3].query == {}


async def test_a_slow_list_that_keeps_coming_is_not_timed_out(scripted, scripted_watch):
    whole = page([scripted.put(f"o{number}") for number in range(20)], scripted.version)

    def drip():
        for at in range(0, len(whole), 150):
            time.sleep(0.1)
            yield whole[at : at + 150]

    scripted.queue("list", Reply(drip()))
    scripted_watch(request_timeout=1)
    await scripted.watched()
    assert len(scripted.requests("list")) == 1
