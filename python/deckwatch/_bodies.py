"""Turns what a program writes into the JSON text that the core takes."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable, Mapping
from typing import Any

from . import _core, _pydantic
from ._core import library
from ._errors import InvalidError
from ._kinds import kind_of
from ._model import Model
from ._model import decode as decode_as
from ._native import Object, dumps
from ._plain import is_model

_REMEMBERED_PER_KIND = 16


def body_text(body: object) -> str:
    """A list or a tuple is one of several bodies, as the fake loads them."""
    if type(body) in (list, tuple):
        return f"[{','.join(map(body_text, body))}]"  # type: ignore[call-overload]
    return with_kind(body, dumps(body, "body"))


def with_kind(body: object, text: str) -> str:
    """`text` with the apiVersion and kind of the body's type, where it has none of its own."""
    if (known := kind_of(type(body))) is None:
        return text
    return dumps({"apiVersion": known.api_version, "kind": known.kind} | json.loads(text), "row")


def patch_text(patch: object) -> str:
    full = dumps(patch, "patch")
    library.check_typed_patch(full, dumps(patch, "explicit"))
    return full


def status_body(status: object) -> _core.StatusBody:
    return dumps(status, "status"), is_model(status)


def known_and_changed(stored: Object, model: object) -> tuple[str, str]:
    """What the class of `model` makes of `stored`, and `model` in the same form."""
    known = dumps(decode_as(type(model), stored), "patch")
    if _pydantic.is_model(model):
        model = _pydantic.dump(model, "patch", json.loads(known))
    return known, dumps(model, "patch")


class Decoders:
    """The `decode` functions of a cluster's watches. What they give may lack fields."""

    def __init__(self) -> None:
        self._by_kind: dict[str, dict[int, tuple[object, Callable[[Object], Any]]]] = {}

    def add(self, kind: str, decode: object, model: Model[Any] | None) -> None:
        if model is not None:
            known = self._by_kind.get(kind, {}) | {id(decode): (decode, model.decode)}
            self._by_kind[kind] = dict(list(known.items())[-_REMEMBERED_PER_KIND:])

    def of(self, resource: _core.Resource) -> list[Callable[[Object], Any]]:
        kinds = [it for kind, it in list(self._by_kind.items()) if resource.is_kind(kind)]
        return [function for known in kinds for _, function in known.values()]


class WriteBack:
    """The steps of `modify`, and of a `replace` whose body may lack fields."""

    def __init__(self, native: _core.Modification, decoders: list[Callable[[Object], Any]]) -> None:
        self.read = native.read
        self._native = native
        self._decoders = decoders

    def write(
        self, stored: Object, edited: object, returned: object = None
    ) -> _core.Operation[Object | None]:
        """The operation gives None if the object must be read again."""
        for model in filter(is_model, (returned, edited)):
            return self._native.write_model(*known_and_changed(stored, model))
        other = body_text(returned) if isinstance(returned, Mapping) else None
        knowns = [_known(decode, stored) for decode in self._decoders]
        return self._native.write_body(body_text(edited), other, list(filter(None, knowns)))


def _known(decode: Callable[[Object], Any], stored: Object) -> str | None:
    """None if what it gives is nothing that could be written back."""
    try:
        decoded = decode(copy.copy(stored))
    except Exception:
        return "{}"
    try:
        text = dumps(decoded, "patch")
    except InvalidError:
        return None
    return text if text.startswith("{") else None
