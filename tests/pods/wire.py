"""The server's side of the two protocols in which an API server streams from a kubelet."""

import asyncio
import base64
import hashlib
import struct
import zlib

CLOSED = (None, b"")


class WebSocket:
    """Channels whose number is the first byte of each message."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    def accept(self, key: str) -> None:
        digest = hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
        self._writer.write(
            b"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            b"Sec-WebSocket-Protocol: v4.channel.k8s.io\r\n"
            b"Sec-WebSocket-Accept: %b\r\n\r\n" % base64.b64encode(digest)
        )

    async def send(self, channel: int, data: bytes) -> None:
        size = len(data) + 1
        length = bytes([size]) if size < 126 else struct.pack("!BH", 126, size)
        self._writer.write(b"\x82" + length + bytes([channel]) + data)
        await self._writer.drain()

    async def receive(self) -> tuple[int | None, bytes]:
        while True:
            kind, size = await self._reader.readexactly(2)
            size &= 127
            if size >= 126:
                size = int.from_bytes(
                    await self._reader.readexactly(2 if size == 126 else 8), "big"
                )
            mask = (await self._reader.readexactly(4) * (size // 4 + 1))[:size]
            masked = await self._reader.readexactly(size)
            data = (int.from_bytes(masked, "big") ^ int.from_bytes(mask, "big")).to_bytes(
                size, "big"
            )
            if kind & 15 == 8:
                return CLOSED
            if kind & 15 == 2:
                return data[0], data[1:]

    def finish(self) -> None:
        self._writer.write(b"\x88\x00")


class Spdy:
    """Streams that are told apart by the order in which they open, so no header is read.

    https://www.chromium.org/spdy/spdy-protocol/spdy-protocol-draft3-1/
    """

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        self._compressor = zlib.compressobj()
        self._streams: dict[int, int] = {}

    async def accept(self, protocol: str, channels: list[int]) -> None:
        self._writer.write(
            b"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: SPDY/3.1\r\n"
            b"X-Stream-Protocol-Version: %b\r\n\r\n" % protocol.encode()
        )
        while len(self._streams) < len(channels):
            head, _, body = await self._frame()
            if head == 0x8003_0001:
                self._streams[channels[len(self._streams)]] = int.from_bytes(body[:4], "big")
                none = self._compressor.compress(bytes(4)) + self._compressor.flush(
                    zlib.Z_SYNC_FLUSH
                )
                self._write(0x8003_0002, body[:4] + none)

    async def send(self, channel: int, data: bytes) -> None:
        self._write(self._streams[channel], data)
        await self._writer.drain()

    async def receive(self) -> tuple[int | None, bytes]:
        """The next data of channel 0, until that ends."""
        while True:
            head, flags, body = await self._frame()
            if head == self._streams.get(0) and (body or flags & 1):
                return (0, body) if body else CLOSED

    def finish(self) -> None:
        for stream in self._streams.values():
            self._write(stream, b"", flags=1)

    async def _frame(self) -> tuple[int, int, bytes]:
        head, rest = struct.unpack("!II", await self._reader.readexactly(8))
        body = await self._reader.readexactly(rest & 0xFFFFFF)
        if head == 0x8003_0006:
            self._write(head, body)
        return head, rest >> 24, body

    def _write(self, head: int, body: bytes, flags: int = 0) -> None:
        self._writer.write(struct.pack("!II", head, flags << 24 | len(body)) + body)
