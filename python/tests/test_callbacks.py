import asyncio
import gc
import logging
import threading

from tests.support.events import story
from tests.support.manifests import configmap
from tests.support.waiting import eventually


async def test_a_callback_gets_each_event_on_the_loops_thread(synced, configmaps):
    configmaps.create(configmap("a"))
    watch = await synced()
    events, threads = [], set()

    def record(event):
        events.append(event)
        threads.add(threading.current_thread())

    watch.on_event(record)
    configmaps.delete("a")
    await eventually(lambda: len(events) == 2)
    assert story(events) == [("added", "a"), ("deleted", "a")]
    assert threads == {threading.current_thread()}


async def test_an_async_callback_finishes_before_the_next_event(synced, configmaps):
    for name in ("a", "b"):
        configmaps.create(configmap(name))
    watch = await synced()
    steps = []

    async def record(event):
        steps.append(f"start {event.object.name}")
        await asyncio.sleep(0)
        steps.append(f"end {event.object.name}")

    watch.on_event(record)
    await eventually(lambda: len(steps) == 4)
    assert steps == ["start a", "end a", "start b", "end b"]


async def test_a_callback_takes_subscribe_options_and_outlives_its_handle(synced, configmaps):
    configmaps.create(configmap("old"))
    watch = await synced()
    events = []
    watch.on_event(events.append, initial=False)
    await asyncio.sleep(0)
    gc.collect()
    configmaps.create(configmap("new"))
    assert story(await eventually(lambda: events)) == [("added", "new")]


async def test_a_closed_callback_hears_no_more(synced, configmaps):
    watch = await synced()
    closed, witness = [], []
    watch.on_event(closed.append).close()
    watch.on_event(witness.append)
    configmaps.create(configmap("a"))
    await eventually(lambda: witness)
    assert closed == []


async def test_closing_the_watch_leaves_no_callback_task(synced):
    watch = await synced()
    before = asyncio.all_tasks()
    watch.on_event(print)
    watch.close()
    await eventually(lambda: asyncio.all_tasks() <= before)


async def test_a_callback_that_raises_is_logged_and_called_again(logs, synced, configmaps):
    for name in ("a", "b"):
        configmaps.create(configmap(name))
    watch = await synced()
    events = []

    def fail(event):
        events.append(event)
        raise ZeroDivisionError

    watch.on_event(fail)
    await eventually(lambda: len(events) == 2)
    await eventually(lambda: "ZeroDivisionError" in logs(logging.WARNING))


async def test_a_stuck_callback_harms_no_other(synced, configmaps):
    watch = await synced()
    release = asyncio.Event()
    events = []

    async def stuck(event):
        await release.wait()

    watch.on_event(stuck)
    watch.on_event(events.append)
    for name in "abc":
        configmaps.create(configmap(name))
    await eventually(lambda: len(events) == 3)
    release.set()
