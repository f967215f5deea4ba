"""What the JSON encoder makes of values that are not plain dicts, lists and scalars."""

import dataclasses
import datetime
import decimal
import enum
import os
import uuid
from collections.abc import Set

from ._errors import InvalidError


def plain(value: object, under: str) -> object:
    """One step towards JSON. `under` is the nearest key, for the error."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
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
    if isinstance(value, datetime.date):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, uuid.UUID | decimal.Decimal):
        return str(value)
    place = f" under {under!r}" if under else ""
    raise InvalidError(f"the {type(value).__name__}{place} cannot be written as JSON")
