"""Requests that go to the server, for threads."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .. import _native
from .._calls import is_async
from .._errors import InvalidError
from .._native import Object
from .._options import (
    ApplyOptions,
    DeleteOptions,
    GetOptions,
    ListOptions,
    PatchOptions,
    WriteOptions,
)
from .._resource import changed
from .._waiting import block

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Resource:
    """As `deckwatch.Resource`."""

    def __init__(self, native: _native.Resource) -> None:
        self._native = native

    def get(self, name: str, **options: Unpack[GetOptions]) -> Object:
        """The object. Raises `NotFoundError` if there is none."""
        return block(self._native.send("get", name, None, options))

    def list(self, **options: Unpack[ListOptions]) -> builtins.list[Object]:
        """The objects in the resource's namespace, or in all if it has none."""
        return block(self._native.list(options))

    def create(self, body: object, **options: Unpack[WriteOptions]) -> Object:
        """Make an object."""
        return block(self._native.send("create", None, body, options))

    def replace(self, body: object, **options: Unpack[WriteOptions]) -> Object:
        """Write an object whole."""
        return block(self._native.send("replace", None, body, options))

    def patch(self, name: str, patch: object, **options: Unpack[PatchOptions]) -> Object:
        """Change a part of an object."""
        return block(self._native.send("patch", name, patch, options))

    def apply(self, body: object, **options: Unpack[ApplyOptions]) -> Object:
        """Server-side apply."""
        return block(self._native.send("apply", None, body, options))

    def delete(self, name: str, **options: Unpack[DeleteOptions]) -> Object | None:
        """Delete an object, and return its last state if the server sends one."""
        return block(self._native.send("delete", name, None, options))

    def modify(
        self, name: str, change: Callable[[dict[str, Any]], object], **options: Unpack[WriteOptions]
    ) -> Object:
        """Read, call `change` on the body, and replace; again from the start after a conflict."""
        if is_async(change):
            raise InvalidError("a blocking resource cannot await `change`; use deckwatch.connect")
        modification = self._native.modify(name, options)
        while True:
            body = block(modification.read()).to_dict()
            if stored := block(modification.write(changed(body, change(body)))):
                return stored
