"""Waiting for the core, from an event loop or a thread.

The core wakes a waiter by writing to a socket pair. So it never needs the GIL, and a blocked
thread sits in an ordinary `recv`, where Ctrl-C reaches it.
"""

import asyncio
import contextlib
import itertools
import os
import socket
import sys
import threading
import weakref
from typing import TypeVar

from . import _native

T = TypeVar("T")

# On Windows a signal does not interrupt recv.
_SIGNAL_CHECK = 0.2 if sys.platform == "win32" else None


class _Reader(socket.socket):
    def __del__(self) -> None:
        """A bell lives as long as its loop or thread, so being collected is its normal end."""
        self.close()


class _Bell:
    def __init__(self, timeout: float | None) -> None:
        reader, writer = socket.socketpair()
        self.reader = _Reader(fileno=reader.detach())
        self.reader.settimeout(timeout)
        writer.setblocking(False)
        self.native = _native.Bell(writer.detach())

    def listen(self) -> list[int]:
        with contextlib.suppress(BlockingIOError, TimeoutError):
            self.reader.recv(4096)
        return self.native.take()


class _LoopBell(_Bell):
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(timeout=0)
        self.loop = weakref.ref(loop)
        self.waiters: dict[int, asyncio.Future[None]] = {}
        try:
            loop.add_reader(self.reader.fileno(), lambda: self._wake(self.listen()))
        except NotImplementedError:
            self._receiver = loop.create_task(self._receive(), name="deckwatch")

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
# A loop owns its bell, through its reader or its task.
_loop_bells: weakref.WeakValueDictionary[int, _LoopBell] = weakref.WeakValueDictionary()
_thread_bells = threading.local()


async def wait(operation: "_native.Operation[T]", keep: bool = False) -> T:
    """Cancelling this cancels the operation, unless the caller will `keep` it."""
    loop = asyncio.get_running_loop()
    bell = _loop_bells.get(id(loop))
    if bell is None or bell.loop() is not loop:
        bell = _loop_bells[id(loop)] = _LoopBell(loop)
    token = next(_tokens)
    try:
        while (result := operation.poll(bell.native, token)) is None:
            waiter = bell.waiters[token] = loop.create_future()
            await waiter
        return result[0]
    finally:
        bell.waiters.pop(token, None)
        if not keep:
            operation.cancel()


def block(operation: "_native.Operation[T]") -> T:
    # The bell is taken out while in use, since a signal handler may wait too.
    bell: _Bell = vars(_thread_bells).pop("bell", None) or _Bell(_SIGNAL_CHECK)
    try:
        while (result := operation.poll(bell.native, 0)) is None:
            bell.listen()
        return result[0]
    finally:
        operation.cancel()
        # An interrupt may have come between reading the byte and taking the tokens.
        bell.native.take()
        _thread_bells.bell = bell


def _forget_parent() -> None:
    _native.after_fork()
    _loop_bells.clear()
    vars(_thread_bells).clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parent)
