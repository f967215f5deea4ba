"""What one listing of all pods costs the real server and the link, by the way it is asked for.

The client is curl, over HTTP/2 and TLS. One run lists in every way, in a shuffled order.
"""

import contextlib
import itertools
import json
import random
import statistics
import subprocess
import time
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import urlencode

from tests.support.proxy import Proxy
from tools.apiserver import HOST, ApiServer

from .. import markdown, real
from ..child import RunError, cpu_seconds, peak_rss_bytes, reset_peak_rss
from ..figures import Column
from ..manifest import Client
from ..rounds import Measure, Result, Results, Sample

SIZES = {2_000: 9}
LINK_BITS_PER_SECOND = 20e6
# A listing on a slow link mostly waits, so several run at once, each on a link of its own.
SLOW_LINKS = 6
PATIENCE = 600
PROGRAMS = ("kube-apiserver", "etcd")

MEDIA_TYPES = {"JSON": "application/json", "protobuf": "application/vnd.kubernetes.protobuf"}
STREAM = {"watch": "true", "sendInitialEvents": "true", "resourceVersionMatch": "NotOlderThan"}
QUERIES = {
    "streaming": STREAM | {"allowWatchBookmarks": "true"},
    "pages of 500": {"limit": "500"},
    "whole": {},
}

COLUMNS = {
    "kube-apiserver": Column("API server's CPU per pod", 1e6, "{:,.0f} µs"),
    "etcd": Column("etcd's", 1e6, "{:,.0f} µs"),
    "peak": Column("Peak growth", 1e-6, "{:,.0f} MB"),
    "wire": Column("Sent per pod", 1, "{:,.0f} B"),
    "wall": Column("On loopback", 1, "{:,.2f} s"),
    "slow": Column(f"At {LINK_BITS_PER_SECOND / 1e6:.0f} Mbit/s", 1, "{:,.1f} s"),
    "inflate": Column("CPU to inflate a pod", 1e6, "{:,.1f} µs"),
}


@dataclass(frozen=True)
class Way:
    listing: str
    form: str
    gzip: bool

    def __str__(self) -> str:
        return f"{self.listing}, {self.form}{', gzip' if self.gzip else ''}"


WAYS = [Way(*it) for it in itertools.product(QUERIES, MEDIA_TYPES, (False, True))]


@dataclass
class Received:
    """One listing, as the events of a stream or as pages."""

    parts: list[bytes] = field(default_factory=list)
    wall: float = 0
    inflating: float = 0
    wire: int = 0


class Lister:
    def __init__(self, server: ApiServer, client: Client, pods: int) -> None:
        self._server = server
        self._client = client
        self._pods = pods
        self._random = random.Random(0)
        self._is_link_measured = False
        whole = Way("whole", "JSON", gzip=False)
        self._names = _names(whole, self._receive(whole, server.port))

    def measure(self) -> Sample:
        ways = self._random.sample(WAYS, len(WAYS))
        found = [(way, self._on_loopback(way)) for way in ways]
        if not self._is_link_measured:
            with ThreadPoolExecutor(SLOW_LINKS) as pool:
                slow = list(pool.map(self._on_slow_link, WAYS))
            # Not sooner, as parsing would hold up the proxies' threads.
            for way, received in zip(WAYS, slow, strict=True):
                self._check(way, received)
                found.append((way, {"slow": received.wall, "wire": received.wire / self._pods}))
            self._is_link_measured = True
        figures = {f"{way}: {name}": it for way, some in found for name, it in some.items()}
        return Sample(self._versions(), figures)

    def _on_loopback(self, way: Way) -> dict[str, float]:
        pids = {
            name: int((self._server.directory / f"{name}.pid").read_text()) for name in PROGRAMS
        }
        apiserver = pids["kube-apiserver"]
        reset_peak_rss(apiserver)
        rss = peak_rss_bytes(apiserver)
        before = {name: cpu_seconds(pid) for name, pid in pids.items()}
        received = self._receive(way, self._server.port)
        cpu = {name: cpu_seconds(pid) - before[name] for name, pid in pids.items()}
        figures = {"peak": max(peak_rss_bytes(apiserver) - rss, 0), "wall": received.wall}
        self._check(way, received)
        if received.inflating:
            cpu["inflate"] = received.inflating
        return figures | {name: seconds / self._pods for name, seconds in cpu.items()}

    def _on_slow_link(self, way: Way) -> Received:
        with contextlib.closing(Proxy(self._server.port)) as proxy:
            proxy.throttle(LINK_BITS_PER_SECOND / 8)
            received = self._receive(way, proxy.port)
        received.wire = proxy.carried
        return received

    def _check(self, way: Way, received: Received) -> None:
        names = _names(way, received)
        if len(names) != self._pods or names != self._names:
            raise RunError(f"{way} gave {len(names)} pods, which are not the server's {self._pods}")

    def _receive(self, way: Way, port: int) -> Received:
        received = Received()
        query = QUERIES[way.listing]
        began = time.monotonic()
        if way.listing == "streaming":
            with self._get(way, port, query) as chunks:
                events = _events(way, _inflated(chunks, received))
                received.parts = list(itertools.islice(events, self._pods))
        else:
            token = None
            while token != "":
                with self._get(way, port, query | {"continue": token or ""}) as chunks:
                    received.parts.append(b"".join(_inflated(chunks, received)))
                token = _continue_token(way, received.parts[-1])
        received.wall = time.monotonic() - began
        if not received.parts:
            raise RunError(f"{way} gave nothing; see curl's errors above")
        return received

    @contextlib.contextmanager
    def _get(self, way: Way, port: int, query: dict[str, str]) -> Iterator[Iterator[bytes]]:
        argv = [
            *self._client.argv(),
            # The server indents JSON for one who says that it is curl.
            *("--user-agent", "deckwatch-bench"),
            *("--max-time", str(PATIENCE)),
            *("--cacert", str(self._server.certificate)),
            *("--oauth2-bearer", self._server.token()),
            *("--header", f"Accept: {MEDIA_TYPES[way.form]}"),
            *(("--header", "Accept-Encoding: gzip") if way.gzip else ()),
            f"https://{HOST}:{port}/api/v1/pods?{urlencode(query)}",
        ]
        try:
            curl = subprocess.Popen(argv, stdout=subprocess.PIPE, bufsize=0)
        except OSError as error:
            raise RunError(f"cannot start curl: {error}") from None

        def chunks() -> Iterator[bytes]:
            assert curl.stdout
            while chunk := curl.stdout.read(1 << 16):
                yield chunk
            if curl.wait():
                raise RunError(f"curl failed on {way}; see its errors above")

        with curl:
            try:
                yield chunks()
            finally:
                curl.kill()

    def _versions(self) -> str:
        apiserver, etcd = (
            subprocess.check_output([program, "--version"], text=True)
            for program in (self._server.binaries / "kube-apiserver", real.ETCD)
        )
        return f"{apiserver.strip()} with etcd {etcd.split()[2]}"


@contextlib.contextmanager
def stage(pods: int) -> Iterator[Measure]:
    with real.cluster(pods) as cluster:
        listers: dict[str, Lister] = {}

        def measure(client: Client, pods: int) -> Sample:
            if client.name not in listers:
                listers[client.name] = Lister(cluster.server, client, pods)
            return listers[client.name].measure()

        yield measure


def report(results: Results) -> str:
    header = ["Listing", *(it.heading for it in COLUMNS.values()), "API server, by run"]
    parts = [
        f"{markdown.table(header, (_row(result, way) for way in WAYS))}\n\n"
        f"{result.samples[0].versions}."
        for result in results.values()
    ]
    note = (
        "A run in which the API server collects garbage costs it more. Peak growth is the most "
        "that its RSS rose in any run, so it misses what fits in memory that Go already holds. "
        "Each page has a new connection. Bytes, with TLS, and the slow link are measured once. "
        "Inflating is zlib's, and n/a where the server did not compress."
    )
    return "\n\n".join([*parts, note])


def _row(result: Result, way: Way) -> list[str]:
    cells = [str(way)]
    for name, column in COLUMNS.items():
        values = result.values(f"{way}: {name}")
        pick = max if name == "peak" else statistics.median
        cells.append(column.show(pick(values) if values else None))
    cpu = result.values(f"{way}: kube-apiserver")
    return [*cells, f"{min(cpu) * 1e6:,.0f} to {max(cpu) * 1e6:,.0f} µs"]


def _inflated(chunks: Iterator[bytes], received: Received) -> Iterator[bytes]:
    """Inflates a body if it is gzip. A server that compresses a stream sends many members."""
    first = next(chunks, b"")
    body = itertools.chain([first], chunks)
    if not first.startswith(b"\x1f"):
        yield from body
        return
    member = None
    for chunk in body:
        while chunk:
            began = time.thread_time()
            if member is None or member.eof:
                member = zlib.decompressobj(16 + zlib.MAX_WBITS)
            plain = member.decompress(chunk)
            chunk = member.unused_data
            received.inflating += time.thread_time() - began
            yield plain


def _events(way: Way, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """JSON events are lines, and protobuf ones follow their length."""
    rest = b""
    for chunk in chunks:
        rest += chunk
        if way.form == "JSON":
            *lines, rest = rest.split(b"\n")
            yield from lines
        else:
            while len(rest) >= (end := 4 + int.from_bytes(rest[:4], "big")):
                yield rest[4:end]
                rest = rest[end:]


def _continue_token(way: Way, page: bytes) -> str:
    if way.form == "JSON":
        head = page[: page.index(b',"items":')] + b"}"
        return str(json.loads(head)["metadata"].get("continue", ""))
    return bytes(next(_fields(_unwrapped(page), 1, 3), b"")).decode()


def _names(way: Way, received: Received) -> list[str]:
    is_stream = way.listing == "streaming"
    names = []
    for part in received.parts:
        if way.form == "JSON":
            body = json.loads(part)
            pods = [body["object"]] if is_stream else body["items"]
            names += [pod["metadata"].get("name", "") for pod in pods]
        else:
            if is_stream:
                found = _fields(_unwrapped(next(_fields(memoryview(part), 2, 1))), 1, 1)
            else:
                found = _fields(_unwrapped(part), 2, 1, 1)
            names += [bytes(name).decode() for name in found]
    return sorted(names)


def _unwrapped(body: bytes | memoryview) -> memoryview:
    """The message in Kubernetes' envelope, which follows four magic bytes.

    https://github.com/kubernetes/apimachinery/blob/v0.34.3/pkg/runtime/generated.proto
    """
    return next(_fields(memoryview(body)[4:], 2))


def _fields(message: memoryview, number: int, *below: int) -> Iterator[memoryview]:
    """The strings or messages at a path of protobuf field numbers."""
    at = 0

    def varint() -> int:
        nonlocal at
        value = 0
        for shift in itertools.count(0, 7):
            value |= (message[at] & 0x7F) << shift
            at += 1
            if message[at - 1] < 0x80:
                break
        return value

    while at < len(message):
        tag = varint()
        size = varint()
        # Otherwise that was a number, the only other wire type that these messages have.
        if tag & 7 == 2:
            if tag >> 3 == number:
                value = message[at : at + size]
                yield from _fields(value, *below) if below else [value]
            at += size
