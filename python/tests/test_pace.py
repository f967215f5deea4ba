"""Busy readers share the event loop, on a clock that only their work moves."""

import asyncio
import types

import pytest

from deckwatch import _reading

STEP_MS = 0.01


@pytest.mark.parametrize(("readers", "longest_ms"), [(1, 1.1), (10, 3.1), (100, 8)])
async def test_many_busy_readers_share_one_turn_and_none_starves(monkeypatch, readers, longest_ms):
    steps = [0] * readers
    clock = types.SimpleNamespace(monotonic=lambda: sum(steps) * STEP_MS / 1000)
    monkeypatch.setattr(_reading, "time", clock)

    async def read(reader):
        pace = _reading.Pace()
        # As after a wait, when all are woken at once.
        pace.restart()
        while True:
            if pace.is_due():
                await pace.give_way()
            steps[reader] += 1

    tasks = [asyncio.create_task(read(reader)) for reader in range(readers)]
    for _ in range(5):
        before = steps.copy()
        await asyncio.sleep(0)
        assert (sum(steps) - sum(before)) * STEP_MS <= longest_ms
        assert all(now > then for now, then in zip(steps, before, strict=True))
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    assert not _reading._giving_way
