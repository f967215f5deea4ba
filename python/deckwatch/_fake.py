"""The fake cluster."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

from ._bodies import body_text
from ._closing import Closing
from ._cluster import Cluster
from ._cluster_base import Path
from ._core import library
from ._logs import start_relay
from ._options import ConnectOptions, Seconds
from ._waiting import wait

if TYPE_CHECKING:
    from typing_extensions import Unpack


class FaultOptions(TypedDict, total=False):
    status: int
    times: int
    name: str | None
    subresource: str | None


@dataclass(frozen=True)
class Request:
    """A request for a resource, as the fake answered it."""

    verb: str
    """As RBAC names it: "get", "list", "watch", "create", "update", "patch" or "delete"."""
    kind: str
    """As RBAC names it: "deployments.apps"."""
    namespace: str | None
    name: str | None
    subresource: str | None
    status: int


class FakeCluster(Closing):
    """An API server on loopback that any client can talk to. It is ready once it is made."""

    def __init__(self) -> None:
        self._native = library.start_fake()
        start_relay()

    @property
    def kubeconfig(self) -> str:
        """The path of a kubeconfig for it, which kubectl can use."""
        return self._native.kubeconfig()

    @property
    def url(self) -> str:
        """Where it listens."""
        return self._native.url()

    @property
    def requests(self) -> list[Request]:
        """The requests for resources so far, oldest first."""
        return [Request(**it) for it in json.loads(self._native.requests(False))]

    def take_requests(self) -> list[Request]:
        """As `requests`, and forget them."""
        return [Request(**it) for it in json.loads(self._native.requests(True))]

    def connect(self, **options: Unpack[ConnectOptions]) -> Cluster:
        """A cluster that `advance` and `settle` have a hold on."""
        return Cluster(self._native.connect(options))

    async def load(self, *sources: Path | Mapping[str, Any] | object) -> None:
        """Store the objects in YAML or JSON files, in folders of them, or given as bodies.

        Each keeps its status, and replaces any of that name. If one is bad, none is stored.
        """
        await wait(self._native.load_apart(body_text(sources)))

    @contextlib.asynccontextmanager
    async def disconnected(self, expire_history: bool = False) -> AsyncIterator[None]:
        """Cut all watches for a block, in which other requests still work.

        With `expire_history` they cannot resume afterwards, and must list again.
        """
        self._native.disconnect()
        try:
            yield
        finally:
            self._native.reconnect(expire_history)

    def fail(self, verb: str, kind: str, **options: Unpack[FaultOptions]) -> None:
        """Make requests with this verb, on this kind, fail before they have any effect.

        Args:
            status: the HTTP status that they get, 500 by default.
            times: how many fail, 1 by default.
            name: only those for this object.
            subresource: only those for this subresource.
        """
        self._native.fail(verb, kind, options)

    async def settle(self, timeout: Seconds | None = None) -> None:
        """Wait until watches are current, events delivered and queues idle.

        After `timeout` seconds, 10 by default, it raises `TimeoutError` with the busy keys.
        """
        await _let_new_tasks_start()
        await wait(self._native.settle(timeout))

    async def advance(self, seconds: Seconds) -> None:
        """Skip time for requeues, backoff and resyncs. It settles at each one that falls due."""
        await _let_new_tasks_start()
        await wait(self._native.advance(seconds))

    def close(self) -> None:
        """Close its clusters, and stop."""
        self._native.close()


async def _let_new_tasks_start() -> None:
    """The core cannot know of a run or a worker whose task has only just been made."""
    for _ in range(5):
        await asyncio.sleep(0)
