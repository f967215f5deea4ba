"""A cache of the objects that a query selects."""

from __future__ import annotations

import abc
import builtins
import threading
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import _core
from ._closing import Closing
from ._errors import ClosedError
from ._groups import Groups
from ._listener import Listener, listen
from ._model import Model
from ._native import Object, dumps
from ._options import Seconds, Selection, SubscribeOptions
from ._reading import Pace, every
from ._subscription import Subscription
from ._values import Event, Health, health_of
from ._waiting import wait

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")


class WatchBase(Closing, Generic[T]):
    """The reads, which never wait and so are the same with and without an event loop."""

    def __init__(self, native: _core.Watch, model: Model[T] | None) -> None:
        self._native, self._model = native, model
        self._judging = False
        self._counting = threading.RLock()
        self._untried: builtins.list[str] = []
        if model is not None:
            model.watch = native

    @property
    def health(self) -> Health:
        """Whether the cache is current, and if not, why."""
        return health_of(self._native.health())

    def get(self, name: str | int, namespace: str | None = None) -> T | None:
        """The object of this name or "namespace/name" key.

        For a namespaced kind, no `namespace` means the watch's only one.
        """
        found = self._native.get(name, namespace)
        return None if found is None else next(iter(self._decoded([found])), None)

    def list(
        self, namespace: str | None = None, labels: Selection | None = None
    ) -> builtins.list[T]:
        """The objects in `namespace`, or in all, that have these labels, sorted by key."""
        return self._decoded(every(self._native.list(namespace, dumps(labels, "row"))))

    def lookup(self, index: str, value: str | float | bool) -> builtins.list[T]:
        """The objects that have `value` in the named index, sorted by key."""
        return self._decoded(every(self._native.lookup(index, value)))

    def group_by(self, function: Callable[[T], object]) -> Groups[T]:
        """A live mapping from what `function` returns to the objects that gave it.

        None leaves an object out, and a list puts it in several groups.
        """
        return Groups(self._native.group(), self._decoded, function)

    def close(self) -> None:
        """Free the cache and end its subscriptions."""
        self._native.close()

    def __len__(self) -> int:
        count = self._native.count()
        if self._model is None:
            return count
        # An object counts as fitting until it has been tried, so another thread must wait for
        # that, and an interrupted count must leave the rest for the next.
        with self._counting:
            self._untried += self._native.unjudged()
            while self._untried:
                self.get(self._untried[-1])
                self._untried.pop()
            return self._native.count_fitting()

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        try:
            return f"<deckwatch.Watch of {self._native.describe()}: {self.health.state}>"
        except ClosedError:
            return "<deckwatch.Watch of another process>"

    @abc.abstractmethod
    def on_event(
        self, callback: Callable[[Event[T]], object], **options: Unpack[SubscribeOptions]
    ) -> Listener: ...

    def _unjudged(self) -> builtins.list[str]:
        """With `on_invalid`, every object is decoded whether or not anybody reads it.

        This gives the keys of the synced contents, and starts a listener for what comes after.
        """
        if self._model is None or not self._model.reports_misfits or self._judging:
            return []
        self._judging = True
        listener = self.on_event(lambda _: None, initial=False, buffer_bytes=0)
        weakref.finalize(self, listener.close).atexit = False
        return [obj.key for obj in every(self._native.list(None, "null"))]

    def _decoded(self, objects: builtins.list[Object]) -> builtins.list[Any]:
        return objects if self._model is None else self._model.fitting(objects)


class Watch(WatchBase[T]):
    """A cache of the objects that a query selects, kept current through any fault.

    After faults end it holds exactly what the server holds; until then `health` says why not.
    Before the first sync, reads raise. They never answer "empty".
    """

    async def synced(self, timeout: Seconds | None = None) -> None:
        """Wait for the first whole listing.

        Raises at once on a bad selector, an unknown kind or a refusal, and after `timeout`
        seconds with the last cause. The watch goes on trying either way.
        """
        await wait(self._native.synced(timeout))
        pace = Pace()
        for key in self._unjudged():
            self.get(key)
            if pace.is_due():
                await pace.give_way()

    def subscribe(self, **options: Unpack[SubscribeOptions]) -> Subscription[T]:
        """Start a subscription now, whether or not the watch has synced.

        Args:
            initial: start with the current contents, as `added` events. On by default.
            resync: seconds between `resync` events for every object.
            resets: deliver each listing whole, between `reset_start` and `reset_end`.
            buffer_bytes: how much of unread events is kept exactly.
            on_lag: past that, "coalesce" events per key, or raise an "error".
        """
        return Subscription(self._native.subscribe(options), self._model)

    def on_event(
        self, callback: Callable[[Event[T]], object], **options: Unpack[SubscribeOptions]
    ) -> Listener:
        """Call a plain or async function with each event, in order, on this event loop.

        What it raises is logged. The options are those of `subscribe`.
        """
        return listen(self.subscribe(**options), callback)
