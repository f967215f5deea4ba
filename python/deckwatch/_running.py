"""Keeps controllers and elections going on an event loop."""

import asyncio
import contextlib
import signal
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from typing import Any

from . import _native
from ._calls import Answerer, serve
from ._controller import Controller
from ._errors import InvalidError, NotLeaderError
from ._waiting import wait
from ._webhooks import Webhooks


async def _alive() -> None:
    """The core renews a Lease only while this is answered, so a loop that hangs gives it up."""


@contextlib.asynccontextmanager
async def _serving(functions: Sequence[tuple[_native.Calls, Answerer]]) -> AsyncIterator[None]:
    for calls, _ in functions:
        calls.resume()
    servers = [asyncio.create_task(serve(*each), name="deckwatch") for each in functions]
    try:
        yield
    finally:
        for server in servers:
            server.cancel()
        await asyncio.wait(servers)


@contextlib.contextmanager
def _stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """The first signal stops the run. A second one gets the handler that was there before."""
    if threading.current_thread() is not threading.main_thread():
        raise InvalidError("bad option `signals`: only the main thread can handle signals")
    loop = asyncio.get_running_loop()

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def handle(*_: object) -> None:
        restore()
        loop.call_soon_threadsafe(stop)

    before = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        for number in before:
            signal.signal(number, handle)
        yield
    finally:
        restore()


async def run(
    cluster: _native.Cluster,
    services: Sequence[Controller[Any] | Webhooks],
    signals: bool,
    options: Mapping[str, object],
) -> None:
    controllers = [each._native for each in services if isinstance(each, Controller)]
    webhooks = [each._native for each in services if isinstance(each, Webhooks)]
    if len(controllers) + len(webhooks) < len(services):
        raise InvalidError("run takes controllers and webhooks, each as an argument of its own")
    alive = _native.Calls()
    functions = [(alive, _alive), *(it for each in services for it in each._functions)]
    running = cluster.run(controllers, webhooks, alive, options)
    with contextlib.ExitStack() as stack:
        stack.callback(running.cancel)
        if signals:
            stack.enter_context(_stopping_on_signals(running.stop))
        async with _serving(functions):
            try:
                await wait(running, keep=True)
            except asyncio.CancelledError:
                # A second cancellation cuts the drain short.
                running.stop()
                await wait(running)
                raise


class Leadership:
    """One term as leader. See `Cluster.leader`."""

    def __init__(self, native: _native.Leadership) -> None:
        self._native = native

    @property
    def is_leading(self) -> bool:
        """Whether this replica leads at this instant. Check it after anything that blocks."""
        return self._native.is_leading()


@contextlib.asynccontextmanager
async def lead(
    cluster: _native.Cluster, lease: str, options: Mapping[str, object]
) -> AsyncIterator[Leadership]:
    alive, body = _native.Calls(), asyncio.current_task()
    assert body is not None
    native = cluster.leader(lease, alive, options)
    loss: NotLeaderError | None = None

    async def cancel_on_loss() -> None:
        nonlocal loss
        try:
            await wait(native.lost())
        except NotLeaderError as error:
            loss = error
            body.cancel()

    async with _serving([(alive, _alive)]), contextlib.AsyncExitStack() as stack:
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
