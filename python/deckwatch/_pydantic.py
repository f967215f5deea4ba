"""Reads and writes pydantic models, with bytes and durations in Kubernetes' forms."""

import datetime
import functools
import json
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any

from . import _client_models, _dataclasses
from ._native import Object, dumps

_OURS = (bytes, datetime.timedelta, datetime.datetime)


def is_model(value: object) -> bool:
    return hasattr(value, "model_dump") and not _client_models.is_class(type(value))


def build(model: Any, obj: Object | Mapping[str, Any]) -> Any:
    text = obj.json if isinstance(obj, Object) else dumps(obj, "body")
    if not _uses(model, (bytes, datetime.timedelta)):
        return model.model_validate_json(text)
    plain = obj.to_dict() if isinstance(obj, Object) else json.loads(text)
    return model.model_validate(_converted(model, plain, _read), strict=False)


def build_field(model: Any, value: Any, path: str) -> Any:
    """For a pydantic model inside a dataclass."""
    try:
        return build(model, value)
    except ValueError as error:
        if not hasattr(error, "errors"):
            raise
        raise _dataclasses.MisfitError(problems_of(error, path)) from None


def problems_of(error: Any, *above: str) -> str:
    """The places and types of a ValidationError's first problems, without their values."""
    problems = error.errors()[:3]
    return "; ".join(f"{'.'.join(map(str, (*above, *it['loc'])))}: {it['type']}" for it in problems)


def dump(value: Any, form: str, known: object = None) -> object:
    """`known` has fields that are written even if they are unset."""
    dumped = functools.partial(_dumped, value, form)
    if form not in ("patch", "explicit"):
        return dumped()
    # A default that was edited in place still counts as unset.
    return _shown(dumped(), [dumped(exclude_unset=True), dumped(exclude_defaults=True), known])


def _dumped(value: Any, form: str, **options: bool) -> object:
    options |= {"by_alias": True, "exclude_none": form != "status"}
    model: type = type(value)
    if form == "row" or not _uses(model, _OURS):
        return value.model_dump(mode="json", **options)
    from pydantic_core import to_jsonable_python

    def write(hint: type, leaf: object) -> object:
        return json.loads(dumps(leaf, "body")) if isinstance(leaf, hint) else leaf

    return to_jsonable_python(_converted(model, value.model_dump(**options), write))


def _shown(full: Any, witnesses: list[Any]) -> Any:
    """The parts of `full` that any of `witnesses` has."""
    if isinstance(full, dict):
        holders = [it for it in witnesses if isinstance(it, dict)]
        inner = {key: [it[key] for it in holders if key in it] for key in full}
        return {key: _shown(full[key], found) for key, found in inner.items() if found}
    if isinstance(full, list):
        lists = [it for it in witnesses if isinstance(it, list) and len(it) == len(full)]
        return [_shown(item, [it[at] for it in lists]) for at, item in enumerate(full)]
    return full


def _read(hint: type, leaf: object) -> object:
    try:
        return _dataclasses.build(hint, leaf)
    except _dataclasses.MisfitError:
        return leaf


@functools.cache
def _uses(model: type, kinds: tuple[type, ...]) -> bool:
    hints, seen = [model], set()
    while hints:
        if (hint := hints.pop()) in kinds or _client_models.is_class(hint):
            return True
        if isinstance(hint, type) and hint not in seen:
            seen.add(hint)
            hints += _hints(hint).values()
        if typing.get_origin(hint) is not typing.Annotated:
            hints += typing.get_args(hint)
    return False


def _hints(model: type) -> dict[str, Any]:
    """By key. A field with an encoder of its own, such as `Base64Bytes`, is left to pydantic."""
    return {
        field.alias or name: field.annotation
        for name, field in getattr(model, "model_fields", {}).items()
        if not any(hasattr(it, "encoder") for it in field.metadata)
    }


def _converted(hint: Any, value: Any, convert: Callable[[type, Any], object]) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint in _OURS or _client_models.is_class(hint):
        return convert(hint, value)
    if origin in (typing.Union, types.UnionType):
        return functools.reduce(lambda it, each: _converted(each, it, convert), arguments, value)
    if origin is typing.Annotated:
        return value
    if isinstance(value, Mapping):
        hints = _hints(hint) if origin is None and isinstance(hint, type) else {}
        other = arguments[-1] if arguments else None
        return {key: _converted(hints.get(key, other), it, convert) for key, it in value.items()}
    if isinstance(value, list | tuple) and arguments:
        return [_converted(arguments[0], it, convert) for it in value]
    return value
