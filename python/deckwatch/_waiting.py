"""Waiting for the core, from an event loop or a thread.

The core wakes a waiter by writing to a socket pair. So it never needs the GIL, and a blocked
thread sits in an ordinary `recv`, where Ctrl-C reaches it.
"""

import asyncio
import contextvars
import itertools
import os
import socket
import sys
import threading
import weakref
from typing import TypeVar

from . import _core, _native

T = TypeVar("T")

# On Windows a signal does not interrupt recv.
_SIGNAL_CHECK = 0.2 if sys.platform == "win32" else None
# Nor does one wake an event loop if it lands on another thread, or just before the loop sleeps.
_LOOP_SIGNAL_CHECK = 1.0


class _Reader(socket.socket):
    def __del__(self) -> None:
        """A notifier lives as long as its loop or thread, so being collected is its normal end."""
        self.close()


class _Notifier:
    def __init__(self, timeout: float | None) -> None:
        reader, writer = socket.socketpair()
        self.reader = _Reader(fileno=reader.detach())
        self.reader.settimeout(timeout)
        writer.setblocking(False)
        self.native = _native.notifier(writer.detach())

    def listen(self) -> list[int]:
        try:  # noqa: SIM105  # It runs for each event, and `suppress` makes three more calls.
            self.reader.recv(64)
        except (BlockingIOError, TimeoutError):
            pass
        return self.native.take()


class _LoopNotifier(_Notifier):
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(timeout=0)
        self.loop = weakref.ref(loop)
        self.waiters: dict[int, asyncio.Future[None]] = {}
        self.is_ticking = False
        try:
            loop.add_reader(self.reader.fileno(), lambda: self._wake(self.listen()))
        except NotImplementedError:
            self._receiver = loop.create_task(self._receive(), name="deckwatch")

    def keep_turning(self, loop: asyncio.AbstractEventLoop) -> None:
        """Lets Python run a pending signal handler, for as long as anything waits."""
        self.is_ticking = bool(self.waiters)
        if self.is_ticking:
            # An empty context, so that the first waiter's is not kept alive.
            context = contextvars.Context()
            loop.call_later(_LOOP_SIGNAL_CHECK, self.keep_turning, loop, context=context)

    async def _receive(self) -> None:
        """For Windows' default loop, which has no `add_reader`."""
        while await asyncio.get_running_loop().sock_recv(self.reader, 4096):
            self._wake(self.native.take())

    def _wake(self, tokens: list[int]) -> None:
        for token in tokens:
            waiter = self.waiters.get(token)
            if waiter is not None and not waiter.done():
                waiter.set_result(None)


_tokens = itertools.count()
# A loop owns its notifier, through its reader or its task.
_loop_notifiers: weakref.WeakValueDictionary[int, _LoopNotifier] = weakref.WeakValueDictionary()
_thread_notifiers = threading.local()


async def wait(operation: _core.Operation[T], keep: bool = False) -> T:
    """Cancelling this cancels the operation, unless the caller will `keep` it."""
    loop = asyncio.get_running_loop()
    notifier = _loop_notifiers.get(id(loop))
    if notifier is None or notifier.loop() is not loop:
        notifier = _loop_notifiers[id(loop)] = _LoopNotifier(loop)
    token = next(_tokens)
    try:
        while not (result := operation.poll(notifier.native, token)):
            waiter = notifier.waiters[token] = loop.create_future()
            if not notifier.is_ticking:
                notifier.keep_turning(loop)
            await waiter
        return result[0]
    finally:
        notifier.waiters.pop(token, None)
        if not keep:
            operation.cancel()


def block(operation: _core.Operation[T]) -> T:
    # The notifier is taken out while in use, since a signal handler may wait too.
    notifier: _Notifier = vars(_thread_notifiers).pop("notifier", None) or _Notifier(_SIGNAL_CHECK)
    try:
        while not (result := operation.poll(notifier.native, 0)):
            notifier.listen()
        return result[0]
    finally:
        operation.cancel()
        # An interrupt may have come between reading the byte and taking the tokens.
        notifier.native.take()
        _thread_notifiers.notifier = notifier


def _forget_parent() -> None:
    _native.after_fork()
    _loop_notifiers.clear()
    vars(_thread_notifiers).clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parent)
