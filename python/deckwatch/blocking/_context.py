"""What a plain `def` handler writes through."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from .._context import ContextBase, Target
from .._native import Object
from .._options import ChildOptions, DeleteOptions, OwnedOptions, PatchOptions, StatusOptions
from .._waiting import block

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Context(ContextBase):
    """As `deckwatch.Context`. A thread cannot be interrupted, so long work checks `cancelled`."""

    def apply(self, body: object, **options: Unpack[ChildOptions]) -> Object:
        """A forced server-side apply under the controller's name."""
        return block(self._make("apply", body, options))

    def create(self, body: object, **options: Unpack[OwnedOptions]) -> Object:
        """Make an object that the primary owns, unless `owned=False`."""
        return block(self._make("create", body, options))

    def patch(self, first: Any, /, *rest: Any, **options: Unpack[PatchOptions]) -> Object:
        """`patch(obj, patch)`, `patch(kind, name, patch)`, or `patch(patch)` for the primary."""
        return block(self._patch((first, *rest), options))

    def delete(
        self, first: Target, /, *name: str, **options: Unpack[DeleteOptions]
    ) -> Object | None:
        """`delete(obj)` or `delete(kind, name)`. One that is already gone is no error."""
        return block(self._delete((first, *name), options))

    def status(self, status: object, **options: Unpack[StatusOptions]) -> Object:
        """Write the primary's status. A mapping is a merge patch; a model sets all its fields."""
        return block(self._status(status, options))

    def event(
        self, reason: str, message: str, type: Literal["Normal", "Warning"] = "Normal"
    ) -> None:
        """Record a Kubernetes Event on the primary."""
        block(self._native.event(reason, message, type))
