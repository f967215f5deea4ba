"""Whatever the server or a proxy answers becomes a typed error that holds the cause."""

import pytest

import deckwatch
from tests.support.events import names
from tests.support.scripted import (
    PRIVATE,
    Reply,
    encode,
    refusal,
    status,
)
from tests.support.waiting import eventually

HTML = [f"<html>\n<head><title>Bad Gateway at edge-7</title></head>\n<p>{PRIVATE}</p>".encode()]


def spread(document):
    return encode(document, indent=2).splitlines(keepends=True)


REPLIES = {
    "spread status": (Reply(spread(status(500, "no leader")), 500), "unavailable", "no leader"),
    "spread status under 200": (Reply(spread(status(403, "not you"))), "forbidden", "not you"),
    "html": (Reply(HTML, 502), "unavailable", "Bad Gateway at edge-7"),
    "html under 200": (Reply(HTML), "unavailable", "Bad Gateway at edge-7"),
    "plain text": (Reply([b"no healthy upstream\n"], 503), "unavailable", "no healthy upstream"),
    "no body": (Reply(status=502), "unavailable", "502 Bad Gateway"),
    "401": (refusal(401, "token expired"), "unauthorized", "token expired"),
    "ordinary 504": (refusal(504, "took too long"), "timeout", "took too long"),
}


@pytest.mark.parametrize("verb", ["list", "watch"])
@pytest.mark.parametrize(("reply", "kind", "cause"), REPLIES.values(), ids=REPLIES)
async def test_a_failing_reply_gives_a_typed_error_with_its_cause(
    scripted, scripted_watch, verb, reply, kind, cause
):
    scripted.queue(verb, *[reply] * 5)
    watch = scripted_watch()
    error = await eventually(lambda: watch.health.error)
    assert error.kind == kind
    assert f"cannot {verb} configmaps" in str(error) and cause in str(error)
    assert PRIVATE not in str(error)


async def test_an_error_event_may_be_spread_over_several_lines(scripted, scripted_watch):
    scripted.queue("watch", Reply(spread({"type": "ERROR", "object": status(500, "no leader")})))
    watch = scripted_watch()
    error = await eventually(lambda: watch.health.error)
    assert isinstance(error, deckwatch.UnavailableError)
    assert error.status == 500 and "no leader" in str(error)
    await scripted.watched()
    assert len(scripted.requests("list")) == 1


async def test_a_404_from_a_proxy_does_not_empty_the_cache(scripted, scripted_watch):
    scripted.put("a")
    scripted.queue("watch", Reply([b"default backend - 404"], 404))
    watch = scripted_watch(if_missing="wait")
    assert (await eventually(lambda: watch.health.error)).kind == "unavailable"
    assert names(watch.list()) == ["a"]
