import asyncio
import threading
import time

import pytest

import deckwatch
from tests.support.manifests import configmap
from tests.support.waiting import TIMEOUT, eventually


@pytest.fixture
def queue(cluster):
    with cluster.queue("test") as opened:
        yield opened


@pytest.fixture
def rows():
    source = deckwatch.source(key="id")
    source.reset([])
    return source


async def drain(queue):
    queue.close()
    turns = []
    async for work in queue:
        with work:
            turns.append(work)
    return turns


async def test_the_earliest_delay_counts_and_a_turn_may_ask_for_another(queue):
    began = time.monotonic()
    for after in (60, 0.1, 30):
        queue.add("a", after=after)
    with await queue.next(TIMEOUT) as work:
        work.requeue(0.1)
    assert (await queue.next(TIMEOUT)).attempt == 1
    assert time.monotonic() - began >= 0.2


async def test_a_failure_is_logged_and_backs_off_until_a_success(cluster, logs):
    queue, attempts, began = cluster.queue("test", backoff=0.05), [], time.monotonic()
    queue.add("a")
    for _ in range(4):
        with await queue.next(TIMEOUT) as work:
            attempts.append(work.attempt)
            if work.attempt < 4:
                raise KeyError("broken")
    assert time.monotonic() - began >= 0.05 + 0.1 + 0.2
    queue.add("a")
    assert [*attempts, (await queue.next(TIMEOUT)).attempt] == [1, 2, 3, 4, 1]
    assert "Traceback" in logs() and "KeyError: 'broken'" in logs()


async def test_a_cancelled_wait_and_a_dropped_turn_lose_no_key(queue):
    waiting = asyncio.create_task(queue.next())
    await asyncio.sleep(0)
    queue.add("a")
    waiting.cancel()
    await queue.next(TIMEOUT)
    assert (await queue.next(TIMEOUT)).attempt == 2


async def test_a_turn_has_all_events_since_the_key_was_last_done(queue, synced, configmaps):
    queue.feed(await synced())
    configmaps.create(configmap("a"))
    first = await queue.next(TIMEOUT)
    configmaps.label("a", step="1")
    configmaps.delete("a")
    configmaps.create(configmap("b"))
    await eventually(lambda: len(queue))
    first.retry()
    events = {work.key[-1]: [it.type for it in work.events] for work in await drain(queue)}
    assert events == {"a": ["added", "modified", "deleted"], "b": ["added"]}


async def test_events_merge_past_the_budget(cluster, rows):
    queue = cluster.queue("test", buffer_bytes=1)
    queue.feed(rows.watch())
    for step in range(100):
        rows.put({"id": "a", "step": step})
    rows.put({"id": "b"})
    await eventually(lambda: len(queue) == 2)
    [event] = (await queue.next(TIMEOUT)).events
    assert (event.type, event.object["step"]) == ("added", 99)


async def test_resyncs_do_not_pile_up_on_a_key_that_keeps_failing(queue, rows):
    rows.reset([{"id": "a"}, {"id": "b"}])
    queue.feed(rows.watch(), resync=0.02)
    work = await queue.next(TIMEOUT)
    for _ in range(5):
        # The other key's turns show that a resync came during this one.
        for _ in range(3):
            (await queue.next(TIMEOUT)).done()
        work.retry()
        failing = work.key
        while (work := await queue.next(TIMEOUT)).key != failing:
            work.done()
    assert [event.type for event in work.events] == ["added"]


async def test_changes_go_ahead_of_the_initial_list(queue, rows):
    rows.reset([{"id": key} for key in "abc"])
    queue.feed(rows.watch())
    await eventually(lambda: len(queue) == 3)
    rows.put({"id": "c", "changed": True})
    rows.put({"id": "d"})
    await eventually(lambda: len(queue) == 4)
    assert [work.key for work in await drain(queue)][:2] == ["c", "d"]


async def test_a_feed_takes_only_the_events_that_it_asks_for(queue, rows):
    rows.reset([{"id": "old"}])
    watch = rows.watch()
    await watch.synced(TIMEOUT)
    queue.feed(watch, initial=False, when=lambda event: event.key != "unwanted")
    rows.put({"id": "unwanted"})
    rows.put({"id": "new"})
    assert (await queue.next(TIMEOUT)).key == "new"
    assert not await drain(queue)


def test_threads_share_a_blocking_queue_and_end_when_it_has_drained(kubeconfig, configmaps):
    done, all_done = [], threading.Event()

    def serve():
        for work in queue:
            with work:
                assert work.attempt > 1
                done.append(work.events[0].object.name)
                if len(done) >= 3:
                    all_done.set()

    for name in "abcd":
        configmaps.create(configmap(name))
    with deckwatch.blocking.connect(kubeconfig) as cluster, cluster.queue("test") as queue:
        threads = [threading.Thread(target=serve, daemon=True) for _ in range(3)]
        for thread in threads:
            thread.start()
        watch = cluster.watch("configmaps", namespace=configmaps.namespace)
        queue.feed(watch, when=lambda event: event.object.name != "d")
        assert all_done.wait(TIMEOUT)
    for thread in threads:
        thread.join(TIMEOUT)
        assert not thread.is_alive()
    assert sorted(done) == ["a", "b", "c"]
