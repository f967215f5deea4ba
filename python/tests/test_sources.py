import asyncio
import sqlite3
import threading
from dataclasses import dataclass

import pytest

import deckwatch
from tests.support.events import take
from tests.support.waiting import TIMEOUT, eventually, eventually_blocking

BAD_ROWS = [
    ([{"id": 2}, {"name": "hunter2"}], 'row 1 has no key: "id"'),
    ([{"id": None}], "row 0 has no key"),
    ([{"id": 2}, {"id": "2"}], 'row 1 has a repeated key: id is "2"'),
    (["hunter2"], "row 0 is not a mapping"),
    ({"id": 2}, "not a list"),
    (None, "not a list"),
    ([{"id": 2, "blob": object()}], "object under 'blob'"),
]


def told(events):
    return [(event.type, event.key) for event in events]


async def test_a_feed_has_the_cache_indexes_and_events_of_any_watch():
    feed = deckwatch.source(key="id")
    watch = feed.watch(indexes={"colour": "colour"})
    subscription = watch.subscribe()
    with pytest.raises(deckwatch.UnavailableError):
        len(watch)
    feed.reset({"id": key, "colour": "red"} for key in (1, "a/b"))
    feed.put({"id": 1, "colour": "red"})
    feed.put({"id": 1, "colour": "blue"})
    feed.remove("absent")
    feed.remove("a/b")
    feed.reset([{"colour": "blue", "id": 1}, {"id": 3}])
    assert watch.get(1) == watch.lookup("colour", "blue")[0] == {"id": 1, "colour": "blue"}
    assert told(await take(subscription, 5)) == [
        ("added", "1"),
        ("added", "a/b"),
        ("modified", "1"),
        ("deleted", "a/b"),
        ("added", "3"),
    ]
    assert feed.watch(keep=[]).get(1) == {"id": 1, "deckwatchPruned": True}


async def test_a_feed_syncs_at_any_first_write_and_can_say_that_it_is_stale():
    with deckwatch.source(key="id") as feed:
        watch = feed.watch()
        feed.put({"id": 1})
        await watch.synced(timeout=0)
        feed.fail("the broker is down")
        assert (watch.health.state, str(watch.health.error)) == ("retrying", "the broker is down")
        feed.reset([])
        assert (watch.health.state, len(watch)) == ("live", 0)
    assert watch.health.state == "closed"


@pytest.mark.parametrize(("rows", "cause"), BAD_ROWS)
async def test_bad_rows_are_a_clear_error_that_leaves_the_cache(rows, cause):
    answer = [{"id": 1}]
    polled = deckwatch.poll(lambda: answer, key="id", every=0.01)
    await polled.synced(timeout=TIMEOUT)
    feed = deckwatch.source(key="id")
    feed.reset(answer)

    answer = rows
    with pytest.raises(deckwatch.InvalidError) as raised:
        feed.reset(rows)
    for error in raised.value, await eventually(lambda: polled.health.error):
        assert error.kind == "invalid" and cause in str(error) and "hunter2" not in str(error)
    assert polled.list() == feed.watch().list() == [{"id": 1}]


async def test_a_poll_delivers_only_differences_and_backs_off_while_it_fails():
    answer, calls = [{"id": "a", "n": 1}, {"id": "b"}], 0

    async def fetch():
        nonlocal calls
        calls += 1
        if answer is None:
            raise OSError("no route")
        return answer

    watch = deckwatch.poll(fetch, key="id", every=0.001)
    subscription = watch.subscribe()
    await eventually(lambda: calls > 5)
    answer = None
    error = await eventually(lambda: watch.health.error)
    assert "OSError: no route" in str(error) and len(watch) == 2
    failed_at = calls
    await eventually(lambda: calls > failed_at)
    assert calls == failed_at + 1

    answer = [{"id": "a", "n": 2}]
    assert told(await take(subscription, 4))[2:] == [("modified", "a"), ("deleted", "b")]
    assert watch.health.state == "live"


async def test_a_fetch_that_hangs_is_cancelled_and_closing_leaves_no_task():
    cancelled = asyncio.Event()

    async def fetch():
        if not cancelled.is_set():
            try:
                await asyncio.Event().wait()
            finally:
                cancelled.set()
        return []

    before = asyncio.all_tasks()
    with deckwatch.poll(fetch, key="id", every=60, timeout=0.05) as watch:
        await watch.synced(timeout=TIMEOUT)
    await eventually(lambda: asyncio.all_tasks() == before)


async def test_a_plain_fetch_runs_off_the_loop():
    watch = deckwatch.poll(lambda: [{"id": threading.get_ident()}], key="id", every=60)
    await watch.synced(timeout=TIMEOUT)
    assert len(watch) == 1 and watch.get(threading.get_ident()) is None


def test_a_blocking_poll_reads_a_database_into_models(tmp_path):
    @dataclass
    class User:
        id: int
        name: str

    database = sqlite3.connect(tmp_path / "db", check_same_thread=False)
    database.row_factory = sqlite3.Row
    database.execute("create table users as select 1 as id, 'ada' as name")

    def fetch():
        return database.execute("select * from users")

    with deckwatch.blocking.poll(fetch, key="id", every=60, decode=User) as watch:
        eventually_blocking(lambda: watch.health.state == "live")
        assert watch.list() == [User(1, "ada")]
    database.close()


async def test_bad_options_are_named():
    for options, name in [({"every": 0}, "every"), ({"key": "a..b"}, "a..b"), ({"x": 1}, "`x`")]:
        with pytest.raises(deckwatch.InvalidError, match=name):
            deckwatch.poll(list, **{"key": "id", "every": 1} | options)


async def test_a_cursor_is_read_on_the_thread_that_made_it():
    def fetch():
        maker = threading.current_thread()
        return ({"id": 1, "same": threading.current_thread() is maker} for _ in range(1))

    watch = deckwatch.poll(fetch, key="id", every=60)
    await watch.synced(timeout=TIMEOUT)
    assert watch.get(1)["same"]


async def test_a_key_is_removed_as_it_was_put_and_only_a_reset_ends_a_failure():
    feed = deckwatch.source(key="id")
    watch = feed.watch()
    feed.fail("down")
    feed.put({"id": True})
    assert (len(watch), watch.health.state) == (1, "retrying")
    feed.remove(True)
    assert len(watch) == 0
