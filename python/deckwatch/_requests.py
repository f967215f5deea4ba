"""Written by `make bindings` from the declarations in core/src. Do not edit."""

# fmt: off
# ruff: noqa

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Literal

from . import _core, _options
from ._bodies import body_text, patch_text, status_body
from ._native import Object
from ._options import Seconds
from ._waiting import block, wait

if TYPE_CHECKING:
    from typing_extensions import Unpack


class AsyncContextCalls:
    _native: _core.Context

    def _text_of(self, body: object) -> str:
        raise NotImplementedError

    async def apply(self, body: object, **options: Unpack[_options.ContextApplyOptions]) -> Object:
        """
        A forced server-side apply under the controller's name, with the primary as owner. It is a
        conflict if the object exists and is not the primary's child, but see the option `adopt`.
        """
        return await wait(self._native.apply(self._text_of(body), options))

    async def prune(self, ) -> None:
        """
        Deletes the children in `owns` watches that earlier reconciles applied, and that this one has
        neither applied nor passed to `keep`. It refuses after an apply that failed or still runs, in a
        timer or a daemon, and if the controller's field manager may be another's too.
        """
        return await wait(self._native.prune())

    async def create(self, body: object, **options: Unpack[_options.ContextCreateOptions]) -> Object:
        """Makes an object, with the primary as owner."""
        return await wait(self._native.create(self._text_of(body), options))

    async def status(self, status: object, **options: Unpack[_options.ContextStatusOptions]) -> Object:
        """
        Writes the primary's status. A model sets every field that it declares, and only `conditions`
        merge, by type. Anything else is a merge patch, but see the option `replace`.
        """
        return await wait(self._native.status(status_body(status), options))

    async def condition(self, type: str, status: bool | None, reason: str | None = None, message: str | None = None) -> Object:
        """
        Sets one of the primary's conditions, and leaves the others as they are. With no status, it
        is `Unknown`. It sets `observedGeneration`, and moves `lastTransitionTime` only if the status
        changes. A reason is one word in camel case.
        """
        return await wait(self._native.condition(type, status, reason, message))

    async def get(self, kind: str, name: str, **options: Unpack[_options.ContextGetOptions]) -> Object | None:
        """The server's object of this kind and name or key, if there is one."""
        return await wait(self._native.get(kind, name, options))

    async def sleep(self, time: Seconds) -> None:
        """
        Waits on the clock that a fake cluster moves. It ends with an error, which is not logged, once
        the handler should stop.
        """
        return await wait(self._native.sleep(time))

    async def event(self, reason: str, message: str, type: Literal["Normal", "Warning"] = "Normal") -> None:
        """
        Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure is
        only logged, unless this replica no longer leads.
        """
        return await wait(self._native.event(reason, message, type))


class BlockingContextCalls:
    _native: _core.Context

    def _text_of(self, body: object) -> str:
        raise NotImplementedError

    def apply(self, body: object, **options: Unpack[_options.ContextApplyOptions]) -> Object:
        """
        A forced server-side apply under the controller's name, with the primary as owner. It is a
        conflict if the object exists and is not the primary's child, but see the option `adopt`.
        """
        return block(self._native.apply(self._text_of(body), options))

    def prune(self, ) -> None:
        """
        Deletes the children in `owns` watches that earlier reconciles applied, and that this one has
        neither applied nor passed to `keep`. It refuses after an apply that failed or still runs, in a
        timer or a daemon, and if the controller's field manager may be another's too.
        """
        return block(self._native.prune())

    def create(self, body: object, **options: Unpack[_options.ContextCreateOptions]) -> Object:
        """Makes an object, with the primary as owner."""
        return block(self._native.create(self._text_of(body), options))

    def status(self, status: object, **options: Unpack[_options.ContextStatusOptions]) -> Object:
        """
        Writes the primary's status. A model sets every field that it declares, and only `conditions`
        merge, by type. Anything else is a merge patch, but see the option `replace`.
        """
        return block(self._native.status(status_body(status), options))

    def condition(self, type: str, status: bool | None, reason: str | None = None, message: str | None = None) -> Object:
        """
        Sets one of the primary's conditions, and leaves the others as they are. With no status, it
        is `Unknown`. It sets `observedGeneration`, and moves `lastTransitionTime` only if the status
        changes. A reason is one word in camel case.
        """
        return block(self._native.condition(type, status, reason, message))

    def get(self, kind: str, name: str, **options: Unpack[_options.ContextGetOptions]) -> Object | None:
        """The server's object of this kind and name or key, if there is one."""
        return block(self._native.get(kind, name, options))

    def sleep(self, time: Seconds) -> None:
        """
        Waits on the clock that a fake cluster moves. It ends with an error, which is not logged, once
        the handler should stop.
        """
        return block(self._native.sleep(time))

    def event(self, reason: str, message: str, type: Literal["Normal", "Warning"] = "Normal") -> None:
        """
        Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure is
        only logged, unless this replica no longer leads.
        """
        return block(self._native.event(reason, message, type))


class AsyncResourceCalls:
    _native: _core.Resource

    async def get(self, name: str, **options: Unpack[_options.GetOptions]) -> Object:
        """The object. It is an error of the kind `not_found` if there is none."""
        return await wait(self._native.get(name, options))

    async def list(self, **options: Unpack[_options.ListOptions]) -> builtins.list[Object]:
        """The objects in the resource's namespace, or in all if it has none."""
        return await wait(self._native.list(options))

    async def create(self, body: object, **options: Unpack[_options.WriteOptions]) -> Object:
        """Makes an object. It is a conflict if that exists."""
        return await wait(self._native.create(body_text(body), options))

    async def patch(self, name: str, patch: object, **options: Unpack[_options.PatchOptions]) -> Object:
        """
        Changes a part of an object. A model's nulls are left out, and a field of it that holds any
        other default is refused, since it may never have been set.
        """
        return await wait(self._native.patch(name, patch_text(patch), options))

    async def apply(self, body: object, **options: Unpack[_options.ApplyOptions]) -> Object:
        """Server-side apply. It needs a field manager, or a connection with a name."""
        return await wait(self._native.apply(body_text(body), options))

    async def delete(self, name: str, **options: Unpack[_options.DeleteOptions]) -> Object | None:
        """Deletes an object, and gives its last state if the server sends one."""
        return await wait(self._native.delete(name, options))


class BlockingResourceCalls:
    _native: _core.Resource

    def get(self, name: str, **options: Unpack[_options.GetOptions]) -> Object:
        """The object. It is an error of the kind `not_found` if there is none."""
        return block(self._native.get(name, options))

    def list(self, **options: Unpack[_options.ListOptions]) -> builtins.list[Object]:
        """The objects in the resource's namespace, or in all if it has none."""
        return block(self._native.list(options))

    def create(self, body: object, **options: Unpack[_options.WriteOptions]) -> Object:
        """Makes an object. It is a conflict if that exists."""
        return block(self._native.create(body_text(body), options))

    def patch(self, name: str, patch: object, **options: Unpack[_options.PatchOptions]) -> Object:
        """
        Changes a part of an object. A model's nulls are left out, and a field of it that holds any
        other default is refused, since it may never have been set.
        """
        return block(self._native.patch(name, patch_text(patch), options))

    def apply(self, body: object, **options: Unpack[_options.ApplyOptions]) -> Object:
        """Server-side apply. It needs a field manager, or a connection with a name."""
        return block(self._native.apply(body_text(body), options))

    def delete(self, name: str, **options: Unpack[_options.DeleteOptions]) -> Object | None:
        """Deletes an object, and gives its last state if the server sends one."""
        return block(self._native.delete(name, options))
