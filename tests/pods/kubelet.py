"""A stand-in kubelet on loopback. It starts no process and connects to nothing.

Like a real one it speaks SPDY, or v4 over a WebSocket. By default the API server translates v5
into SPDY for exec, and passes the WebSocket of a forwarded port through.

Commands: `echo` prints its arguments as JSON, `hostname` its container, `cat` its input, `exit N`
a line to each output, and `yes N` that many bytes. `sleep` never ends, and `vanish` hangs up.
`pg_isready` succeeds.
Ports: 7 echoes, 13 sends a line and closes, 19 floods, and any other refuses.
Logs: see `Kubelet._log`.
"""

import asyncio
import contextlib
import json
import ssl
import struct
import threading
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from tests.kubeconfig import pki
from tests.pods.wire import Spdy, WebSocket
from tests.support.admin import Admin
from tools.apiserver import HOST

CHUNK = 32 << 10
# More than all the buffers on the way hold.
FLOOD = 128 << 20
Query = dict[str, list[str]]


class Kubelet:
    def __init__(self) -> None:
        # Both by namespace.
        self.open: Counter[str] = Counter()
        self.commands: Counter[str] = Counter()
        self.flooded = 0
        self.is_held_up = False
        self.speak = threading.Event()

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        gone = contextlib.suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError)
        with contextlib.closing(writer), gone:
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = {it.partition(":")[0].lower(): it.partition(":")[2].strip() for it in lines}
            url = urlsplit(first.split()[1])
            _, call, namespace, pod, *container = url.path.split("/")
            query = parse_qs(url.query, keep_blank_values=True) | {"container": container}
            self.open[namespace] += 1
            try:
                if call == "containerLogs":
                    await self._logs(pod, query, reader, writer)
                elif link := await _upgrade(call, query, headers, reader, writer):
                    self.commands[namespace] += call == "exec"
                    await (self._exec if call == "exec" else self._forward)(link, query)
                    link.finish()
                    await reader.read()
            finally:
                self.open[namespace] -= 1

    async def _exec(self, link: Spdy | WebSocket, query: Query) -> None:
        status: dict[str, object] = {"status": "Success"}
        match query["command"]:
            case ["echo", *arguments]:
                await link.send(1, json.dumps(arguments, ensure_ascii=False).encode())
            case ["hostname"]:
                await link.send(1, query["container"][0].encode())
            case ["pg_isready"]:
                await link.send(1, b"accepting connections\n")
            case ["cat"]:
                while "input" in query and (data := (await link.receive())[1]):
                    await link.send(1, data)
            case ["exit", code]:
                await link.send(1, b"out\n")
                await link.send(2, "érr\n".encode())
                details = {"causes": [{"reason": "ExitCode", "message": code}]}
                status = {"status": "Failure", "reason": "NonZeroExitCode", "details": details}
            case ["yes", size]:
                for at in range(0, int(size), CHUNK):
                    await link.send(1, b"y" * min(CHUNK, int(size) - at))
            case ["sleep"]:
                await link.receive()
                raise ConnectionError
            case ["vanish"]:
                await link.send(1, b"half")
                raise ConnectionError
            case _:
                status = {"status": "Failure", "message": "executable file not found in $PATH"}
        await link.send(3, json.dumps(status).encode())

    async def _forward(self, link: Spdy | WebSocket, query: Query) -> None:
        # kubectl names its port in a header.
        port = int(query.get("port", ["7"])[0])
        if isinstance(link, WebSocket):
            for channel in (0, 1):
                await link.send(channel, struct.pack("<H", port))
        if port == 7:
            while data := (await link.receive())[1]:
                await link.send(0, data)
        elif port == 13:
            await link.send(0, b"noon\n")
        elif port == 19:
            async for chunk in self._flood():
                await link.send(0, chunk)
        else:
            await link.send(1, b"connection refused")

    async def _logs(
        self, pod: str, query: Query, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        writer.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")
        async for chunk in self._log(pod, query):
            writer.write(chunk)
            await writer.drain()
        if pod == "one" and "follow" in query:
            await reader.read()

    async def _log(self, pod: str, query: Query) -> AsyncIterator[bytes]:
        match pod:
            case "flood":
                async for chunk in self._flood():
                    yield chunk
            case "long":
                yield ("€" * 800_000 + "\nend\n").encode()
            case "quiet":
                await asyncio.to_thread(self.speak.wait, 30)
                yield b"at last\n"
            case "query":
                yield "".join(f"{name}={query[name][0]}\n" for name in sorted(query)).encode()
            case _:
                yield query["container"][0].encode() + b"\n\ncaf\xc3"
                yield b"\xa9 \xff\nno line feed"

    async def _flood(self) -> AsyncIterator[bytes]:
        """Notes when a chunk has waited for a second."""
        self.flooded = 0
        self.is_held_up = False
        loop = asyncio.get_running_loop()
        while self.flooded < FLOOD:
            timer = loop.call_later(1, setattr, self, "is_held_up", True)
            try:
                yield b"x" * (CHUNK - 1) + b"\n"
            finally:
                timer.cancel()
            self.flooded += CHUNK


async def _upgrade(
    call: str,
    query: Query,
    headers: dict[str, str],
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
) -> Spdy | WebSocket | None:
    if headers["upgrade"].startswith("SPDY"):
        spdy = Spdy(reader, writer)
        if call == "exec":
            await spdy.accept("v4.channel.k8s.io", [3, 0, 1, 2] if "input" in query else [3, 1, 2])
        else:
            await spdy.accept("portforward.k8s.io", [1, 0])
        return spdy
    if "v4.channel.k8s.io" not in headers["sec-websocket-protocol"]:
        writer.write(b"HTTP/1.1 403 Forbidden\r\n\r\n")
        return None
    socket = WebSocket(reader, writer)
    socket.accept(headers["sec-websocket-key"])
    return socket


@contextlib.contextmanager
def running(folder: Path, node: str, *admins: Admin) -> Iterator[Kubelet]:
    """A kubelet, which each admin's server knows as that of `node`."""
    pki.create(folder)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "serving.crt", folder / "serving.key")
    kubelet = Kubelet()
    listening = threading.Event()
    state = {}

    async def serve() -> None:
        server = await asyncio.start_server(kubelet.answer, HOST, 0, ssl=tls)
        stop = asyncio.Event()
        loop = asyncio.get_running_loop()
        state["port"] = server.sockets[0].getsockname()[1]
        state["stop"] = lambda: loop.call_soon_threadsafe(stop.set)
        listening.set()
        await stop.wait()
        server.close()

    thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
    thread.start()
    assert listening.wait(30)
    status = {
        "addresses": [{"type": "InternalIP", "address": HOST}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": state["port"]}},
    }
    with contextlib.ExitStack() as stack:
        stack.callback(thread.join, 30)
        stack.callback(state["stop"])
        for admin in admins:
            admin.resource("nodes").create({"metadata": {"name": node}, "status": status})
            stack.callback(admin.resource("nodes").delete, node)
        yield kubelet
