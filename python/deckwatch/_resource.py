"""Requests that go to the server, past any cache."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, overload

from . import _core
from ._answers import M, T
from ._bodies import Decoders, WriteBack, body_text
from ._native import Object
from ._options import (
    WriteOptions,
)
from ._plain import is_model
from ._pods import AsyncPodCalls
from ._requests import AsyncResourceCalls
from ._waiting import wait

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ResourceBase:
    def __init__(self, native: _core.Resource, decoders: Decoders, kind: str | type) -> None:
        self._kind = kind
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


class Resource(ResourceBase, AsyncResourceCalls[T], AsyncPodCalls):
    """Reads and writes the objects of one kind on the server. Its writes are not fenced.

    A name may be a "namespace/name" key. The namespace is the body's or the key's, else the
    `namespace` option, else the resource's, else the context's. A write that may have been applied
    is never sent again, and its error says so.
    """

    @overload
    async def replace(
        self, body: Mapping[str, Any] | Object, **options: Unpack[WriteOptions]
    ) -> T: ...

    @overload
    async def replace(self, body: M, **options: Unpack[WriteOptions]) -> M: ...

    async def replace(self, body: object, **options: Unpack[WriteOptions]) -> Any:
        """Write an object whole. With a resourceVersion, any change since is a `ConflictError`.

        Fields that a model lacks survive, for which the object is read first.
        """
        back = self._replacing(body, options)
        while back:
            if stored := await wait(back.write(await wait(back.read()), body)):
                return self._written(body, stored)
        return self._written(body, await wait(self._native.replace_whole(body_text(body), options)))

    async def modify(
        self, name: str, change: Callable[[dict[str, Any]], object], **options: Unpack[WriteOptions]
    ) -> T:
        """Read, call `change` on the body, and replace; again from the start after a conflict."""
        back = self._modifying(name, options)
        while True:
            body = (read := await wait(back.read())).to_dict()
            if inspect.isawaitable(returned := change(body)):
                returned = await returned
            if stored := await wait(back.write(read, body, returned)):
                written: T = self._written(None, stored)
                return written
