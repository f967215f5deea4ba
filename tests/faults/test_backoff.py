"""A server in trouble is not hammered. Only the least wait is asserted."""

import email.utils
import time

import pytest

from tests.support.scripted import (
    Reply,
    bookmark,
    error_event,
    event,
    page,
    refusal,
)
from tests.support.waiting import eventually


async def test_the_wait_grows_while_the_server_closes_each_watch_at_once(scripted, scripted_watch):
    scripted.queue("watch", Reply(), Reply([bookmark(100)]), Reply())
    watch = scripted_watch()
    assert "ended the watch at once" in str(await eventually(lambda: watch.health.error))
    await scripted.watched()
    first, second, third = scripted.gaps("watch")
    assert first >= 0.8 and second >= 1.6 and third >= 3.2
    assert len(scripted.requests("list")) == 1


async def test_a_server_that_expires_every_version_is_not_relisted_in_a_loop(
    scripted, scripted_watch
):
    scripted.queue("watch", *[error_event(410, "too old resource version")] * 2)
    scripted_watch()
    await scripted.watched()
    assert scripted.gaps("list")[1] >= 0.8


async def test_watches_that_end_after_one_event_are_spaced_out(scripted, scripted_watch):
    replies = [Reply([event("MODIFIED", scripted.put("a"))]) for _ in range(5)]
    scripted.queue("list", Reply([page([], 100)]))
    scripted.queue("watch", *replies)
    scripted_watch()
    await scripted.watched()
    assert sum(scripted.gaps("watch")) >= 0.5


# Each asks for longer than the first backoff, which is at most 1.2 s.
BUSY = {
    "429 to a list": ("list", refusal(429, "slow down", {"Retry-After": "2"})),
    "429 to a stream": ("stream", refusal(429, "slow down", {"Retry-After": "2"})),
    "503 to a watch": ("watch", refusal(503, "starting", {"Retry-After": "2"})),
    "503 to discovery": ("/api", refusal(503, "starting", {"Retry-After": "2"})),
    "in an event": ("watch", error_event(429, "slow down", retryAfterSeconds=2)),
}


@pytest.mark.parametrize(("verb", "reply"), BUSY.values(), ids=BUSY)
async def test_retry_after_is_honoured(scripted, scripted_watch, verb, reply):
    scripted.queue(verb, reply)
    scripted_watch(streaming_lists=verb == "stream")
    await scripted.watched()
    [gap] = scripted.gaps(verb)
    assert gap >= 2


async def test_retry_after_may_be_a_date(scripted, scripted_watch):
    start = time.monotonic()
    date = email.utils.formatdate(time.time() + 3, usegmt=True)
    scripted.queue("list", refusal(503, "starting", {"Retry-After": date}))
    scripted_watch()
    await scripted.watched()
    assert scripted.requests("list")[1].time - start >= 2
