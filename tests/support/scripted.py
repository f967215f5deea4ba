"""An HTTP/1.1 stand-in for the API server, for the faults that a real one cannot be made to have.

It serves ConfigMaps correctly, except where a test has queued another reply.
"""

import collections
import contextlib
import http.server
import itertools
import json
import queue
import socketserver
import ssl
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import parse_qsl, urlsplit

from tests.support.waiting import eventually
from tools.apiserver import HOST

Json = dict[str, Any]

PRIVATE = "private-matter"
"""Is in the body of every object, and so must be in no log."""

_LONGEST_SILENCE = 90


@dataclass(frozen=True)
class Reply:
    """A status of None sends nothing at all. "cut" closes the connection inside the body."""

    body: Iterable[bytes] = ()
    status: int | None = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    then: Literal["end", "cut", "silence"] = "end"


NO_ANSWER = Reply(status=None, then="silence")


@dataclass(frozen=True)
class Request:
    """`verb` is "list", "probe", "watch" or "stream" for ConfigMaps, "write", or the path."""

    verb: str
    query: dict[str, str]
    authorization: str | None
    time: float


def encode(document: Any, indent: int | None = None) -> bytes:
    return json.dumps(document, indent=indent).encode() + b"\n"


def event(kind: str, body: Json) -> bytes:
    return encode({"type": kind, "object": body})


def bookmark(version: int, **metadata: Any) -> bytes:
    skeleton = {"resourceVersion": str(version), "creationTimestamp": None, **metadata}
    return event("BOOKMARK", {"kind": "ConfigMap", "apiVersion": "v1", "metadata": skeleton})


def page(items: list[Json] | None, version: int, token: str | None = None) -> bytes:
    metadata = {"resourceVersion": str(version)} | ({} if token is None else {"continue": token})
    return encode({"kind": "ConfigMapList", "metadata": metadata, "items": items})


def status(code: int, message: str, **details: Any) -> Json:
    return {"kind": "Status", "code": code, "message": message, "details": details}


def refusal(code: int, message: str, headers: Mapping[str, str] | None = None) -> Reply:
    return Reply([encode(status(code, message))], code, headers or {})


def error_event(code: int, message: str, **details: Any) -> Reply:
    return Reply([event("ERROR", status(code, message, **details))])


class Scripted:
    """A listing gives `objects` and `version`. An open watch gives what `send` is given."""

    def __init__(self, certificate: Path, namespace: str) -> None:
        self.objects: dict[str, Json] = {}
        self.version = 100
        self._namespace = namespace
        self._requests: list[Request] = []
        self._queued: dict[str, collections.deque[Reply]] = collections.defaultdict(
            collections.deque
        )
        self._feeds: list[queue.SimpleQueue[Iterable[bytes] | None]] = []
        self._closed = threading.Event()
        self._listener = _Listener(self, certificate)
        self.port: int = self._listener.server_address[1]
        threading.Thread(target=self._listener.serve_forever, args=[0.01], daemon=True).start()

    def put(self, name: str, **data: str) -> Json:
        """Stores an object at a new version, and tells no watch."""
        self.version += 1
        metadata = {"name": name, "namespace": self._namespace, "uid": f"uid-{name}"}
        self.objects[name] = {
            "metadata": metadata | {"resourceVersion": str(self.version)},
            "data": {"note": PRIVATE, **data},
        }
        return self.objects[name]

    def queue(self, verb: str, *replies: Reply) -> None:
        """Answers the next requests of this verb with `replies`, one each."""
        self._queued[verb].extend(replies)

    def send(self, chunks: Iterable[bytes]) -> None:
        """Writes to the newest watch that had no reply queued."""
        self._feeds[-1].put(chunks)

    def end_watch(self) -> None:
        self._feeds[-1].put(None)

    def interrupt(self) -> None:
        """Ends the watch after a change to "tick", which spares the client a backoff."""
        kind = "MODIFIED" if "tick" in self.objects else "ADDED"
        self.send([event(kind, self.put("tick"))])
        self.end_watch()

    def expire(self) -> None:
        self.send(error_event(410, "too old resource version").body)

    async def watched(self, count: int = 1) -> None:
        """Waits until this many watches have been opened that `send` could write to."""
        await eventually(lambda: len(self._feeds) >= count)

    def requests(self, *verbs: str) -> list[Request]:
        return [request for request in list(self._requests) if request.verb in verbs]

    def gaps(self, *verbs: str) -> list[float]:
        """The seconds between one such request and the next."""
        return [b.time - a.time for a, b in itertools.pairwise(self.requests(*verbs))]

    def close(self) -> None:
        self._closed.set()
        for feed in self._feeds:
            feed.put(None)
        self._listener.shutdown()
        self._listener.server_close()

    def _reply_to(self, method: str, target: str, authorization: str | None) -> Reply:
        url = urlsplit(target)
        query = dict(parse_qsl(url.query))
        verb = _verb(query) if url.path.endswith("/configmaps") else url.path
        verb = verb if method == "GET" else "write"
        reply = self._queued[verb].popleft() if self._queued[verb] else self._usual_reply(verb)
        self._requests.append(Request(verb, query, authorization, time.monotonic()))
        return reply

    def _usual_reply(self, verb: str) -> Reply:
        objects = list(self.objects.values())
        match verb:
            case "list":
                return Reply([page(objects, self.version)])
            case "probe":
                return Reply([page(objects[:1], self.version, "more" if objects[1:] else None)])
            case "watch":
                return Reply(self._open_feed())
            case "stream":
                end = bookmark(self.version, annotations={"k8s.io/initial-events-end": "true"})
                initial = (event("ADDED", each) for each in objects)
                return Reply(itertools.chain(initial, [end], self._open_feed()))
            case "/api":
                return Reply([encode({"versions": ["v1"]})])
            case "/apis":
                return Reply([encode({"groups": []})])
            case "/api/v1":
                resource = {"name": "configmaps", "kind": "ConfigMap", "namespaced": True}
                return Reply([encode({"resources": [resource]})])
        return refusal(404, "the server could not find the requested resource")

    def _open_feed(self) -> Iterator[bytes]:
        self._feeds.append(feed := queue.SimpleQueue())
        return itertools.chain.from_iterable(iter(feed.get, None))


def _verb(query: Mapping[str, str]) -> str:
    if "watch" in query:
        return "stream" if "sendInitialEvents" in query else "watch"
    return "probe" if query.get("limit") == "1" else "list"


class _Listener(socketserver.ThreadingTCPServer):
    """Speaks TLS, since a token is not sent without it."""

    daemon_threads = True

    def __init__(self, script: Scripted, certificate: Path) -> None:
        super().__init__((HOST, 0), _Handler)
        self.script = script
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, certificate.with_suffix(".key"))
        self.socket = context.wrap_socket(
            self.socket, server_side=True, do_handshake_on_connect=False
        )


class _Handler(http.server.BaseHTTPRequestHandler):
    server: _Listener
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # The client hangs up on most faults.
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self) -> None:
        script = self.server.script
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = script._reply_to(self.command, self.path, self.headers["Authorization"])
        if reply.status is not None:
            self.send_response_only(reply.status)
            usual = {"Content-Type": "application/json", "Transfer-Encoding": "chunked"}
            for name, value in {**usual, **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in reply.body:
                self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        if reply.then == "end":
            self.wfile.write(b"0\r\n\r\n")
            return
        if reply.then == "silence":
            script._closed.wait(_LONGEST_SILENCE)
        self.close_connection = True

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET
