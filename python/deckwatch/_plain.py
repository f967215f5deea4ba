"""What the JSON encoder makes of values that are not plain dicts, lists and scalars."""

import base64
import dataclasses
import datetime
import decimal
import enum
import os
import uuid
from collections.abc import Set
from typing import Literal, TypeAlias

from . import _client_models, _dataclasses, _pydantic
from ._core import library
from ._errors import InvalidError

Form: TypeAlias = Literal["row", "body", "status", "patch", "explicit"]
"""How a model is written.

row: for a source other than Kubernetes, under its fields' own names.
body: without its nulls.
status: with them.
patch: without what it knows to be unset.
explicit: also without what may be.
"""


def is_model(value: object) -> bool:
    is_either = _pydantic.is_model(value) or dataclasses.is_dataclass(value)
    return (is_either or _client_models.is_class(type(value))) and not isinstance(value, type)


def plain(value: object, form: Form, under: str) -> object:
    """One step towards JSON. `under` is the nearest key, for the error."""
    if _client_models.is_class(type(value)):
        return _client_models.dump(value, form)
    if is_model(value):
        return (_pydantic if _pydantic.is_model(value) else _dataclasses).dump(value, form)
    if hasattr(value, "_asdict"):
        return value._asdict()
    if hasattr(value, "keys") and hasattr(value, "__getitem__"):
        return {key: value[key] for key in value.keys()}  # noqa: SIM118
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, Set):
        return sorted(value, key=str)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, datetime.datetime) and form != "row":
        value = value.astimezone(datetime.timezone.utc)
    if isinstance(value, datetime.date):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, datetime.timedelta):
        return library.format_duration(value // datetime.timedelta(microseconds=1) * 1000)
    if isinstance(value, bytes | bytearray | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, uuid.UUID | decimal.Decimal):
        return str(value)
    place = f" under {under!r}" if under else ""
    raise InvalidError(f"the {type(value).__name__}{place} cannot be written as JSON")
