import asyncio
import contextlib
import time
from secrets import token_hex

import pytest

import deckwatch
from tests.support.events import story, take, take_until
from tests.support.manifests import configmap
from tests.support.waiting import eventually, eventually_blocking


async def test_events_come_in_the_servers_order(synced, configmaps, namespace):
    subscription = (await synced()).subscribe()
    configmaps.create(configmap("b", step="1"))
    configmaps.create(configmap("a"))
    configmaps.patch("b", {"data": {"step": "2"}})
    configmaps.delete("b")

    events = await take(subscription, 4)
    assert story(events) == [("added", "b"), ("added", "a"), ("modified", "b"), ("deleted", "b")]
    added, _, modified, deleted = events
    assert added.key == f"{namespace}/b"
    assert (modified.old["data"], modified.object["data"]) == ({"step": "1"}, {"step": "2"})
    assert deleted.object["data"] == {"step": "2"}
    assert added.old is None and deleted.old is None
    assert not any(event.initial or event.missed for event in events)


async def test_a_subscription_starts_with_the_contents_when_it_was_made(synced, configmaps):
    for name in ("b", "a"):
        configmaps.create(configmap(name))
    watch = await synced()
    subscription = watch.subscribe()
    configmaps.delete("a")
    await eventually(lambda: len(watch) == 1)

    events = await take(subscription, 3)
    assert story(events) == [("added", "a"), ("added", "b"), ("deleted", "a")]
    assert [event.initial for event in events] == [True, True, False]


async def test_a_subscription_may_come_before_the_sync(cluster, configmaps, namespace):
    configmaps.create(configmap("a"))
    subscription = cluster.watch("configmaps", namespace=namespace).subscribe()
    assert aiter(subscription) is subscription
    event = await anext(subscription)
    assert (event.type, event.object.name, event.initial, event.missed) == (
        "added",
        "a",
        True,
        False,
    )


async def test_the_snapshot_can_be_left_out(synced, configmaps):
    configmaps.create(configmap("old"))
    subscription = (await synced()).subscribe(initial=False)
    configmaps.create(configmap("new"))
    assert await take_until(subscription, "new") == []


async def test_no_gap_or_repeat_lies_between_snapshot_and_live_events(synced, configmaps):
    configmaps.create(configmap("a", step="0"))
    watch = await synced()
    subscriptions = []
    for step in range(1, 21):
        subscriptions.append(watch.subscribe())
        configmaps.patch("a", {"data": {"step": str(step)}})
    configmaps.create(configmap("end"))
    for subscription in subscriptions:
        events = await take_until(subscription, "end")
        steps = [int(event.object["data"]["step"]) for event in events]
        assert steps == list(range(steps[0], 21))


async def test_an_object_that_leaves_the_selector_is_deleted(synced, configmaps):
    configmaps.create(configmap("a"))
    subscription = (await synced(labels="app=web")).subscribe()
    configmaps.label("a", app="web")
    configmaps.label("a", app="db")
    events = await take(subscription, 2)
    assert story(events) == [("added", "a"), ("deleted", "a")]
    assert events[1].object.labels == {"app": "web"}


async def test_resync_repeats_every_object_from_the_cache(synced, configmaps, requests):
    for name in ("a", "b"):
        configmaps.create(configmap(name))
    watch = await synced()
    plain = watch.subscribe(initial=False)
    events = await take(watch.subscribe(initial=False, resync=0.1), 4)
    assert story(events) == [("resync", "a"), ("resync", "b")] * 2
    assert len(requests.listings("configmaps")) == 1
    configmaps.create(configmap("end"))
    assert await take_until(plain, "end") == []


async def test_resets_frame_the_snapshot(synced, configmaps):
    configmaps.create(configmap("a"))
    subscription = (await synced()).subscribe(resets=True)
    configmaps.create(configmap("b"))
    events = await take(subscription, 4)
    assert story(events) == [
        ("reset_start", None),
        ("reset", "a"),
        ("reset_end", None),
        ("added", "b"),
    ]
    assert events[0].object is None and events[2].object is None


async def flood(watch, configmaps):
    """Changes "a" 20 times, 4 KB at a time and beyond compression, then makes "end"."""
    for step in range(1, 21):
        configmaps.patch("a", {"data": {"step": str(step), "noise": token_hex(2000)}})
    configmaps.create(configmap("end"))
    await eventually(lambda: watch.get("end"))


async def test_a_subscriber_over_budget_gets_merged_changes(synced, configmaps):
    configmaps.create(configmap("a", step="0"))
    watch = await synced()
    slow = watch.subscribe(initial=False, buffer_bytes=1000)
    await flood(watch, configmaps)
    events = await take_until(slow, "end")
    assert 0 < len(events) < 20
    steps = [(event.old["data"]["step"], event.object["data"]["step"]) for event in events]
    assert [old for old, _ in steps] + ["20"] == ["0"] + [new for _, new in steps]


async def test_a_subscriber_over_budget_can_fail_instead_and_harms_no_other(synced, configmaps):
    configmaps.create(configmap("a"))
    watch = await synced()
    strict = watch.subscribe(initial=False, buffer_bytes=1000, on_lag="error")
    roomy = watch.subscribe(initial=False)
    await flood(watch, configmaps)
    with pytest.raises(deckwatch.LaggedError) as caught:
        await take_until(strict, "end")
    assert caught.value.kind == "lagged"
    assert len(await take_until(roomy, "end")) == 20


async def test_the_snapshot_does_not_count_against_the_budget(synced, configmaps):
    for name in "abc":
        configmaps.create(configmap(name, noise=token_hex(2000)))
    subscription = (await synced()).subscribe(buffer_bytes=1000, on_lag="error")
    assert story(await take(subscription, 3)) == [("added", name) for name in "abc"]


async def test_a_wait_that_times_out_leaves_the_subscription_usable(synced, configmaps):
    subscription = (await synced()).subscribe()
    with pytest.raises(deckwatch.TimeoutError):
        await subscription.next(timeout=0.05)
    configmaps.create(configmap("a"))
    assert story(await take(subscription, 1)) == [("added", "a")]


async def test_a_wait_cancelled_as_an_event_arrives_loses_nothing(synced, configmaps):
    watch = await synced()
    subscription = watch.subscribe()
    for turns in range(5):
        waiting = asyncio.ensure_future(anext(subscription))
        await asyncio.sleep(0)
        configmaps.create(configmap(name := f"cm-{turns}"))
        eventually_blocking(lambda name=name: watch.get(name))
        for _ in range(turns):
            await asyncio.sleep(0)
        waiting.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await waiting
        events = await take(subscription, 1) if waiting.cancelled() else [waiting.result()]
        assert story(events) == [("added", name)]


@pytest.mark.parametrize("closed", ["subscription", "watch"])
async def test_closing_ends_an_iteration_that_is_waiting(synced, closed):
    watch = await synced()
    subscription = watch.subscribe()
    asyncio.get_running_loop().call_soon((watch if closed == "watch" else subscription).close)
    assert [event async for event in subscription] == []


async def test_leaving_a_block_closes_only_that_subscription(synced, configmaps):
    async with await synced() as watch:
        with watch.subscribe() as first:
            pass
        async with watch.subscribe() as second:
            configmaps.create(configmap("a"))
            assert story(await take(second, 1)) == [("added", "a")]
        assert [event async for event in first] == [event async for event in second] == []
        assert watch.health.state == "live"
    assert watch.health.state == "closed"


async def test_a_busy_subscription_lets_other_tasks_run(synced, configmaps):
    count = 100
    for number in range(count):
        configmaps.create(configmap(f"cm-{number}"))
    subscription = (await synced()).subscribe()
    handled = 0
    progress_seen = set()

    async def bystander():
        while handled < count:
            progress_seen.add(handled)
            await asyncio.sleep(0)

    task = asyncio.create_task(bystander())
    async for _ in subscription:
        busy_until = time.monotonic() + 0.003
        while time.monotonic() < busy_until:
            pass
        handled += 1
        if handled == count:
            break
    await task
    assert len(progress_seen - {0}) >= 3


async def test_resyncs_do_not_starve_merged_changes(synced, configmaps):
    for name in "ab":
        configmaps.create(configmap(name))
    watch = await synced()
    subscription = watch.subscribe(initial=False, resync=0.01, buffer_bytes=1)
    for number in "123":
        configmaps.patch("a", {"data": {"n": number}})
    await eventually(lambda: watch.get("a").get("data") == {"n": "3"})
    seen = []
    for _ in range(8):
        event = await subscription.next(timeout=5)
        seen.append((event.type, event.object.get("data")))
        # Slower than the period, so that a round is due after every event.
        await asyncio.sleep(0.03)
    assert ("modified", {"n": "3"}) in seen
