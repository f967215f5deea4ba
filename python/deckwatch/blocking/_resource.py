"""Requests that go to the server, for threads."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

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


class Resource(ResourceBase, BlockingResourceCalls, BlockingPodCalls):
    """As `deckwatch.Resource`."""

    def replace(self, body: object, **options: Unpack[WriteOptions]) -> Object:
        """Write an object whole."""
        back = self._replacing(body, options)
        while back:
            if stored := block(back.write(block(back.read()), body)):
                return stored
        return block(self._native.replace_whole(body_text(body), options))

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
