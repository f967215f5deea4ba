"""`fake.running`, and what `settle` says of an operator that fails."""

import asyncio

import pytest

import deckwatch
from tests.check.apps import config


def operator(reconcile=None, kind="configmaps", timer=None):
    async def operate(cluster):
        await asyncio.sleep(0.05)
        controller = cluster.controller(cluster.watch(kind), name="maps")
        controller.reconcile(reconcile or (lambda obj, ctx: None))
        if timer:
            controller.every(60)(timer)
        await cluster.run(controller, lease="maps")

    return operate


async def test_the_block_begins_once_the_operator_leads_and_ends_with_a_release(fake_cluster):
    async with fake_cluster.running(operator()):
        [lease] = fake_cluster.objects("leases")
        assert lease["spec"]["holderIdentity"]
    assert not fake_cluster.objects("leases")[0]["spec"].get("holderIdentity")


async def test_settle_raises_while_a_key_fails_and_not_once_it_is_mended(fake_cluster):
    async def reconcile(obj, ctx):
        obj["data"]["colour"]

    async with fake_cluster.running(operator(reconcile)):
        await fake_cluster.load(config("a", size="1"), config("b", size="1"))
        with pytest.raises(deckwatch.FailingError, match="default/a failed: KeyError: 'colour'"):
            await fake_cluster.settle()
        await fake_cluster.settle(allow_failures=True)
        failures = [(it.controller, it.key) for it in fake_cluster.failures]
        assert failures == [("maps", "default/a"), ("maps", "default/b")]

        await fake_cluster.load(config("a", colour="red"))
        await fake_cluster.connect().resource("configmaps").delete("b")
        await fake_cluster.settle()
        assert fake_cluster.failures == []


async def test_a_retry_is_still_failing_and_a_permanent_failure_is_at_rest(fake_cluster):
    async def reconcile(obj, ctx):
        if obj.name == "later":
            raise deckwatch.Retry("not yet", after=30)
        raise deckwatch.Permanent("Odd", "never")

    async with fake_cluster.running(operator(reconcile)):
        await fake_cluster.load(config("never"))
        await fake_cluster.settle()
        assert [it.permanent for it in fake_cluster.failures] == [True]
        await fake_cluster.load(config("later"))
        with pytest.raises(deckwatch.FailingError, match=r"default/later failed: not yet$"):
            await fake_cluster.settle()


async def test_a_timer_that_fails_outlasts_a_reconcile_that_succeeds(fake_cluster):
    async with fake_cluster.running(operator(timer=lambda obj, ctx: 1 / 0)):
        await fake_cluster.load(config("a"))
        await fake_cluster.advance(60)
        await fake_cluster.load(config("a", size="2"))
        with pytest.raises(deckwatch.FailingError, match=r"a timer of .* ZeroDivisionError"):
            await fake_cluster.settle()


async def test_settle_raises_for_a_run_that_has_died(fake_cluster):
    running = asyncio.create_task(operator(kind="widgets.example.org")(fake_cluster.connect()))
    await asyncio.wait([running])
    with pytest.raises(deckwatch.FailingError, match=r"a run has died: .*widgets.example.org"):
        await fake_cluster.settle()
    assert isinstance(running.exception(), deckwatch.NotFoundError)


async def test_an_operator_that_dies_at_its_start_fails_the_block(fake_cluster):
    async def operate(cluster):
        raise ValueError("no licence")

    with pytest.raises(deckwatch.FailingError, match="died: ValueError: no licence"):
        async with fake_cluster.running(operate):
            pytest.fail("the block began")
    await fake_cluster.settle()


async def test_a_death_that_nobody_saw_fails_the_end_of_the_block(fake_cluster):
    dying, dead = asyncio.Event(), asyncio.Event()

    async def operate(cluster):
        running = asyncio.create_task(operator()(cluster))
        await dying.wait()
        running.cancel()
        await asyncio.wait([running])
        asyncio.get_running_loop().call_later(0.2, dead.set)
        raise ValueError("late")

    with pytest.raises(deckwatch.FailingError, match="ValueError: late"):
        async with fake_cluster.running(operate):
            dying.set()
            await dead.wait()
