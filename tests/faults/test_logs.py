"""What an outage writes to the log. `conftest.py` checks every test's log for leaks."""

import logging

import pytest

from tests.support.scripted import (
    PRIVATE,
    Reply,
    encode,
    error_event,
    event,
    refusal,
)
from tests.support.waiting import eventually


@pytest.fixture
def lines(caplog, namespace):
    """The level and text of each line about this test's watches, from INFO up."""
    return lambda: [
        (record.levelname, record.getMessage())
        for record in list(caplog.records)
        if record.levelno >= logging.INFO and namespace in record.getMessage()
    ]


async def test_an_outage_of_several_attempts_logs_one_warning_and_one_recovery(
    scripted, scripted_watch, lines
):
    scripted.queue("watch", *[refusal(500, "etcd has no leader")] * 2)
    scripted_watch()
    await scripted.watched()
    assert [level for level, _ in lines()] == ["WARNING"]
    scripted.send([event("ADDED", scripted.put("a"))])
    await eventually(lambda: len(lines()) > 1)
    assert [level for level, _ in lines()] == ["WARNING", "INFO"]
    assert all("configmaps" in text and "etcd has no leader" in text for _, text in lines())
    assert "recovered" in lines()[1][1]


async def test_a_lost_connection_logs_one_warning_and_one_recovery(following, proxy, lines):
    watch = await following()
    with proxy.outage():
        cause = str(await eventually(lambda: watch.health.error))
    await eventually(lambda: len(lines()) > 1)
    assert [level for level, _ in lines()] == ["WARNING", "INFO"]
    assert cause in lines()[0][1] and "cannot watch configmaps" in lines()[1][1]


async def test_a_watch_that_merely_ends_logs_nothing(scripted, scripted_watch, lines):
    scripted_watch()
    await scripted.watched()
    scripted.interrupt()
    await scripted.watched(2)
    scripted.send(error_event(500, "the marker").body)
    assert "the marker" in (await eventually(lines))[0][1]


LEAKY = {
    "an object for a status": Reply([encode({"data": {"note": PRIVATE}})], 500),
    "half an object for a status": Reply([b'{"data": {"note": "%b' % PRIVATE.encode()], 500),
    "the middle of an object": Reply([b'"note": "%b"}}' % PRIVATE.encode()]),
    "an object of the wrong shape": Reply([event("ADDED", {"metadata": PRIVATE})]),
}


@pytest.mark.parametrize("verb", ["/api/v1", "stream", "list", "watch"])
@pytest.mark.parametrize("reply", LEAKY.values(), ids=LEAKY)
async def test_an_unreadable_reply_is_logged_without_its_body_or_the_token(
    server, scripted, scripted_watch, logs, namespace, verb, reply
):
    scripted.queue(verb, reply)
    scripted_watch(streaming_lists=verb == "stream")
    await eventually(lambda: namespace in logs())
    assert scripted.requests(verb)[0].authorization == f"Bearer {server.token()}"
    assert server.token() not in logs() and PRIVATE not in logs()
