"""Keeps controllers and webhooks going on an event loop."""

import asyncio
import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from . import _core
from ._calls import serving
from ._controller import Controller
from ._errors import InvalidError
from ._monitoring import Monitoring
from ._waiting import wait
from ._webhooks import Webhooks

# What puts back the handlers that each run with `signals` found, the latest last.
_restorers: list[Callable[[], None]] = []


def _restore_in_child() -> None:
    """A forked child has no run, so a signal must end it as it would any process."""
    while _restorers:
        _restorers.pop()()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restore_in_child)


@contextlib.contextmanager
def _stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """The first signal stops the run. A second one gets the handler that was there before."""
    if threading.current_thread() is not threading.main_thread():
        raise InvalidError("bad option `signals`: only the main thread can handle signals")
    loop = asyncio.get_running_loop()

    def restore() -> None:
        if restore in _restorers:
            _restorers.remove(restore)
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def handle(*_: object) -> None:
        restore()
        loop.call_soon_threadsafe(stop)

    before = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT)}
    _restorers.append(restore)
    try:
        for number in before:
            signal.signal(number, handle)
        yield
    finally:
        restore()


async def run(
    cluster: _core.Cluster,
    services: Sequence[Controller[Any] | Webhooks | Monitoring],
    signals: bool,
    options: Mapping[str, object],
) -> None:
    if not all(isinstance(each, Controller | Webhooks | Monitoring) for each in services):
        raise InvalidError(
            "run takes controllers and webhooks, and a Monitoring, each as an argument of its own"
        )
    functions = [it for each in services for it in each._functions]
    running = cluster.run([each._native.service() for each in services], options)
    with contextlib.ExitStack() as stack:
        stack.callback(running.cancel)
        if signals:
            stack.enter_context(_stopping_on_signals(running.stop))
        async with serving(functions):
            try:
                await wait(running, keep=True)
            except asyncio.CancelledError:
                # A second cancellation cuts the drain short.
                running.stop()
                await wait(running)
                raise
