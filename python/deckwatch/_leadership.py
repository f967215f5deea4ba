"""Holds a Lease for the length of a block."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping

from . import _core
from ._errors import NotLeaderError
from ._waiting import wait


class Leadership:
    """One term as leader. See `Cluster.leader`."""

    def __init__(self, native: _core.Leadership) -> None:
        self._native = native

    @property
    def is_leading(self) -> bool:
        """Whether this replica leads at this instant. Check it after anything that blocks."""
        return self._native.is_leading()


@contextlib.asynccontextmanager
async def lead(
    cluster: _core.Cluster, lease: str, options: Mapping[str, object]
) -> AsyncIterator[Leadership]:
    body = asyncio.current_task()
    assert body is not None
    native = cluster.leader(lease, options)
    loss: NotLeaderError | None = None

    async def cancel_on_loss() -> None:
        nonlocal loss
        try:
            await wait(native.lost())
        except NotLeaderError as error:
            loss = error
            body.cancel()

    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_callback(lambda: wait(native.release()))
        await wait(native.won())
        watcher = asyncio.create_task(cancel_on_loss(), name="deckwatch")
        try:
            yield Leadership(native)
        except asyncio.CancelledError:
            if loss is None:
                raise
        finally:
            # A cancellation after this point would escape in place of the loss.
            watcher.cancel()
            # From Python 3.11 on, a task counts its cancellations, and only ours is taken back.
            also_cancelled = loss is not None and getattr(body, "uncancel", int)() > 0
        if also_cancelled:
            raise asyncio.CancelledError
        if not native.is_leading():
            await wait(native.lost())
        if loss is not None:
            raise loss
