"""The fake cluster."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

from . import _core
from ._bodies import body_text
from ._calls import Call, serving
from ._closing import Closing
from ._cluster import Cluster
from ._cluster_base import Path
from ._core import library
from ._crd import crd
from ._error import Error
from ._errors import InvalidError
from ._kinds import kind_name
from ._logs import logger, start_relay
from ._options import ConnectOptions, FakeOptions, RunningOptions, Seconds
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


@dataclass(frozen=True)
class Failure:
    """A handler that failed when it last ran, or a run that has died."""

    controller: str | None
    key: str | None
    message: str
    permanent: bool
    """Whether the handler gave up with `Permanent`, and so is at rest."""


class FakeCluster(Closing):
    """An API server on loopback that any client can talk to. It is ready once it is made.

    Args:
        workloads: have stand-ins make Pods for workloads, and mark them ready.
    """

    def __init__(self, **options: Unpack[FakeOptions]) -> None:
        self._native = library.start_fake(options)
        start_relay()

    @classmethod
    def _around(cls, native: _core.FakeCluster) -> FakeCluster:
        fake = cls.__new__(cls)
        fake._native = native
        return fake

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

    @property
    def failures(self) -> list[Failure]:
        """The runs that have died, and the handlers whose last call failed."""
        return [Failure(**it) for it in json.loads(self._native.failures())]

    def objects(self, kind: str | type) -> list[dict[str, Any]]:
        """The stored objects of a kind, by key. No request is made."""
        found: list[dict[str, Any]] = json.loads(self._native.objects(kind_name(kind)))
        return found

    @contextlib.asynccontextmanager
    async def running(
        self, operate: Callable[[Cluster], Awaitable[object]], **options: Unpack[RunningOptions]
    ) -> AsyncIterator[Cluster]:
        """Run `operate` for a block, which begins once the operator has started. Then drain it.

        Args:
            user: one to whom RBAC applies, such as "system:serviceaccount:ops:db".
        """
        calls = library.new_calls()
        native = self._native.running(calls, options)
        cluster = Cluster(native.operator_cluster())

        async def answer(call: Call) -> None:
            await answer_with(call, "operate", lambda: operate(cluster), lambda: True)

        async with serving([(calls, answer)]):
            try:
                await wait(native.started())
                yield cluster
            except BaseException:
                with contextlib.suppress(Error):
                    await wait(native.stop())
                raise
            await wait(native.stop())

    def connect(self, **options: Unpack[ConnectOptions]) -> Cluster:
        """A cluster that `advance` and `settle` have a hold on."""
        return Cluster(self._native.connect(options))

    async def load(self, *sources: Path | Mapping[str, Any] | object) -> None:
        """Store the objects in YAML or JSON files, in folders of them, or given as bodies.

        Each keeps its status, and replaces any of that name. If one is bad, none is stored.
        """
        await wait(self._native.load_apart(sources_text(sources)))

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
            name: only those for this object, a name or "namespace/name".
            subresource: only those for this subresource.
        """
        self._native.fail(verb, kind, options)

    async def settle(self, timeout: Seconds | None = None, *, allow_failures: bool = False) -> None:
        """Wait until watches are current, events delivered and queues idle.

        After `timeout` seconds, 10 by default, it raises `TimeoutError` with the busy keys. It
        raises `FailingError` if a run has died or a key is still failing, unless `allow_failures`.
        """
        await _let_new_tasks_start()
        await wait(self._native.settle(timeout, allow_failures))

    async def advance(self, seconds: Seconds) -> None:
        """Skip time for requeues, resyncs, Leases and timestamps, settling at each that is due."""
        await _let_new_tasks_start()
        await wait(self._native.advance(seconds))

    def close(self) -> None:
        """Close its clusters, and stop."""
        self._native.close()


def sources_text(sources: Iterable[object]) -> str:
    """A kind's type stands for its CRD."""
    return body_text([crd(it) if isinstance(it, type) else it for it in sources])


async def answer_with(
    call: Call, name: str, function: Callable[[], object], logs: Callable[[], bool]
) -> None:
    """Calls a function of the test's. Only an invariant may be a plain one."""
    try:
        if inspect.isawaitable(result := function()):
            await result
        elif name != "invariant":
            raise InvalidError(f"`{name}` must be an async function")
    except Exception:
        if logs():
            logger.exception("`%s` raised", name)
        raise
    call.calls.answer_json(call.id, "null")


async def _let_new_tasks_start() -> None:
    """The core cannot know of a run or a worker whose task has only just been made."""
    for _ in range(5):
        await asyncio.sleep(0)
