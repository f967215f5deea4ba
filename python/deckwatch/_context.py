"""What a handler writes through."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._bodies import body_text, patch_text
from ._errors import InvalidError
from ._native import Object
from ._options import ChildOptions, DeleteOptions, OwnedOptions, PatchOptions, StatusOptions
from ._plain import is_model
from ._waiting import wait

if TYPE_CHECKING:
    from typing_extensions import Unpack

Target = str | Mapping[str, Any]


def _addressed(arguments: tuple[Any, ...]) -> tuple[str | None, str | None, str | None]:
    """A kind and a key, or the text of an object, or nothing."""
    match arguments:
        case ():
            return None, None, None
        case (str(kind), str(name)):
            return kind, name, None
        case (body,):
            return None, None, body_text(body)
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
        return self._native.send("patch", _addressed(tuple(target)), patch_text(patch), options)

    def _make(self, verb: str, body: object, options: OwnedOptions) -> _native.Operation[Object]:
        return self._native.send(verb, _addressed(()), body_text(body), options)

    def _delete(
        self, target: tuple[Any, ...], options: DeleteOptions
    ) -> _native.Operation[Object | None]:
        return self._native.send("delete", _addressed(target), "", options)

    def _status(self, status: object, options: StatusOptions) -> _native.Operation[Object]:
        text = _native.dumps(status, "status")
        return self._native.status(text, is_model(status), options)


class Context(ContextBase):
    """One reconcile's way to write. A plain `def` handler gets `deckwatch.blocking.Context`.

    The key's next reconcile waits until the controller's caches show these writes. None begins once
    this replica has stopped leading. The namespace defaults to the primary's.
    """

    async def apply(self, body: object, **options: Unpack[ChildOptions]) -> Object:
        """A forced server-side apply under the controller's name. `owned=False` sets no owner.

        An object that is not the primary's child is a `ConflictError`. `adopt=True` takes over one
        that has no controller.
        """
        return await wait(self._make("apply", body, options))

    async def create(self, body: object, **options: Unpack[OwnedOptions]) -> Object:
        """Make an object that the primary owns, unless `owned=False`."""
        return await wait(self._make("create", body, options))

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

    async def status(self, status: object, **options: Unpack[StatusOptions]) -> Object:
        """Write the primary's status. A mapping is a merge patch; a model sets all its fields.

        With `replace=True`, each top-level field that is named becomes exactly the value given.
        """
        return await wait(self._status(status, options))

    async def event(
        self, reason: str, message: str, type: Literal["Normal", "Warning"] = "Normal"
    ) -> None:
        """Record a Kubernetes Event on the primary. A repeat raises the count of the first.

        A failure is logged and not raised, unless this replica no longer leads.
        """
        await wait(self._native.event(reason, message, type))
