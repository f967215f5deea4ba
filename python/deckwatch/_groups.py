"""A watch's objects, grouped by a function."""

import copy
import threading
import traceback
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, TypeVar

from . import _native
from ._closing import Closing
from ._logs import logger
from ._model import Model
from ._native import Object

T = TypeVar("T")


class Groups(Closing, Mapping[Any, list[T]]):
    """A live, read-only mapping from what a function returns to the objects that gave it.

    Each read first takes in the changes since the last, so it is as current as the watch.
    """

    def __init__(
        self, watch: _native.Watch, model: Model[T] | None, function: Callable[[T], object]
    ) -> None:
        self._watch, self._model, self._function = watch, model, function
        # Only each object's latest state matters, so events merge at once.
        self._changes = watch.subscribe({"buffer_bytes": 0})
        self._members: dict[Hashable, dict[str, Object]] = {}
        self._groups_of: dict[str, set[Hashable]] = {}
        self._lock = threading.RLock()

    def __getitem__(self, group: Hashable) -> list[T]:
        with self._lock:
            members = sorted(self._current()[group].items())
        return self._decoded([obj for _, obj in members])

    def __contains__(self, group: object) -> bool:
        return group in self._current()

    def __iter__(self) -> Iterator[Any]:
        with self._lock:
            return iter(list(self._current()))

    def __len__(self) -> int:
        return len(self._current())

    def items(self) -> Any:
        """The groups and their objects at one moment, so that none vanishes while you loop."""
        return self._snapshot().items()

    def values(self) -> Any:
        """Each group's objects at one moment."""
        return self._snapshot().values()

    def close(self) -> None:
        """Stop following the watch, and free the groups."""
        self._changes.close()
        with self._lock:
            self._members, self._groups_of = {}, {}

    def _snapshot(self) -> dict[Hashable, list[T]]:
        with self._lock:
            groups = {group: sorted(members.items()) for group, members in self._current().items()}
        return {group: self._decoded([obj for _, obj in it]) for group, it in groups.items()}

    def _decoded(self, objects: list[Object]) -> list[Any]:
        copies = [copy.copy(obj) for obj in objects]
        return copies if self._model is None else self._model.fitting(copies)

    def _current(self) -> dict[Hashable, dict[str, Object]]:
        # Raises if the watch has not synced.
        self._watch.count()
        with self._lock:
            while fields := self._changes.take(None):
                kind, key, obj, *_ = fields
                self._remove(key)
                if kind != "deleted":
                    self._add(obj)
            return self._members

    def _remove(self, key: str) -> None:
        for group in self._groups_of.pop(key, ()):
            del self._members[group][key]
            if not self._members[group]:
                del self._members[group]

    def _add(self, obj: Object) -> None:
        try:
            results = [self._function(model) for model in self._decoded([obj])]
            lists = (it if isinstance(it, list | set) else [it] for it in results)
            groups = {group for each in lists for group in each if group is not None}
        except Exception as error:
            # Its text may quote a Secret, so only its type and place are logged.
            logger.error(
                "the group_by function raised %s on %s, which is left out\n%s",
                type(error).__name__,
                obj.key,
                "".join(traceback.format_tb(error.__traceback__)),
            )
            return
        self._groups_of[obj.key] = groups
        for group in groups:
            self._members.setdefault(group, {})[obj.key] = obj
