"""What a handler writes through."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _native
from ._bodies import body_text, patch_text
from ._context_calls import AsyncCalls
from ._errors import InvalidError
from ._native import Object
from ._options import DeleteOptions, PatchOptions
from ._waiting import wait

if TYPE_CHECKING:
    from typing_extensions import Unpack

Target = str | Mapping[str, Any]


def _addressed(verb: str, target: tuple[Any, ...]) -> tuple[str, list[str]]:
    """The form of a call that takes this target, and its first arguments."""
    match target:
        case ():
            return verb, []
        case (str(kind), str(name)):
            return f"{verb}_named", [kind, name]
        case (body,):
            return f"{verb}_object", [body_text(body)]
    raise InvalidError("name the target by its kind and name, or by a body that has them")


class ContextBase:
    def __init__(self, native: _native.Context) -> None:
        self._native = native

    @property
    def key(self) -> str:
        """The primary's key."""
        return self._native.key()

    @property
    def attempt(self) -> int:
        """1, plus the failures since this key was last reconciled."""
        return self._native.attempt()

    @property
    def cancelled(self) -> bool:
        """Whether the handler should stop: its time is up, or this replica no longer leads."""
        return self._native.is_cancelled()

    def _patch(
        self, arguments: tuple[Any, ...], options: PatchOptions
    ) -> _native.Operation[Object]:
        *target, patch = arguments
        method, address = _addressed("patch", tuple(target))
        return self._native.call(method, [*address, patch_text(patch)], options)

    def _delete(
        self, target: tuple[Any, ...], options: DeleteOptions
    ) -> _native.Operation[Object | None]:
        return self._native.call(*_addressed("delete", target), options)


class Context(ContextBase, AsyncCalls):
    """One reconcile's way to write. A plain `def` handler gets `deckwatch.blocking.Context`.

    The key's next reconcile waits until the controller's caches show these writes. None begins once
    this replica has stopped leading. The namespace defaults to the primary's.
    """

    async def patch(self, first: Any, /, *rest: Any, **options: Unpack[PatchOptions]) -> Object:
        """`patch(obj, patch)` or `patch(kind, name, patch)`.

        A patch alone goes to the object that its `kind` and `metadata` name, else to the primary.
        """
        return await wait(self._patch((first, *rest), options))

    async def delete(
        self, first: Target, /, *name: str, **options: Unpack[DeleteOptions]
    ) -> Object | None:
        """`delete(obj)` or `delete(kind, name)`. One that is already gone is no error."""
        return await wait(self._delete((first, *name), options))
