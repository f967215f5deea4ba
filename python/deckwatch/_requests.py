"""Written by `make bindings` from the declarations in core/src. Do not edit."""

# mypy: disable-error-code="overload-overlap"
# fmt: off
# ruff: noqa

from __future__ import annotations

import builtins
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _core, _options
from ._answers import M, T, Typed, read_as
from ._bodies import body_text, patch_text, status_body
from ._kinds import kind_name
from ._native import Object
from ._options import Seconds
from ._waiting import block, wait

if TYPE_CHECKING:
    from typing_extensions import Unpack


class AsyncContextCalls(Typed[Object]):
    _native: _core.Context

    def _text_of(self, body: object) -> str:
        raise NotImplementedError

    @overload
    async def apply(self, body: Mapping[str, Any] | Object | builtins.list[Any], **options: Unpack[_options.ContextApplyOptions]) -> Object: ...

    @overload
    async def apply(self, body: M, **options: Unpack[_options.ContextApplyOptions]) -> M: ...

    async def apply(self, body: object, **options: Unpack[_options.ContextApplyOptions]) -> Any:
        """
        A forced server-side apply under the controller's name, with the primary as owner. It is a
        conflict if the object exists and is not the primary's child, but see the option `adopt`.
        """
        return self._written(body, await wait(self._native.apply(self._text_of(body), options)))

    async def prune(self, ) -> None:
        """
        Deletes the children in `owns` watches that earlier reconciles applied, and that this one has
        neither applied nor passed to `keep`. It refuses after an apply that failed or still runs, in a
        timer or a daemon, and if the controller's field manager may be another's too.
        """
        return await wait(self._native.prune())

    @overload
    async def create(self, body: Mapping[str, Any] | Object | builtins.list[Any], **options: Unpack[_options.ContextCreateOptions]) -> Object: ...

    @overload
    async def create(self, body: M, **options: Unpack[_options.ContextCreateOptions]) -> M: ...

    async def create(self, body: object, **options: Unpack[_options.ContextCreateOptions]) -> Any:
        """Makes an object, with the primary as owner."""
        return self._written(body, await wait(self._native.create(self._text_of(body), options)))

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

    @overload
    async def get(self, kind: str, name: str, **options: Unpack[_options.ContextGetOptions]) -> Object | None: ...

    @overload
    async def get(self, kind: type[M], name: str, **options: Unpack[_options.ContextGetOptions]) -> M | None: ...

    async def get(self, kind: str | type, name: str, **options: Unpack[_options.ContextGetOptions]) -> Any:
        """The server's object of this kind and name or key, if there is one."""
        return read_as(kind, await wait(self._native.get(kind_name(kind), name, options)))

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


class BlockingContextCalls(Typed[Object]):
    _native: _core.Context

    def _text_of(self, body: object) -> str:
        raise NotImplementedError

    @overload
    def apply(self, body: Mapping[str, Any] | Object | builtins.list[Any], **options: Unpack[_options.ContextApplyOptions]) -> Object: ...

    @overload
    def apply(self, body: M, **options: Unpack[_options.ContextApplyOptions]) -> M: ...

    def apply(self, body: object, **options: Unpack[_options.ContextApplyOptions]) -> Any:
        """
        A forced server-side apply under the controller's name, with the primary as owner. It is a
        conflict if the object exists and is not the primary's child, but see the option `adopt`.
        """
        return self._written(body, block(self._native.apply(self._text_of(body), options)))

    def prune(self, ) -> None:
        """
        Deletes the children in `owns` watches that earlier reconciles applied, and that this one has
        neither applied nor passed to `keep`. It refuses after an apply that failed or still runs, in a
        timer or a daemon, and if the controller's field manager may be another's too.
        """
        return block(self._native.prune())

    @overload
    def create(self, body: Mapping[str, Any] | Object | builtins.list[Any], **options: Unpack[_options.ContextCreateOptions]) -> Object: ...

    @overload
    def create(self, body: M, **options: Unpack[_options.ContextCreateOptions]) -> M: ...

    def create(self, body: object, **options: Unpack[_options.ContextCreateOptions]) -> Any:
        """Makes an object, with the primary as owner."""
        return self._written(body, block(self._native.create(self._text_of(body), options)))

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

    @overload
    def get(self, kind: str, name: str, **options: Unpack[_options.ContextGetOptions]) -> Object | None: ...

    @overload
    def get(self, kind: type[M], name: str, **options: Unpack[_options.ContextGetOptions]) -> M | None: ...

    def get(self, kind: str | type, name: str, **options: Unpack[_options.ContextGetOptions]) -> Any:
        """The server's object of this kind and name or key, if there is one."""
        return read_as(kind, block(self._native.get(kind_name(kind), name, options)))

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


class AsyncResourceCalls(Typed[T]):
    _native: _core.Resource

    async def get(self, name: str, **options: Unpack[_options.GetOptions]) -> T:
        """The object. It is an error of the kind `not_found` if there is none."""
        return self._read(await wait(self._native.get(name, options)))

    async def list(self, **options: Unpack[_options.ListOptions]) -> builtins.list[T]:
        """The objects in the resource's namespace, or in all if it has none."""
        return [self._read(it) for it in await wait(self._native.list(options))]

    @overload
    async def create(self, body: Mapping[str, Any] | Object | builtins.list[Any], **options: Unpack[_options.WriteOptions]) -> T: ...

    @overload
    async def create(self, body: M, **options: Unpack[_options.WriteOptions]) -> M: ...

    async def create(self, body: object, **options: Unpack[_options.WriteOptions]) -> Any:
        """Makes an object. It is a conflict if that exists."""
        return self._written(body, await wait(self._native.create(body_text(body), options)))

    @overload
    async def patch(self, name: str, patch: Mapping[str, Any] | Object | builtins.list[Any], **options: Unpack[_options.PatchOptions]) -> T: ...

    @overload
    async def patch(self, name: str, patch: M, **options: Unpack[_options.PatchOptions]) -> M: ...

    async def patch(self, name: str, patch: object, **options: Unpack[_options.PatchOptions]) -> Any:
        """
        Changes a part of an object. A model's nulls are left out, and a field of it that holds any
        other default is refused, since it may never have been set.
        """
        return self._written(patch, await wait(self._native.patch(name, patch_text(patch), options)))

    @overload
    async def apply(self, body: Mapping[str, Any] | Object | builtins.list[Any], **options: Unpack[_options.ApplyOptions]) -> T: ...

    @overload
    async def apply(self, body: M, **options: Unpack[_options.ApplyOptions]) -> M: ...

    async def apply(self, body: object, **options: Unpack[_options.ApplyOptions]) -> Any:
        """Server-side apply. It needs a field manager, or a connection with a name."""
        return self._written(body, await wait(self._native.apply(body_text(body), options)))

    async def delete(self, name: str, **options: Unpack[_options.DeleteOptions]) -> Object | None:
        """Deletes an object, and gives its last state if the server sends one."""
        return await wait(self._native.delete(name, options))


class BlockingResourceCalls(Typed[T]):
    _native: _core.Resource

    def get(self, name: str, **options: Unpack[_options.GetOptions]) -> T:
        """The object. It is an error of the kind `not_found` if there is none."""
        return self._read(block(self._native.get(name, options)))

    def list(self, **options: Unpack[_options.ListOptions]) -> builtins.list[T]:
        """The objects in the resource's namespace, or in all if it has none."""
        return [self._read(it) for it in block(self._native.list(options))]

    @overload
    def create(self, body: Mapping[str, Any] | Object | builtins.list[Any], **options: Unpack[_options.WriteOptions]) -> T: ...

    @overload
    def create(self, body: M, **options: Unpack[_options.WriteOptions]) -> M: ...

    def create(self, body: object, **options: Unpack[_options.WriteOptions]) -> Any:
        """Makes an object. It is a conflict if that exists."""
        return self._written(body, block(self._native.create(body_text(body), options)))

    @overload
    def patch(self, name: str, patch: Mapping[str, Any] | Object | builtins.list[Any], **options: Unpack[_options.PatchOptions]) -> T: ...

    @overload
    def patch(self, name: str, patch: M, **options: Unpack[_options.PatchOptions]) -> M: ...

    def patch(self, name: str, patch: object, **options: Unpack[_options.PatchOptions]) -> Any:
        """
        Changes a part of an object. A model's nulls are left out, and a field of it that holds any
        other default is refused, since it may never have been set.
        """
        return self._written(patch, block(self._native.patch(name, patch_text(patch), options)))

    @overload
    def apply(self, body: Mapping[str, Any] | Object | builtins.list[Any], **options: Unpack[_options.ApplyOptions]) -> T: ...

    @overload
    def apply(self, body: M, **options: Unpack[_options.ApplyOptions]) -> M: ...

    def apply(self, body: object, **options: Unpack[_options.ApplyOptions]) -> Any:
        """Server-side apply. It needs a field manager, or a connection with a name."""
        return self._written(body, block(self._native.apply(body_text(body), options)))

    def delete(self, name: str, **options: Unpack[_options.DeleteOptions]) -> Object | None:
        """Deletes an object, and gives its last state if the server sends one."""
        return block(self._native.delete(name, options))
