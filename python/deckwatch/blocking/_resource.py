"""Requests that go to the server, for threads."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .._bodies import body_text, patch_text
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
from .._resource import ResourceBase
from .._waiting import block

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Resource(ResourceBase):
    """As `deckwatch.Resource`."""

    def get(self, name: str, **options: Unpack[GetOptions]) -> Object:
        """The object. Raises `NotFoundError` if there is none."""
        return block(self._native.send("get", name, "", options))

    def list(self, **options: Unpack[ListOptions]) -> builtins.list[Object]:
        """The objects in the resource's namespace, or in all if it has none."""
        return block(self._native.list(options))

    def create(self, body: object, **options: Unpack[WriteOptions]) -> Object:
        """Make an object."""
        return block(self._native.send("create", None, body_text(body), options))

    def replace(self, body: object, **options: Unpack[WriteOptions]) -> Object:
        """Write an object whole."""
        back = self._replacing(body, options)
        while back:
            if stored := block(back.write(block(back.read()), body)):
                return stored
        return block(self._native.send("replace", None, body_text(body), options))

    def patch(self, name: str, patch: object, **options: Unpack[PatchOptions]) -> Object:
        """Change a part of an object."""
        return block(self._native.send("patch", name, patch_text(patch), options))

    def apply(self, body: object, **options: Unpack[ApplyOptions]) -> Object:
        """Server-side apply."""
        return block(self._native.send("apply", None, body_text(body), options))

    def delete(self, name: str, **options: Unpack[DeleteOptions]) -> Object | None:
        """Delete an object, and return its last state if the server sends one."""
        return block(self._native.send("delete", name, "", options))

    def modify(
        self, name: str, change: Callable[[dict[str, Any]], object], **options: Unpack[WriteOptions]
    ) -> Object:
        """Read, call `change` on the body, and replace; again from the start after a conflict."""
        if is_async(change):
            raise InvalidError("a blocking resource cannot await `change`; use deckwatch.connect")
        back = self._modifying(name, options)
        while True:
            body = (read := block(back.read())).to_dict()
            if stored := block(back.write(read, body, change(body))):
                return stored
