"""The handle on one cluster."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Generator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, overload

from . import _native
from ._closing import Closing
from ._logs import start_relay
from ._model import Decode, OnInvalid, model_for
from ._native import Object
from ._options import ConnectOptions, WatchOptions
from ._values import Health, ServedHandle, UpstreamWatch
from ._watch import Watch

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")
Path: TypeAlias = str | os.PathLike[str]


class ClusterBase(Closing):
    def __init__(
        self, kubeconfig: Path | None, context: str | None, options: Mapping[str, object]
    ) -> None:
        self._native = _native.Cluster({"kubeconfig": kubeconfig, "context": context, **options})
        start_relay()

    @property
    def namespace(self) -> str:
        """The namespace of the context or the service account, else "default"."""
        return self._native.namespace()

    @property
    def health(self) -> Health:
        """The health of whichever open watch is worst off. With no watch it is "live"."""
        return Health(*self._native.health())

    def explain(self) -> list[UpstreamWatch]:
        """Each watch that is open on the server, the handles that it serves, and why."""
        return [
            UpstreamWatch(kind, query, state, objects, [ServedHandle(*it) for it in handles])
            for kind, query, state, objects, handles in self._native.explain()
        ]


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

    def watch(
        self,
        kind: str,
        *,
        decode: Decode[Any] | None = None,
        on_invalid: OnInvalid | None = None,
        **options: Unpack[WatchOptions],
    ) -> Watch[Any]:
        """Start to watch a kind, and return at once.

        Args:
            kind: anything that `kubectl get` takes, or "apiVersion/Kind".
            namespace: one name or a list. By default, all.
            labels: a label selector, as text or a mapping.
            fields: a field selector, as text or a mapping.
            indexes: names, each with a field path such as "spec.containers[*].image".
            keep: store only these field paths, and what identifies an object.
            drop: store all but these field paths.
            metadata_only: ask the server for nothing but metadata.
            if_missing: "wait" counts a kind that is not installed as synced and empty.
            decode: a function, dataclass or pydantic model that objects are read as.
            on_invalid: hears once of each object that does not fit `decode`.
        """
        model = model_for(decode, on_invalid)
        return Watch(self._native.watch(kind, options), model)

    def close(self) -> Awaitable[None]:
        """Close every watch and subscription, at once. The result may be awaited."""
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
        sharing: "exact" joins watches if that fetches nothing unwanted; or "superset", or "off".
        streaming_lists: whether to try streaming lists before paged ones.
        page_size: objects per page of a list; 0 turns paging off.
        request_timeout: seconds that the server may stay silent when it owes an answer.
        watch_timeout: seconds that each watch request lasts.
    """
    return Cluster(kubeconfig, context, options)
