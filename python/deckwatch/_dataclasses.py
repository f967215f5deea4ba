"""Builds dataclasses from JSON values, checking their types."""

import dataclasses
import datetime
import enum
import functools
import re
import types
import typing
from collections.abc import Mapping, Sequence
from typing import Any


class MisfitError(Exception):
    """Says where a value does not fit, and never what it is."""


@functools.cache
def fields_of(model: type) -> list[tuple[dataclasses.Field[Any], Any]]:
    hints = typing.get_type_hints(model)
    return [(field, hints[field.name]) for field in dataclasses.fields(model) if field.init]


@functools.lru_cache(maxsize=4096)
def _folded(name: str) -> str:
    """The same for `pod_ip` and `podIP`."""
    return re.sub("[_-]", "", name).lower()


def build(hint: Any, value: Any, path: str = "") -> Any:
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if hint is Any or hint is object or isinstance(hint, typing.TypeVar):
        return value
    if isinstance(hint, typing.NewType):
        return build(hint.__supertype__, value, path)
    if origin in (typing.Union, types.UnionType):
        return _build_any_of(arguments, value, path)
    if origin is typing.Literal:
        _require(value in arguments, path, "one of the allowed values")
        return value
    if isinstance(origin, type) and dataclasses.is_dataclass(origin):
        return _build_dataclass(origin, value, path)
    if origin in (dict, Mapping) or typing.is_typeddict(origin):
        _require(isinstance(value, Mapping), path, "an object")
        item = arguments[1] if len(arguments) == 2 else Any
        return {key: build(item, each, f"{path}[*]") for key, each in value.items()}
    if origin in (list, Sequence, tuple, set, frozenset):
        _require(isinstance(value, list), path, "a list")
        fixed = origin is tuple and arguments and arguments[-1] is not ...
        hints = arguments if fixed else (arguments[:1] or (Any,)) * len(value)
        _require(len(hints) == len(value), path, f"a list of {len(hints)}")
        items = [build(*pair, f"{path}[*]") for pair in zip(hints, value, strict=True)]
        return items if origin is Sequence else origin(items)
    return _build_scalar(origin, value, path)


def _build_dataclass(model: type, value: Any, path: str) -> Any:
    _require(isinstance(value, Mapping), path, "an object")
    keys = {_folded(key): key for key in value}
    arguments = {}
    for field, hint in fields_of(model):
        key = field.name if field.name in value else keys.get(_folded(field.name))
        found = None if key is None else value[key]
        optional = type(None) in typing.get_args(hint)
        has_default = (field.default, field.default_factory) != (dataclasses.MISSING,) * 2
        if found is None and has_default and (key is None or not optional):
            continue
        place = f"{path}.{key or field.name}".lstrip(".")
        _require(key is not None or optional, place, "present")
        arguments[field.name] = build(hint, found, place)
    return model(**arguments)


def _build_any_of(hints: tuple[Any, ...], value: Any, path: str) -> Any:
    if value is None and type(None) in hints:
        return None
    *others, last = (hint for hint in hints if hint is not type(None))
    for hint in others:
        try:
            return build(hint, value, path)
        except MisfitError:
            continue
    return build(last, value, path)


def _build_scalar(kind: type, value: Any, path: str) -> Any:
    try:
        if issubclass(kind, enum.Enum):
            return kind(value)
        if kind is datetime.datetime and isinstance(value, str):
            return _timestamp(value)
    except ValueError:
        pass
    if kind is float and type(value) is int:
        return float(value)
    _require(type(value) is kind, path, f"of type {kind.__name__}")
    return value


def _timestamp(text: str) -> datetime.datetime:
    # Python 3.10 reads neither "Z" nor a fraction of any length but three and six digits.
    text = re.sub(r"\.(\d+)", lambda digits: "." + digits[1][:6].ljust(6, "0"), text)
    return datetime.datetime.fromisoformat(text.replace("Z", "+00:00"))


def _require(holds: bool, path: str, expected: str) -> None:
    if not holds:
        raise MisfitError(f"{path or 'the object'} must be {expected}")
