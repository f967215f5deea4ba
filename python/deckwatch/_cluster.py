"""The handle on one cluster."""

from __future__ import annotations

from collections.abc import Awaitable, Generator
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Any, TypeVar, overload

from . import _running
from ._cluster_base import ClusterBase, Path
from ._controller import Controller
from ._core import library
from ._filters import When
from ._leadership import Leadership, lead
from ._model import Decode, OnInvalid
from ._monitoring import Monitoring
from ._native import Object
from ._options import (
    ConnectOptions,
    ControllerOptions,
    ElectionOptions,
    QueueOptions,
    RunOptions,
    WatchOptions,
)
from ._queue import Queue
from ._resource import Resource
from ._watch import Watch
from ._webhooks import Webhooks

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")


class _Done:
    """Can be awaited, and need not be."""

    def __await__(self) -> Generator[None, None, None]:
        yield from ()


class Cluster(ClusterBase):
    """A connection to a cluster, with the caches that its watches share. See `connect`."""

    @overload
    def watch(
        self, kind: str, *, decode: None = None, **options: Unpack[WatchOptions]
    ) -> Watch[Object]: ...

    @overload
    def watch(
        self,
        kind: str,
        *,
        decode: Decode[T],
        on_invalid: OnInvalid | None = None,
        **options: Unpack[WatchOptions],
    ) -> Watch[T]: ...

    @overload
    def watch(
        self, kind: type[T], *, on_invalid: OnInvalid | None = None, **options: Unpack[WatchOptions]
    ) -> Watch[T]: ...

    def watch(
        self,
        kind: str | type,
        *,
        decode: Decode[Any] | None = None,
        on_invalid: OnInvalid | None = None,
        **options: Unpack[WatchOptions],
    ) -> Watch[Any]:
        """Start to watch a kind, and return at once.

        Args:
            kind: anything that `kubectl get` takes, "apiVersion/Kind", or a model that has a kind.
            namespace: one name or a list. By default, all.
            labels: a label selector, as text or a mapping.
            fields: a field selector, as text or a mapping.
            indexes: names, each with a field path such as "spec.containers[*].image".
            keep: store only these field paths, and what identifies an object.
            drop: store all but these field paths.
            metadata_only: ask the server for nothing but metadata.
            if_missing: "wait" counts a kind that is not installed as synced and empty.
            shard_by: in a run with `shards`, hold only this replica's part, by "uid" or "owner".
            namespace_labels: follow the namespaces that match this selector, as they come and go.
            decode: a function, or the class of a model, that objects are read as.
            on_invalid: hears once of each object that does not fit `decode`.
        """
        return Watch(*self._watch(kind, decode, on_invalid, options))

    @overload
    def resource(self, kind: str, namespace: str | None = None) -> Resource: ...

    @overload
    def resource(self, kind: type[T], namespace: str | None = None) -> Resource[T]: ...

    def resource(self, kind: str | type, namespace: str | None = None) -> Resource[Any]:
        """Reads and writes a kind on the server. No request is made yet."""
        return Resource(self._native.resource(self._name_of(kind), namespace), self._decoders, kind)

    def queue(self, name: str, **options: Unpack[QueueOptions]) -> Queue:
        """A new work queue.

        Args:
            name: labels its metrics.
            backoff: seconds after a key's first failure; it doubles up to `max_backoff`.
            buffer_bytes: how much of events is kept exactly, before they merge per key.
        """
        return Queue(self._native.queue(name, options))

    def controller(
        self,
        primary: Watch[T],
        *,
        when: When[T] | None = None,
        **options: Unpack[ControllerOptions],
    ) -> Controller[T]:
        """A new controller for the objects of `primary`.

        Args:
            name: its name in logs and metrics, and its field manager. By default, the kind.
            replaces: former field managers, whose fields an apply takes over.
            ready: the type of a condition that says whether the object is reconciled and ready.
            workers: how many keys are reconciled at once.
            trigger: "generation" ignores modifications that leave the generation as it was.
            when: says which of the primary's events cause a reconcile.
            timeout: seconds after which a handler is cancelled, which counts as a failure.
            resync: seconds between reconciles of every object.
            backoff: seconds after a key's first failure; it doubles up to `max_backoff`.
        """
        return Controller(self._native, primary, when, options)

    async def run(
        self,
        *services: Controller[Any] | Webhooks | Monitoring,
        signals: bool = False,
        **options: Unpack[RunOptions],
    ) -> None:
        """Run controllers and webhooks until cancelled; then drain, and release the Leases.

        Args:
            signals: also stop on SIGTERM or SIGINT, and then return.
            lease: work only while holding this Lease, a name or "namespace/name".
            shards: spread the objects over all replicas in this many shards, with no leader.
            election: the options of `leader`.
            serve: the "host:port" for /healthz, /readyz and /metrics.
            drain_timeout: seconds that a shutdown waits for reconciles before it cancels them.
        """
        await _running.run(self._native, services, signals, options)

    def leader(
        self, lease: str, **options: Unpack[ElectionOptions]
    ) -> AbstractAsyncContextManager[Leadership]:
        """Wait for a Lease, and hold it for an `async with` block.

        If it is lost, the block is cancelled and `NotLeaderError` is raised.

        Args:
            identity: this replica's name, which no other may have.
            lease_duration: seconds that the others wait after our last renewal.
            renew_deadline: seconds that we go on leading after it.
            retry_period: seconds between renewals.
        """
        return lead(self._native, lease, options)

    def close(self) -> Awaitable[None]:
        """Close every watch and queue, and end every run. The result may be awaited."""
        self._native.close()
        return _Done()

    def __await__(self) -> Generator[None, None, Cluster]:
        yield from ()
        return self


def connect(
    kubeconfig: Path | None = None, context: str | None = None, **options: Unpack[ConnectOptions]
) -> Cluster:
    """Read a kubeconfig, for use with `async with` or `await`. No request is made yet.

    Args:
        kubeconfig: by default it is found as kubectl does, else the pod's service account is used.
        context: the context to use, in place of the current one.
        name: the program's own, which is the default field manager and part of the User-Agent.
        sharing: "exact" joins watches if that fetches nothing unwanted; or "superset", or "off".
        streaming_lists: whether to try streaming lists before paged ones.
        page_size: objects per page of a list; 0 turns paging off.
        qps: requests per second, beside those of watches and Leases; `burst` may go ahead.
        request_timeout: seconds that the server may stay silent when it owes an answer.
        watch_timeout: seconds that each watch request lasts.
    """
    return Cluster(library.connect({"kubeconfig": kubeconfig, "context": context, **options}))
