"""Written by `make bindings` from the declarations in core/src. Do not edit."""

# fmt: off
# ruff: noqa: E501, F401

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from . import _native, _options
from ._bodies import body_text, patch_text
from ._native import Object
from ._plain import is_model
from ._waiting import block, wait

if TYPE_CHECKING:
    from typing_extensions import Unpack


class AsyncCalls:
    _native: _native.Context

    async def apply(self, body: object, **options: Unpack[_options.ContextApplyOptions]) -> Object:
        """
        A forced server-side apply under the controller's name, with the primary as owner. It is a
        conflict if the object exists and is not the primary's child, but see the option `adopt`.
        """
        operation: _native.Operation[Object] = self._native.call("apply", [body_text(body)], options)
        return await wait(operation)

    async def create(self, body: object, **options: Unpack[_options.ContextCreateOptions]) -> Object:
        """Makes an object, with the primary as owner."""
        operation: _native.Operation[Object] = self._native.call("create", [body_text(body)], options)
        return await wait(operation)

    async def status(self, status: object, **options: Unpack[_options.ContextStatusOptions]) -> Object:
        """
        Writes the primary's status. A model sets every field that it declares, and only `conditions`
        merge, by type. Anything else is a merge patch, but see the option `replace`.
        """
        operation: _native.Operation[Object] = self._native.call("status", [_native.dumps(status, "status"), "model" if is_model(status) else "mapping"], options)
        return await wait(operation)

    async def event(self, reason: str, message: str, type: Literal["Normal", "Warning"] = "Normal") -> None:
        """
        Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure is
        only logged, unless this replica no longer leads.
        """
        operation: _native.Operation[None] = self._native.call("event", [reason, message, type], {})
        return await wait(operation)


class BlockingCalls:
    _native: _native.Context

    def apply(self, body: object, **options: Unpack[_options.ContextApplyOptions]) -> Object:
        """
        A forced server-side apply under the controller's name, with the primary as owner. It is a
        conflict if the object exists and is not the primary's child, but see the option `adopt`.
        """
        operation: _native.Operation[Object] = self._native.call("apply", [body_text(body)], options)
        return block(operation)

    def create(self, body: object, **options: Unpack[_options.ContextCreateOptions]) -> Object:
        """Makes an object, with the primary as owner."""
        operation: _native.Operation[Object] = self._native.call("create", [body_text(body)], options)
        return block(operation)

    def status(self, status: object, **options: Unpack[_options.ContextStatusOptions]) -> Object:
        """
        Writes the primary's status. A model sets every field that it declares, and only `conditions`
        merge, by type. Anything else is a merge patch, but see the option `replace`.
        """
        operation: _native.Operation[Object] = self._native.call("status", [_native.dumps(status, "status"), "model" if is_model(status) else "mapping"], options)
        return block(operation)

    def event(self, reason: str, message: str, type: Literal["Normal", "Warning"] = "Normal") -> None:
        """
        Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure is
        only logged, unless this replica no longer leads.
        """
        operation: _native.Operation[None] = self._native.call("event", [reason, message, type], {})
        return block(operation)
