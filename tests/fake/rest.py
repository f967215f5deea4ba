"""Plain HTTP to either server, with no client library to smooth over a difference."""

import asyncio
import contextlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode, urlsplit

from deckwatch.testing import FakeCluster
from tests.support.waiting import TIMEOUT, eventually_blocking

Json = dict[str, Any]

MERGE = "application/merge-patch+json"
JSON_PATCH = "application/json-patch+json"
STRATEGIC = "application/strategic-merge-patch+json"
APPLY = "application/apply-patch+yaml"


@dataclass(frozen=True)
class Reply:
    code: int
    body: Any
    warnings: Sequence[str] = ()

    @property
    def ok(self) -> Json:
        assert self.code < 300, self.body
        return self.body

    @property
    def refusal(self) -> tuple[int, str | None]:
        return self.code, self.body.get("reason")

    @property
    def causes(self) -> list[tuple[str, str]]:
        return [(it["reason"], it["field"]) for it in self.body["details"]["causes"]]


class Api:
    """One server. `expire_history` makes every version so far too old."""

    def __init__(
        self,
        connect: Callable[[], HTTPConnection],
        headers: dict[str, str],
        expire_history: Callable[[], None],
    ) -> None:
        self.expire_history = expire_history
        self._connect = connect
        self._headers = {"User-Agent": "tester", **headers}
        self._connection = connect()

    def another(self) -> "Api":
        """The same server, on a connection of its own."""
        return Api(self._connect, self._headers, self.expire_history)

    def close(self) -> None:
        self._connection.close()

    def send(
        self,
        method: str,
        path: str,
        body: Any = None,
        media: str = "application/json",
        headers: dict[str, str] | None = None,
        **query: Any,
    ) -> Reply:
        payload = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = self._headers | {"Content-Type": media} | (headers or {})
        self._connection.request(method, f"{path}?{urlencode(query)}", payload, headers)
        response = self._connection.getresponse()
        warnings = response.headers.get_all("Warning", [])
        return Reply(response.status, json.loads(response.read()), warnings)

    def define(self, definition: Json) -> None:
        """Creates a CRD, and waits until it is served."""
        definitions = Collection(self, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions")
        name = definitions.create(definition).ok["metadata"]["name"]
        spec = definition["spec"]
        path = f"/apis/{spec['group']}/{spec['versions'][0]['name']}/{name.partition('.')[0]}"

        def is_served() -> bool:
            # Until then, the real server's 404 is not JSON.
            with contextlib.suppress(json.JSONDecodeError):
                return self.send("GET", path).code == 200
            return False

        eventually_blocking(is_served)

    @contextlib.contextmanager
    def watch(
        self, path: str, headers: dict[str, str] | None = None, **query: Any
    ) -> Iterator[Iterator[Json]]:
        with contextlib.closing(self._connect()) as connection:
            url = f"{path}?{urlencode(query | {'watch': 'true'})}"
            connection.request("GET", url, headers=self._headers | (headers or {}))
            with connection.getresponse() as response:
                assert response.status == 200, response.read()
                yield map(json.loads, response)


def api_of(fake: FakeCluster) -> contextlib.closing[Api]:
    async def expire_history() -> None:
        async with fake.disconnected(expire_history=True):
            pass

    def connect() -> HTTPConnection:
        return HTTPConnection(urlsplit(fake.url).netloc, timeout=TIMEOUT)

    return contextlib.closing(Api(connect, {}, lambda: asyncio.run(expire_history())))


@dataclass(frozen=True)
class Collection:
    """One kind in one namespace. Keywords become query parameters."""

    api: Api
    path: str

    def create(self, body: Any, **query: Any) -> Reply:
        return self.api.send("POST", self.path, body, **query)

    def get(self, name: str, **query: Any) -> Reply:
        return self.api.send("GET", f"{self.path}/{name}", **query)

    def list(self, **query: Any) -> Reply:
        return self.api.send("GET", self.path, **query)

    def replace(self, name: str, body: Any, **query: Any) -> Reply:
        return self.api.send("PUT", f"{self.path}/{name}", body, **query)

    def patch(self, name: str, body: Any, media: str = MERGE, **query: Any) -> Reply:
        return self.api.send("PATCH", f"{self.path}/{name}", body, media, **query)

    def apply(self, manager: str, body: Json, subresource: str = "", **query: Any) -> Reply:
        name = body["metadata"]["name"] + subresource
        return self.patch(name, body, APPLY, fieldManager=manager, **query)

    def delete(self, name: str, options: Json | None = None, **query: Any) -> Reply:
        return self.api.send("DELETE", f"{self.path}/{name}", options, **query)

    def watch(self, **query: Any) -> contextlib.AbstractContextManager[Iterator[Json]]:
        return self.api.watch(self.path, **query)


def names(reply: Reply) -> list[str]:
    return [item["metadata"]["name"] for item in reply.ok["items"]]


def version(body: Json) -> str:
    return body["metadata"]["resourceVersion"]


def differences(fake: Any, real: Any, path: str = "") -> Iterator[str]:
    if isinstance(fake, list) and isinstance(real, list) and len(fake) == len(real):
        fake, real = dict(enumerate(fake)), dict(enumerate(real))
    if isinstance(fake, dict) and isinstance(real, dict):
        for key in fake | real:
            yield from differences(fake.get(key, ...), real.get(key, ...), f"{path}/{key}")
    elif fake != real:
        yield f"{path}: fake {fake}, real {real}"
