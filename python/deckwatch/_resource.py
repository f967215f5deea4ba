"""Requests that go to the server, past any cache."""

from __future__ import annotations

import builtins
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _native
from ._native import Object
from ._options import (
    ApplyOptions,
    DeleteOptions,
    GetOptions,
    ListOptions,
    PatchOptions,
    WriteOptions,
)
from ._waiting import wait

if TYPE_CHECKING:
    from typing_extensions import Unpack


def changed(body: dict[str, Any], returned: object) -> object:
    """A change may edit the body or return another. What else it returns means nothing."""
    match returned:
        case {"metadata": {"name": name}} if name == body.get("metadata", {}).get("name"):
            return returned
    return body


class Resource:
    """Reads and writes the objects of one kind on the server. Its writes are not fenced.

    A name may be a "namespace/name" key. The namespace is the body's or the key's, else the
    `namespace` option, else the resource's, else the context's. A write that may have been applied
    is never sent again, and its error says so.
    """

    def __init__(self, native: _native.Resource) -> None:
        self._native = native

    async def get(self, name: str, **options: Unpack[GetOptions]) -> Object:
        """The object. Raises `NotFoundError` if there is none."""
        return await wait(self._native.send("get", name, None, options))

    async def list(self, **options: Unpack[ListOptions]) -> builtins.list[Object]:
        """The objects in the resource's namespace, or in all if it has none."""
        return await wait(self._native.list(options))

    async def create(self, body: object, **options: Unpack[WriteOptions]) -> Object:
        """Make an object. Raises `ConflictError` if it exists."""
        return await wait(self._native.send("create", None, body, options))

    async def replace(self, body: object, **options: Unpack[WriteOptions]) -> Object:
        """Write an object whole. With a resourceVersion, any change since is a `ConflictError`."""
        return await wait(self._native.send("replace", None, body, options))

    async def patch(self, name: str, patch: object, **options: Unpack[PatchOptions]) -> Object:
        """Change a part of an object. `type` is "merge" by default, or "json" or "strategic"."""
        return await wait(self._native.send("patch", name, patch, options))

    async def apply(self, body: object, **options: Unpack[ApplyOptions]) -> Object:
        """Server-side apply. `force` takes fields from other managers."""
        return await wait(self._native.send("apply", None, body, options))

    async def delete(self, name: str, **options: Unpack[DeleteOptions]) -> Object | None:
        """Delete an object, and return its last state if the server sends one.

        `uid` and `resource_version` are preconditions.
        """
        return await wait(self._native.send("delete", name, None, options))

    async def modify(
        self, name: str, change: Callable[[dict[str, Any]], object], **options: Unpack[WriteOptions]
    ) -> Object:
        """Read, call `change` on the body, and replace; again from the start after a conflict."""
        modification = self._native.modify(name, options)
        while True:
            body = (await wait(modification.read())).to_dict()
            if inspect.isawaitable(returned := change(body)):
                returned = await returned
            if stored := await wait(modification.write(changed(body, returned))):
                return stored
