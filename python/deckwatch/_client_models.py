"""The models of the official client, which are pydantic's in its newer releases and plain before.

Both kinds list their fields in `openapi_types` and `attribute_map`, so neither is a dependency.
"""

import datetime
import functools
import importlib
import re
import sys
import types
from typing import Any, NamedTuple

# A field of bytes holds base64 text, as it does when the client itself reads it.
_SCALARS: dict[str, Any] = {
    "str": str,
    "bytes": str,
    "bytearray": str,
    "int": int,
    "float": float,
    "bool": bool,
    "date": datetime.date,
    "datetime": datetime.datetime,
    "object": Any,
}


class Field(NamedTuple):
    name: str
    key: str
    hint: Any
    is_required: bool


def is_class(model: object) -> bool:
    is_listed = hasattr(model, "openapi_types") and hasattr(model, "attribute_map")
    return is_listed and isinstance(model, type)


def generated(model: type) -> type:
    """The client's own class, of which `model` may be a subclass."""
    return next(it for it in model.__mro__ if "openapi_types" in vars(it))


@functools.cache
def fields_of(model: Any) -> list[Field]:
    package = generated(model).__module__.rpartition(".")[0]
    declared = getattr(model, "model_fields", {})
    names = {it.serialization_alias or name: name for name, it in declared.items()}
    fields = []
    for attribute, text in model.openapi_types.items():
        key = model.attribute_map[attribute]
        hint = _hint(text, package)
        if not declared:
            fields.append(Field(attribute, key, hint, _refuses_none(model, attribute)))
            continue
        name = names.get(key) or next(it for it in declared if it == f"var_{attribute}")
        # Only the annotation tells an int-or-string from any JSON.
        hint = declared[name].annotation if hint is Any else hint
        fields.append(Field(name, key, hint, declared[name].is_required()))
    return fields


def construct(model: Any, held: dict[str, Any]) -> Any:
    """A required field may be None: the server sends such objects, and a watch needs them."""
    if not hasattr(model, "model_construct"):
        return model(**held, local_vars_configuration=_lenient(generated(model).__module__))
    blank = dict.fromkeys(it.name for it in fields_of(model) if it.is_required)
    return model.model_construct(set(held), **blank | held)


def dump(value: object, form: str) -> dict[str, object]:
    """See `_plain.Form`."""
    model: type = type(value)
    held = {it.key: getattr(value, it.name) for it in fields_of(model)}
    return {key: it for key, it in held.items() if it is not None or form == "status"}


def _hint(text: str, package: str) -> Any:
    if found := re.fullmatch(r"[Ll]ist\[(.+)\]", text):
        return types.GenericAlias(list, _hint(found[1], package))
    if found := re.fullmatch(r"[Dd]ict[(\[]str, (.+)[)\]]", text):
        return types.GenericAlias(dict, (str, _hint(found[1], package)))
    return _SCALARS.get(text) or getattr(importlib.import_module(package), text)


def _refuses_none(model: Any, attribute: str) -> bool:
    blank = object.__new__(model)
    blank.local_vars_configuration = types.SimpleNamespace(client_side_validation=True)
    try:
        setattr(blank, attribute, None)
    except ValueError:
        return True
    return False


@functools.cache
def _lenient(module: str) -> Any:
    """Left alone, each instance would make a Configuration, which costs more than all the rest."""
    configuration = sys.modules[module].Configuration()
    configuration.client_side_validation = False
    return configuration
