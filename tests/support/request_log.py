"""The requests that the server got, read from its audit log."""

import json
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from tests.support.admin import USER_AGENT


@dataclass
class Request:
    verb: str
    path: str
    query: dict[str, str]
    resource: str | None
    namespace: str | None
    user: str | None
    agent: str | None
    finished: bool = False
    status: int | None = None

    @property
    def streams_a_list(self) -> bool:
        return self.query.get("sendInitialEvents") == "true"

    @property
    def starts_a_listing(self) -> bool:
        """Later pages do not, nor does the one-item list that only asks for the version."""
        first_page = "continue" not in self.query and self.query.get("limit") != "1"
        return self.streams_a_list or (self.verb == "list" and first_page)


class RequestLog:
    """Holds what arrived since it was made, but for the requests of `Admin`.

    The server logs a request before it answers, so whatever a client has seen answered is here.
    `finished` and `status` can lag.
    """

    def __init__(self, audit_log: Path) -> None:
        self._path = audit_log
        self._requests: dict[str, Request] = {}
        self._offset = audit_log.stat().st_size

    def clear(self) -> None:
        self._read()
        self._requests.clear()

    def all(self, resource: str | None = None, verb: str | None = None) -> list[Request]:
        self._read()
        return [
            request
            for request in self._requests.values()
            if resource in (None, request.resource) and verb in (None, request.verb)
        ]

    def listings(self, resource: str) -> list[Request]:
        return [request for request in self.all(resource) if request.starts_a_listing]

    def open_watches(self, resource: str) -> list[Request]:
        return [request for request in self.all(resource, "watch") if not request.finished]

    def _read(self) -> None:
        with self._path.open("rb") as log:
            log.seek(self._offset)
            for line in log:
                if not line.endswith(b"\n"):
                    break
                self._offset += len(line)
                # The first line is partial if the server was writing it when this log was made.
                if line.startswith(b'{"kind":"Event"'):
                    self._record(json.loads(line))

    def _record(self, entry: dict) -> None:
        if entry["stage"] == "RequestReceived" and entry.get("userAgent") != USER_AGENT:
            url = urlsplit(entry["requestURI"])
            target = entry.get("objectRef", {})
            self._requests[entry["auditID"]] = Request(
                verb=entry["verb"],
                path=url.path,
                query=dict(parse_qsl(url.query)),
                resource=target.get("resource"),
                namespace=target.get("namespace"),
                user=entry["user"].get("username"),
                agent=entry.get("userAgent"),
            )
        elif request := self._requests.get(entry["auditID"]):
            request.finished = entry["stage"] != "ResponseStarted"
            request.status = entry.get("responseStatus", {}).get("code")
