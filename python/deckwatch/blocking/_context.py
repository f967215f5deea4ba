"""What a plain `def` handler writes through."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .._context import ContextBase, Target
from .._native import Object
from .._options import DeleteOptions, PatchOptions
from .._requests import BlockingContextCalls
from .._waiting import block

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Context(ContextBase, BlockingContextCalls):
    """As `deckwatch.Context`. A thread cannot be interrupted, so long work checks `cancelled`."""

    def patch(self, first: Any, /, *rest: Any, **options: Unpack[PatchOptions]) -> Any:
        """`patch(obj, patch)`, `patch(kind, name, patch)`, or `patch(patch)` for the primary."""
        return self._patched(first, block(self._patch((first, *rest), options)))

    def delete(
        self, first: Target, /, *name: str, **options: Unpack[DeleteOptions]
    ) -> Object | None:
        """`delete(obj)` or `delete(kind, name)`. One that is already gone is no error."""
        return block(self._delete((first, *name), options))
