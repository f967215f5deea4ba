"""The handle on one cluster, for threads."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar, overload

from .._cluster_base import ClusterBase, Path
from .._core import library
from .._model import Decode, OnInvalid
from .._native import Object
from .._options import ConnectOptions, QueueOptions, WatchOptions
from ._queue import Queue
from ._resource import Resource
from ._watch import Watch

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")


class Cluster(ClusterBase):
    """As `deckwatch.Cluster`."""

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
        """Start to watch a kind, with the options of `deckwatch.Cluster.watch`."""
        return Watch(*self._watch(kind, decode, on_invalid, options))

    @overload
    def resource(self, kind: str, namespace: str | None = None) -> Resource: ...

    @overload
    def resource(self, kind: type[T], namespace: str | None = None) -> Resource[T]: ...

    def resource(self, kind: str | type, namespace: str | None = None) -> Resource[Any]:
        """Reads and writes a kind on the server. No request is made yet."""
        return Resource(self._native.resource(self._name_of(kind), namespace), self._decoders, kind)

    def queue(self, name: str, **options: Unpack[QueueOptions]) -> Queue:
        """A new work queue, with the options of `deckwatch.Cluster.queue`."""
        return Queue(self._native.queue(name, options))

    def close(self) -> None:
        """Close every watch and subscription, which wakes the threads that wait on them."""
        self._native.close()


def connect(
    kubeconfig: Path | None = None, context: str | None = None, **options: Unpack[ConnectOptions]
) -> Cluster:
    """Read a kubeconfig, with the options of `deckwatch.connect`."""
    return Cluster(library.connect({"kubeconfig": kubeconfig, "context": context, **options}))
