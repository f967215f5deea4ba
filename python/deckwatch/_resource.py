"""Requests that go to the server, past any cache."""

from __future__ import annotations

import builtins
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _native
from ._bodies import Decoders, WriteBack, body_text, patch_text
from ._native import Object
from ._options import (
    ApplyOptions,
    DeleteOptions,
    GetOptions,
    ListOptions,
    PatchOptions,
    WriteOptions,
)
from ._plain import is_model
from ._waiting import wait

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ResourceBase:
    def __init__(self, native: _native.Resource, decoders: Decoders) -> None:
        self._native = native
        self._decoders = decoders

    def _replacing(self, body: object, options: WriteOptions) -> WriteBack | None:
        """None if the body is whole, so that nothing need be read first."""
        decoders = self._decoders.of(self._native)
        if not is_model(body) and (not decoders or isinstance(body, Object)):
            return None
        return WriteBack(self._native.modify_named_in(body_text(body), options), decoders)

    def _modifying(self, name: str, options: WriteOptions) -> WriteBack:
        return WriteBack(self._native.modify(name, options), self._decoders.of(self._native))


class Resource(ResourceBase):
    """Reads and writes the objects of one kind on the server. Its writes are not fenced.

    A name may be a "namespace/name" key. The namespace is the body's or the key's, else the
    `namespace` option, else the resource's, else the context's. A write that may have been applied
    is never sent again, and its error says so.
    """

    async def get(self, name: str, **options: Unpack[GetOptions]) -> Object:
        """The object. Raises `NotFoundError` if there is none."""
        return await wait(self._native.send("get", name, "", options))

    async def list(self, **options: Unpack[ListOptions]) -> builtins.list[Object]:
        """The objects in the resource's namespace, or in all if it has none."""
        return await wait(self._native.list(options))

    async def create(self, body: object, **options: Unpack[WriteOptions]) -> Object:
        """Make an object. Raises `ConflictError` if it exists."""
        return await wait(self._native.send("create", None, body_text(body), options))

    async def replace(self, body: object, **options: Unpack[WriteOptions]) -> Object:
        """Write an object whole. With a resourceVersion, any change since is a `ConflictError`.

        Fields that a model lacks survive, for which the object is read first.
        """
        back = self._replacing(body, options)
        while back:
            if stored := await wait(back.write(await wait(back.read()), body)):
                return stored
        return await wait(self._native.send("replace", None, body_text(body), options))

    async def patch(self, name: str, patch: object, **options: Unpack[PatchOptions]) -> Object:
        """Change a part of an object. `type` is "merge" by default, or "json" or "strategic"."""
        return await wait(self._native.send("patch", name, patch_text(patch), options))

    async def apply(self, body: object, **options: Unpack[ApplyOptions]) -> Object:
        """Server-side apply, under `field_manager` or else the `name` given to `connect`."""
        return await wait(self._native.send("apply", None, body_text(body), options))

    async def delete(self, name: str, **options: Unpack[DeleteOptions]) -> Object | None:
        """Delete an object, and return its last state if the server sends one.

        `uid` and `resource_version` are preconditions.
        """
        return await wait(self._native.send("delete", name, "", options))

    async def modify(
        self, name: str, change: Callable[[dict[str, Any]], object], **options: Unpack[WriteOptions]
    ) -> Object:
        """Read, call `change` on the body, and replace; again from the start after a conflict."""
        back = self._modifying(name, options)
        while True:
            body = (read := await wait(back.read())).to_dict()
            if inspect.isawaitable(returned := change(body)):
                returned = await returned
            if stored := await wait(back.write(read, body, returned)):
                return stored
