"""Controllers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from . import _core
from ._calls import Answerer
from ._core import library
from ._errors import InvalidError
from ._filters import Keys, When, filtering, judge, mapper
from ._handlers import answerer
from ._native import Object
from ._options import Seconds
from ._watch import WatchBase

T = TypeVar("T")
U = TypeVar("U")
H = TypeVar("H", bound=Callable[[Any, Any], object])


class Controller(Generic[T]):
    """Calls a handler for each object of a primary watch, when it or a related object changes.

    Nothing is called until all its watches have synced, nor for an absent object. One key is with
    one worker at a time, and a change meanwhile causes exactly one more call. Set it up first, and
    then pass it to `Cluster.run`.
    """

    def __init__(
        self,
        cluster: _core.Cluster,
        primary: WatchBase[T],
        when: When[T] | None,
        options: Mapping[str, object],
    ) -> None:
        self._model = primary._model
        self._functions: list[tuple[_core.Calls, Answerer]] = []
        self._native = cluster.controller(primary._native, self._filter(when, primary), options)

    @property
    def name(self) -> str:
        """Its name in logs and metrics."""
        return self._native.name()

    def reconcile(self, handler: H) -> H:
        """Decorates `handler(obj, ctx)`, which runs for each object that is not terminating.

        It may return `Requeue`, or raise `Retry` or `Permanent`. Anything else that it raises is
        logged, and the key is retried with backoff. A plain `def` runs in a thread.
        """
        self._native.reconcile(self._register(answerer(handler, self._model)))
        return handler

    def finalize(self, name: str) -> Callable[[H], H]:
        """Decorates a handler that must succeed before an object can go.

        The finalizer `name` is stored on each object before its first reconcile. It is removed
        once the handler returns anything but `Requeue`.
        """

        def register(handler: H) -> H:
            self._native.add_finalizer(name, self._register(answerer(handler, self._model)))
            return handler

        if not isinstance(name, str):
            raise InvalidError('finalize needs a name, as in finalize("example.com/cleanup")')
        return register

    def every(self, period: Seconds) -> Callable[[H], H]:
        """Decorates a handler that runs for each object once in each period, even if it fails.

        The first calls are spread over the period. None overlaps its key's reconcile.
        """

        def register(handler: H) -> H:
            self._native.every(period, self._register(answerer(handler, self._model)))
            return handler

        if callable(period):
            raise InvalidError("every needs a period, as in every(60)")
        return register

    def daemon(self, handler: H) -> H:
        """Decorates one long task for each object. After a failure it starts again, with backoff.

        It holds no worker. It is cancelled before its object is finalized, and when that, its shard
        or the Lease goes. `ctx.latest()` gives the object as it is now.
        """
        self._native.daemon(self._register(answerer(handler, self._model)))
        return handler

    def owns(self, watch: WatchBase[U], *, when: When[U] | None = None) -> Controller[T]:
        """Reconcile the owner of any object of `watch` whose event passes `when`."""
        self._native.owns(watch._native, self._filter(when, watch))
        return self

    def watches(
        self,
        watch: WatchBase[U],
        *,
        index: str | None = None,
        map: Callable[[U], Keys] | None = None,
        when: When[U] | None = None,
    ) -> Controller[T]:
        """Reconcile the primary objects that an object of `watch` leads to, or led to.

        Args:
            index: an index of the primary watch, which holds the other object's name or key.
            map: or a function that returns their keys. A bare name is in the object's namespace.
            when: which events count.
        """
        keys = None if map is None else self._register(mapper(map, watch._model))
        self._native.watches(watch._native, index, keys, self._filter(when, watch))
        return self

    def needs(self, resource: str, *verbs: str, namespace: str | None = None) -> Controller[T]:
        """Declare a right that no watch or `owns` implies, for `deckwatch manifests`.

        Args:
            resource: a kind, with an optional subresource, as in "pods/exec".
            namespace: where it holds, or "*" for everywhere. By default, where the primaries are.
        """
        self._native.needs(resource, verbs, namespace)
        return self

    def enqueue(self, key: str | Object, after: Seconds = 0) -> None:
        """Reconcile a key after so many seconds. Any thread may call this, at any time."""
        self._native.enqueue(key.key if isinstance(key, Object) else key, after)

    def __repr__(self) -> str:
        return f"<deckwatch.Controller {self.name!r}>"

    def _filter(self, when: When[U] | None, watch: WatchBase[U]) -> _core.Calls | None:
        return None if when is None else self._register(filtering(judge(when, watch._model)))

    def _register(self, answerer: Answerer) -> _core.Calls:
        self._functions.append((calls := library.new_calls(), answerer))
        return calls
