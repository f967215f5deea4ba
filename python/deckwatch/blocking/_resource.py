"""Requests that go to the server, for threads."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, overload

from .._answers import M, T
from .._bodies import body_text
from .._calls import is_async
from .._errors import InvalidError
from .._native import Object
from .._options import (
    WriteOptions,
)
from .._requests import BlockingResourceCalls
from .._resource import ResourceBase
from .._waiting import block
from ._pods import BlockingPodCalls

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Resource(ResourceBase, BlockingResourceCalls[T], BlockingPodCalls):
    """As `deckwatch.Resource`."""

    @overload
    def replace(self, body: Mapping[str, Any] | Object, **options: Unpack[WriteOptions]) -> T: ...

    @overload
    def replace(self, body: M, **options: Unpack[WriteOptions]) -> M: ...

    def replace(self, body: object, **options: Unpack[WriteOptions]) -> Any:
        """Write an object whole."""
        back = self._replacing(body, options)
        while back:
            if stored := block(back.write(block(back.read()), body)):
                return self._written(body, stored)
        return self._written(body, block(self._native.replace_whole(body_text(body), options)))

    def modify(
        self, name: str, change: Callable[[dict[str, Any]], object], **options: Unpack[WriteOptions]
    ) -> T:
        """Read, call `change` on the body, and replace; again from the start after a conflict."""
        if is_async(change):
            raise InvalidError("a blocking resource cannot await `change`; use deckwatch.connect")
        back = self._modifying(name, options)
        while True:
            body = (read := block(back.read())).to_dict()
            if stored := block(back.write(read, body, change(body))):
                written: T = self._written(None, stored)
                return written
