"""What the JSON encoder makes of values that are not plain dicts, lists and scalars."""

import datetime
import decimal
import enum
import os
import uuid
from collections.abc import Mapping, Set

from ._errors import InvalidError


def plain(value: object, under: str) -> object:
    """One step towards JSON. `under` is the nearest key, for the error."""
    if isinstance(value, Mapping):
        return dict(value)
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
