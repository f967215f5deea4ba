"""What a handler writes through."""

from __future__ import annotations

import asyncio
import functools
import logging
from collections.abc import Callable, MutableMapping
from typing import TYPE_CHECKING, Any

from . import _core
from ._answers import as_given, read_as
from ._bodies import body_text, patch_text, with_kind
from ._calls import woken_to_stop
from ._errors import InvalidError, NotLeaderError
from ._kinds import kind_name
from ._native import Object
from ._options import DeleteOptions, PatchOptions, Seconds
from ._plain import is_model
from ._requests import AsyncContextCalls
from ._values import Cause
from ._waiting import wait

if TYPE_CHECKING:
    from typing_extensions import Unpack

Target = object


_UNNAMED = "name the target by its kind and name, or by a body that has them"


_logger = logging.getLogger("deckwatch.handler")


class _HandlerLogger(logging.LoggerAdapter):  # type: ignore[type-arg]
    def process(self, message: Any, keywords: MutableMapping[str, Any]) -> tuple[Any, Any]:
        """The standard adapter drops the caller's own `extra`."""
        extra = {**(self.extra or {}), **(keywords.get("extra") or {})}
        return message, {**keywords, "extra": extra}


class ContextBase:
    def __init__(
        self, native: _core.Context, fit: Callable[[Object], tuple[Any] | None], primary: object
    ) -> None:
        self._native, self._fit, self._latest = native, fit, primary
        self._primary = primary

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

    @property
    def causes(self) -> list[Cause]:
        """Why it runs, for logs and metrics. Do the right thing whatever they are."""
        return [Cause(*fields) for fields in self._native.causes()]

    @functools.cached_property
    def log(self) -> logging.LoggerAdapter[logging.Logger]:
        """The logger `deckwatch.handler`, with `controller`, `key` and `reconcile_id` as fields."""
        fields = {"controller": self._native.controller(), "key": self.key}
        return _HandlerLogger(_logger, fields | {"reconcile_id": self._native.id()})

    def latest(self) -> Any:
        """The primary as the cache has it now, or else the last state that fitted its model."""
        (self._latest,) = self._fit(self._native.latest()) or (self._latest,)
        return self._latest

    def keep(self, child: Any, /) -> None:
        """Spares the child of this kind, namespace and name from this reconcile's `prune`."""
        self._native.keep(self._text_of(child))

    def _text_of(self, body: object) -> str:
        try:
            return body_text(body)
        except Exception:
            self._native.note_bad_body()
            raise

    def _target(self, target: object) -> str:
        """The handler's own object names the primary, even if its model has no metadata."""
        is_own = target is self._primary or target is self._latest
        if is_own and is_model(target) and not hasattr(target, "metadata"):
            return body_text(self._native.latest())
        return body_text(target)

    def _patch(self, arguments: tuple[Any, ...], options: PatchOptions) -> _core.Operation[Object]:
        match arguments:
            case (patch,):
                return self._native.patch(with_kind(patch, patch_text(patch)), options)
            case (target, patch):
                return self._native.patch_object(self._target(target), patch_text(patch), options)
            case (str() | type() as kind, str(name), patch):
                return self._native.patch_named(kind_name(kind), name, patch_text(patch), options)
        raise InvalidError(_UNNAMED)

    def _patched(self, first: object, stored: Object) -> Any:
        """In the model that the first argument is, or is an instance of."""
        return read_as(first, stored) if isinstance(first, type) else as_given(first, stored)

    def _delete(
        self, target: tuple[Any, ...], options: DeleteOptions
    ) -> _core.Operation[Object | None]:
        match target:
            case (body,):
                return self._native.delete_object(self._target(body), options)
            case (str() | type() as kind, str(name)):
                return self._native.delete_named(kind_name(kind), name, options)
        raise InvalidError(_UNNAMED)


class Context(ContextBase, AsyncContextCalls):
    """One reconcile's way to write. A plain `def` handler gets `deckwatch.blocking.Context`.

    The key's next reconcile waits until the controller's caches show these writes. None begins once
    this replica has stopped leading. The namespace defaults to the primary's.
    """

    async def sleep(self, time: Seconds) -> None:
        """Waits on the clock that a fake cluster moves, and is cancelled with its handler."""
        try:
            await wait(self._native.sleep(time))
        except NotLeaderError:
            # As a cancellation, which `except Exception` in a daemon's loop lets through.
            woken_to_stop.update(filter(None, [asyncio.current_task()]))
            raise asyncio.CancelledError from None

    async def patch(self, first: Any, /, *rest: Any, **options: Unpack[PatchOptions]) -> Any:
        """`patch(obj, patch)` or `patch(kind, name, patch)`.

        A patch alone goes to the object that its `kind` and `metadata` name, else to the primary.
        """
        return self._patched(first, await wait(self._patch((first, *rest), options)))

    async def delete(
        self, first: Target, /, *name: str, **options: Unpack[DeleteOptions]
    ) -> Object | None:
        """`delete(obj)` or `delete(kind, name)`. One that is already gone is no error."""
        return await wait(self._delete((first, *name), options))
