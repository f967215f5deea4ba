"""A watch's objects, grouped by a function."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import threading
import traceback
from collections.abc import AsyncIterator, Callable, Hashable, Iterator, Mapping
from typing import Any, Generic, TypeVar

from . import _core
from ._closing import Closing
from ._errors import ClosedError
from ._logs import logger
from ._native import Object
from ._reading import every
from ._waiting import block, wait

T = TypeVar("T")


class Groups(Closing, Mapping[Any, list[T]]):
    """A live, read-only mapping from what a function returns to the objects that gave it.

    Each read first takes in the changes since the last, so it is as current as the watch.
    """

    def __init__(
        self,
        native: _core.Groups,
        decoded: Callable[[list[Object]], list[T]],
        function: Callable[[T], object],
    ) -> None:
        self._native, self._decoded, self._function = native, decoded, function
        self._numbers: dict[Hashable, int] = {}
        self._groups: dict[int, Hashable] = {}
        self._unused_numbers = itertools.count()
        self._lock = threading.RLock()

    def __getitem__(self, group: Hashable) -> list[T]:
        with self._current():
            members = every(self._native.members(self._numbers[group]))
        if not members:
            raise KeyError(group)
        return self._decoded(members)

    def __contains__(self, group: object) -> bool:
        with self._current():
            return group in self._numbers and self._native.has(self._numbers[group])

    def __iter__(self) -> Iterator[Any]:
        with self._current():
            return iter([self._groups[number] for number in self._native.all()])

    def __len__(self) -> int:
        with self._current():
            return self._native.count()

    def items(self) -> Any:
        """The groups and their objects at one moment, so that none vanishes while you loop."""
        with self._current():
            return dict(map(self._entry, self._native.all())).items()

    def values(self) -> Any:
        """Each group's objects at one moment."""
        return dict(self.items()).values()

    def changes(self) -> GroupChanges[T]:
        """Each group with its objects, and again whenever those change; with none, it is gone.

        Iterate with `async for` or `for`. Changes that you have yet to read merge.
        """
        return GroupChanges(self)

    def close(self) -> None:
        """Stop following the watch, and free the groups."""
        with self._lock:
            self._native.close()
            self._numbers, self._groups = {}, {}

    def _entry(self, number: int) -> tuple[Any, list[T]]:
        return self._groups[number], self._decoded(every(self._native.members(number)))

    @contextlib.contextmanager
    def _current(self, is_read: bool = True) -> Iterator[None]:
        with self._lock:
            while objects := self._native.changed(is_read):
                self._native.assign([self._numbers_of(obj) for obj in objects])
            for number in self._native.unused():
                del self._numbers[self._groups.pop(number)]
            yield

    def _numbers_of(self, obj: Object) -> list[int]:
        try:
            results = [self._function(model) for model in self._decoded([obj])]
            lists = (it if isinstance(it, list | set) else [it] for it in results)
            groups = dict.fromkeys(group for each in lists for group in each if group is not None)
        except Exception as error:
            # Its text may quote a Secret, so only its type and place are logged.
            logger.error(
                "the group_by function raised %s on %s, which is left out\n%s",
                type(error).__name__,
                obj.key,
                "".join(traceback.format_tb(error.__traceback__)),
            )
            return []
        for group in groups:
            self._groups[self._numbers.setdefault(group, next(self._unused_numbers))] = group
        return [self._numbers[group] for group in groups]


class GroupChanges(Generic[T]):
    """See `Groups.changes`. Iteration ends when the groups or their watch are closed."""

    def __init__(self, groups: Groups[T]) -> None:
        self._groups = groups

    async def __aiter__(self) -> AsyncIterator[tuple[Any, list[T]]]:
        for step in self._steps():
            if isinstance(step, tuple):
                yield step
                await asyncio.sleep(0)
            else:
                await wait(step)

    def __iter__(self) -> Iterator[tuple[Any, list[T]]]:
        for step in self._steps():
            if isinstance(step, tuple):
                yield step
            else:
                block(step)

    def _steps(self) -> Iterator[tuple[Any, list[T]] | _core.Operation[None]]:
        """A change, or what to wait for."""
        with self._groups._lock:
            changes = self._groups._native.follow()
        with contextlib.closing(changes), contextlib.suppress(ClosedError):
            while True:
                with self._groups._current(is_read=False):
                    number = changes.take()
                    step = changes.ready(None) if number is None else self._groups._entry(number)
                yield step
