"""Serves a `History` and `Leases` over HTTP/1.1 on loopback."""

import contextlib
import itertools
import json
import re
import time
from collections.abc import Iterable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from .discovery import DOCUMENTS
from .events import chunk, end_of_initial_events
from .history import History
from .leases import Leases, RefusalError
from .pods import Pod

PODS_PATH = re.compile(r"/api/v1(?:/namespaces/([^/]+))?/pods")
POD_PATH = re.compile(r"/api/v1/namespaces/([^/]+)/pods/([^/]+)")
LEASE_PATH = re.compile(r"/apis/coordination.k8s.io/v1/namespaces/([^/]+)/leases(?:/([^/]+))?")
DEFAULT_WATCH_SECONDS = 1800
# Several chunks share a write, so that the server stays ahead of the fastest client.
EVENTS_PER_WRITE = 16


class Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, history: History) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.history = history
        self.leases = Leases()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Only refusals are worth a line, and `_refuse` writes it."""

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        path = url.path.rstrip("/")
        if path in DOCUMENTS:
            self._reply(HTTPStatus.OK, json.dumps(DOCUMENTS[path]).encode())
        elif match := PODS_PATH.fullmatch(path):
            try:
                self._pods(match[1], dict(parse_qsl(url.query)))
            except ValueError as error:
                self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        else:
            self._leases()

    def do_POST(self) -> None:
        self._leases()

    do_PUT = do_DELETE = do_POST

    def do_PATCH(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        match = POD_PATH.fullmatch(urlsplit(self.path).path)
        if self.headers.get_content_type() != "application/merge-patch+json":
            self._refuse(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "the replay server only merges")
        elif match and (pod := self.server.history.patch(match[1], match[2], json.loads(body))):
            self._reply(HTTPStatus.OK, pod)
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "the replay server has no such pod")

    def _leases(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url, leases = urlsplit(self.path), self.server.leases
        if not (found := LEASE_PATH.fullmatch(url.path)):
            self._refuse(HTTPStatus.NOT_FOUND, "the replay server has only pods and Leases")
            return
        namespace, name = found.groups()
        try:
            if self.command == "POST":
                reply = leases.create(namespace, json.loads(body))
            elif self.command == "PUT":
                reply = leases.replace(namespace, name, json.loads(body))
            elif self.command == "DELETE":
                reply = leases.delete(namespace, name)
            elif name:
                reply = leases.get(namespace, name)
            else:
                labels = dict(parse_qsl(url.query)).get("labelSelector", "")
                reply = leases.select(namespace, labels)
        except RefusalError as refusal:
            # Routine in an election, so not logged.
            self._fail(refusal.status, refusal.reason, str(refusal), refusal.name)
        else:
            self._reply(HTTPStatus.OK, json.dumps(reply).encode())

    def _pods(self, namespace: str | None, query: dict[str, str]) -> None:
        if "fieldSelector" in query:
            raise ValueError("the replay server has no field selectors")
        history = self.server.history
        pods = history.select(namespace, query.get("labelSelector", ""))
        if _is_set(query, "watch"):
            self._watch(pods, query)
        else:
            limit, token = int(query.get("limit", 0)), query.get("continue", "")
            metadata_only = "as=PartialObjectMetadataList" in self.headers.get("Accept", "")
            self._reply(HTTPStatus.OK, history.page(pods, limit, token, metadata_only))

    def _watch(self, pods: list[Pod], query: dict[str, str]) -> None:
        history = self.server.history
        version = int(query.get("resourceVersion", 0))
        timeout = int(query.get("timeoutSeconds", 0)) or DEFAULT_WATCH_SECONDS
        deadline = time.monotonic() + timeout
        streaming_list = _is_set(query, "sendInitialEvents")

        self._begin(HTTPStatus.OK, "Transfer-Encoding", "chunked")
        if streaming_list or not version:
            version = history.version()
            if streaming_list or "sendInitialEvents" not in query:
                self._send_chunks(history.additions(pods, version))
            if streaming_list:
                self._send_chunks([end_of_initial_events(version)])
        for burst in history.changes(pods, version, deadline):
            self._send_chunks(burst)
        if not history.has_expired(version):
            time.sleep(max(0, deadline - time.monotonic()))
        self.wfile.write(b"0\r\n\r\n")

    def _send_chunks(self, events: Iterable[bytes]) -> None:
        chunks = map(chunk, events)
        while batch := b"".join(itertools.islice(chunks, EVENTS_PER_WRITE)):
            self.wfile.write(batch)

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self.log_error("refused %s: %s", self.path, message)
        self._fail(status, status.phrase.replace(" ", ""), message)

    def _fail(self, status: HTTPStatus, reason: str, message: str, name: str = "") -> None:
        body = {
            "kind": "Status",
            "apiVersion": "v1",
            "status": "Failure",
            "message": message,
            "reason": reason,
            # A client tells a missing object from a missing kind by this.
            "details": {"name": name},
            "code": status.value,
        }
        self._reply(status, json.dumps(body).encode())

    def _reply(self, status: HTTPStatus, body: bytes) -> None:
        self._begin(status, "Content-Length", str(len(body)))
        self.wfile.write(body)

    def _begin(self, status: HTTPStatus, framing: str, value: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header(framing, value)
        self.end_headers()


def _is_set(query: dict[str, str], flag: str) -> bool:
    return query.get(flag, "false").lower() not in ("false", "0")
