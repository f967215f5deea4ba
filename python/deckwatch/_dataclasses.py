"""Builds dataclasses from JSON values, checking their types, and writes them back."""

import base64
import contextlib
import dataclasses
import datetime
import decimal
import enum
import functools
import pathlib
import re
import types
import typing
import uuid
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

from . import _client_models
from ._core import library

# The keys that fields were read from, where those are not their names in camel case. A copy of an
# instance goes by its class, for which camel case wins once it has been seen.
_keys_of_instance: dict[int, dict[str, str]] = {}
_keys_of_class: weakref.WeakKeyDictionary[type, dict[str, str]] = weakref.WeakKeyDictionary()

WRITTEN_AS_TEXT = (uuid.UUID, decimal.Decimal, pathlib.PurePath)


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


@functools.lru_cache(maxsize=4096)
def _camel(name: str) -> str:
    return re.sub("_+(.)", lambda found: found[1].upper(), name.strip("_"))


def key_of(field: dataclasses.Field[Any]) -> str:
    """The key that a field is written under, unless it was read from another."""
    return field.metadata.get("key") or _camel(field.name)


def dump(value: Any, form: str) -> dict[str, object]:
    """See `_plain.Form`."""
    fields = [(field, getattr(value, field.name)) for field in dataclasses.fields(value)]
    if form == "row":
        return {field.name: held for field, held in fields}
    read = _keys_of_class.get(type(value), {}) | _keys_of_instance.get(id(value), {})
    return {
        field.metadata.get("key") or read.get(field.name) or _camel(field.name): held
        for field, held in fields
        if (held is not None or form == "status")
        and not (form == "explicit" and _is_default(field, held))
    }


def _is_default(field: dataclasses.Field[Any], held: object) -> bool:
    factory = field.default_factory
    return bool(held == (field.default if factory is dataclasses.MISSING else factory()))


def _remember(instance: object, keys: dict[str, str]) -> None:
    of_class = _keys_of_class.setdefault(type(instance), {})
    unusual = {name: key for name, key in keys.items() if key != _camel(name)}
    of_class |= {k: v for k, v in keys.items() if k not in unusual or k not in of_class}
    # An instance with slots cannot be followed.
    with contextlib.suppress(TypeError):
        if unusual:
            weakref.finalize(instance, _keys_of_instance.pop, id(instance)).atexit = False
            _keys_of_instance[id(instance)] = unusual


def build(hint: Any, value: Any, path: str = "") -> Any:
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if hint is Any or hint is object or isinstance(hint, typing.TypeVar):
        return value
    if isinstance(hint, typing.NewType):
        return build(hint.__supertype__, value, path)
    if origin is typing.Annotated:
        return build(arguments[0], value, path)
    if origin in (typing.Union, types.UnionType):
        return _build_any_of(arguments, value, path)
    if origin is typing.Literal:
        _require(value in arguments, path, "one of the allowed values")
        return value
    if isinstance(origin, type) and dataclasses.is_dataclass(origin):
        return _build_dataclass(origin, value, path)
    if _client_models.is_class(origin):
        return _build_client_model(origin, value, path)
    if hasattr(origin, "model_validate_json"):
        from . import _pydantic

        return _pydantic.build_field(origin, value, path)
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
    arguments, read = {}, {}
    for field, hint in fields_of(model):
        key = field.name if field.name in value else keys.get(_folded(field.name))
        if named := field.metadata.get("key"):
            key = named if named in value else None
        if key is not None:
            read[field.name] = key
        found = None if key is None else value[key]
        optional = type(None) in typing.get_args(hint)
        has_default = (field.default, field.default_factory) != (dataclasses.MISSING,) * 2
        if found is None and has_default and (key is None or not optional):
            continue
        place = f"{path}.{key or named or field.name}".lstrip(".")
        _require(key is not None or optional, place, "present")
        arguments[field.name] = build(hint, found, place)
    _remember(instance := model(**arguments), read)
    return instance


def _build_client_model(model: type, value: Any, path: str) -> Any:
    _require(isinstance(value, Mapping), path, "an object")
    held = {
        it.name: build(it.hint, found, f"{path}.{it.key}".lstrip("."))
        for it in _client_models.fields_of(model)
        if (found := value.get(it.key)) is not None
    }
    return _client_models.construct(model, held)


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
        if kind is datetime.timedelta and isinstance(value, str):
            return datetime.timedelta(microseconds=library.parse_duration(value) // 1000)
        if kind is bytes and isinstance(value, str):
            return base64.b64decode(value, validate=True)
        if kind is datetime.date and isinstance(value, str):
            return datetime.date.fromisoformat(value)
        if issubclass(kind, WRITTEN_AS_TEXT) and isinstance(value, str):
            return kind(value)
    except (ValueError, decimal.InvalidOperation):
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
