"""A TCP proxy on loopback that makes network faults."""

import asyncio
import contextlib
import socket
import struct
import threading
from collections.abc import Coroutine, Iterator
from dataclasses import dataclass, field
from typing import Any

from tools.apiserver import HOST, free_ports


@dataclass(eq=False)
class _Link:
    writers: list[asyncio.StreamWriter]
    flowing: asyncio.Event = field(default_factory=asyncio.Event)


class Proxy:
    """Forwards `port` to `target_port`. Each fault is in force when its method returns.

    It has a thread of its own, so it keeps working while a test blocks.
    """

    def __init__(self, target_port: int) -> None:
        [self.port] = free_ports(1)
        self.accepted = 0
        self.carried = 0
        self._target_port = target_port
        self._links: set[_Link] = set()
        self._listener: asyncio.Server | None = None
        self._stall_new = False
        self._delay = 0.0
        self._seconds_per_byte = 0.0
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.restore()

    def stall(self, *, new_connections: bool = True) -> None:
        """Goes silent, with no FIN or RST, on open connections and by default on new ones."""
        self._call(self._stall(new_connections))

    def reset(self) -> None:
        """Sends RST on every open connection."""
        self._call(self._reset())

    def refuse(self) -> None:
        """Refuses new connections. Open ones go on."""
        self._call(self._refuse())

    def delay(self, seconds: float) -> None:
        """Holds each chunk back for this long, in both directions."""
        self._delay = seconds

    def throttle(self, bytes_per_second: float) -> None:
        """Limits each direction of each connection to this rate."""
        self._seconds_per_byte = 1 / bytes_per_second

    def restore(self) -> None:
        """Ends every fault."""
        self._call(self._restore())

    @contextlib.contextmanager
    def outage(self) -> Iterator[None]:
        """The server cannot be reached inside the block."""
        self.refuse()
        self.reset()
        try:
            yield
        finally:
            self.restore()

    def close(self) -> None:
        self.refuse()
        self.reset()
        self._call(self._drain())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _call(self, step: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(step, self._loop).result(timeout=10)

    async def _stall(self, new_connections: bool) -> None:
        self._stall_new = new_connections
        for link in self._links:
            link.flowing.clear()

    async def _reset(self) -> None:
        for link in self._links:
            for writer in link.writers:
                _abort(writer)
            link.flowing.set()
        await asyncio.sleep(0)

    async def _refuse(self) -> None:
        if self._listener is not None:
            self._listener.close()
            self._listener = None

    async def _restore(self) -> None:
        self._stall_new = False
        self._delay = 0.0
        self._seconds_per_byte = 0.0
        for link in self._links:
            link.flowing.set()
        if self._listener is None:
            self._listener = await asyncio.start_server(self._serve, HOST, self.port)

    async def _drain(self) -> None:
        if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(tasks, timeout=5)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self._listener is None:
            _abort(writer)
            return
        self.accepted += 1
        link = _Link([writer])
        if not self._stall_new:
            link.flowing.set()
        self._links.add(link)
        try:
            far_reader, far_writer = await asyncio.open_connection(HOST, self._target_port)
            link.writers.append(far_writer)
            await asyncio.gather(
                self._pump(link, reader, far_writer), self._pump(link, far_reader, writer)
            )
        except OSError:
            _abort(writer)
        finally:
            self._links.discard(link)

    async def _pump(
        self, link: _Link, source: asyncio.StreamReader, sink: asyncio.StreamWriter
    ) -> None:
        with contextlib.suppress(OSError):
            while chunk := await source.read(65536):
                if delay := self._delay + len(chunk) * self._seconds_per_byte:
                    await asyncio.sleep(delay)
                await link.flowing.wait()
                sink.write(chunk)
                self.carried += len(chunk)
                await sink.drain()
        await link.flowing.wait()
        sink.close()


def _abort(writer: asyncio.StreamWriter) -> None:
    # A zero linger time turns the close into a RST.
    with contextlib.suppress(OSError):
        linger = struct.pack("ii", 1, 0)
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
    writer.transport.abort()
