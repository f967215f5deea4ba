"""The JSON Schema of a model, in the forms in which deckwatch reads and writes it."""

import dataclasses
import datetime
import enum
import inspect
import json
import types
import typing
import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from . import _client_models, _dataclasses
from ._errors import InvalidError
from ._native import dumps
from ._plain import is_model
from ._schema import Schema

Node: TypeAlias = dict[str, Any]

# https://pkg.go.dev/time#ParseDuration
_DURATION = r"^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$"
_SCALARS: dict[object, Node] = {
    type(None): {"type": "null"},
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": "number"},
    str: {"type": "string"},
    bytes: {"type": "string", "format": "byte"},
    datetime.datetime: {"type": "string", "format": "date-time"},
    datetime.date: {"type": "string", "format": "date"},
    datetime.timedelta: {"type": "string", "pattern": _DURATION},
    uuid.UUID: {"type": "string", "format": "uuid"},
}
# The attributes of annotated-types' and pydantic's constraints.
_CONSTRAINTS = {
    "ge": ["minimum"],
    "gt": ["exclusiveMinimum"],
    "le": ["maximum"],
    "lt": ["exclusiveMaximum"],
    "multiple_of": ["multipleOf"],
    "min_length": ["minLength", "minItems", "minProperties"],
    "max_length": ["maxLength", "maxItems", "maxProperties"],
    "pattern": ["pattern"],
    "description": ["description"],
}


def schema_of(model: type) -> Node:
    describer = _Describer()
    return describer.of(model, "") | {"$defs": describer.definitions}


class _Describer:
    def __init__(self) -> None:
        self.definitions: dict[str, Node] = {}
        self._above: list[type] = []

    def of(self, hint: Any, path: str) -> Node:
        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if hint is Any or hint is object or isinstance(hint, typing.TypeVar):
            return {}
        if isinstance(hint, typing.NewType):
            return self.of(hint.__supertype__, path)
        if origin is typing.Annotated:
            return _annotated(self.of(arguments[0], path), arguments[1:])
        if origin in (typing.Union, types.UnionType):
            return {"anyOf": [self.of(it, path) for it in arguments]}
        if origin is typing.Literal:
            return {"enum": _as_json(list(arguments))}
        if origin in (dict, Mapping):
            values = self.of(arguments[1], f"{path}.*") if arguments else {}
            return {"type": "object", "additionalProperties": values}
        if origin in (list, Sequence, tuple, set, frozenset):
            return self._array(origin, arguments, f"{path}[]")
        if not isinstance(origin, type):
            raise InvalidError(f"{path.lstrip('.')} has the type {hint}, which a CRD cannot hold")
        if origin in self._above:
            return {"$recursiveRef": "#"}
        self._above.append(origin)
        try:
            return self._class(origin, path)
        finally:
            self._above.pop()

    def _array(self, origin: object, arguments: tuple[Any, ...], path: str) -> Node:
        if origin is tuple and arguments and arguments[-1] is not ...:
            items = [self.of(it, path) for it in arguments]
            sizes = {"minItems": len(items), "maxItems": len(items)}
            return {"type": "array", "prefixItems": items} | sizes
        item = self.of(arguments[0], path) if arguments else {}
        return {"type": "array", "items": item, "uniqueItems": origin in (set, frozenset)}

    def _class(self, model: type, path: str) -> Node:
        if model in _SCALARS:
            return dict(_SCALARS[model])
        if issubclass(model, enum.Enum):
            return {"enum": _as_json(list(model))}
        if issubclass(model, _dataclasses.WRITTEN_AS_TEXT):
            return {"type": "string"}
        if _client_models.is_class(model):
            return self._client_model(model, path)
        if hasattr(model, "model_json_schema"):
            return self._pydantic_model(model, path)
        if dataclasses.is_dataclass(model):
            return self._dataclass(model, path)
        if typing.is_typeddict(model):
            return {"type": "object"}
        raise InvalidError(f"{path.lstrip('.')} is a {model.__name__}, which a CRD cannot hold")

    def _client_model(self, model: type, path: str) -> Node:
        """No descriptions: `kubectl apply` copies a CRD into an annotation of limited size."""
        fields = _client_models.fields_of(model)
        properties = {it.key: self.of(it.hint, f"{path}.{it.key}") for it in fields}
        required = [it.key for it in fields if it.is_required]
        return {"type": "object", "properties": properties, "required": required}

    def _dataclass(self, model: type, path: str) -> Node:
        try:
            hints = typing.get_type_hints(model, include_extras=True)
        except NameError as error:
            raise InvalidError(f"cannot read the fields of {model.__name__}: {error}") from error
        bare = {field.name: hint for field, hint in _dataclasses.fields_of(model)}
        node: Node = {"type": "object", "properties": {}, "required": []}
        for field in dataclasses.fields(model):
            key = _dataclasses.key_of(field)
            node["properties"][key] = self.of(hints[field.name], f"{path}.{key}") | _default(field)
            has_default = (field.default, field.default_factory) != (dataclasses.MISSING,) * 2
            is_optional = type(None) in typing.get_args(bare.get(field.name))
            if field.init and not (has_default or is_optional):
                node["required"].append(key)
        # Without a docstring, a dataclass gets its signature as one.
        if model.__doc__ and not model.__doc__.startswith(f"{model.__name__}("):
            node["description"] = inspect.cleandoc(model.__doc__)
        return node

    def _pydantic_model(self, model: Any, path: str) -> Node:
        from pydantic.json_schema import GenerateJsonSchema

        describe = self.of

        class Generator(GenerateJsonSchema):
            def model_schema(self, schema: Any) -> Node:
                if _client_models.is_class(schema["cls"]):
                    return describe(schema["cls"], path)
                return _as_written(super().model_schema(schema), schema["cls"])

            def is_instance_schema(self, schema: Any) -> Node:
                if _client_models.is_class(schema["cls"]):
                    return describe(schema["cls"], path)
                return super().is_instance_schema(schema)

            def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Node:
                # The core knows which field this is.
                return {"type": getattr(schema.get("cls"), "__name__", schema["type"])}

            def bytes_schema(self, schema: Any) -> Node:
                return describe(bytes, path)

            def timedelta_schema(self, schema: Any) -> Node:
                return describe(datetime.timedelta, path)

            def decimal_schema(self, schema: Any) -> Node:
                return describe(str, path)

            def encode_default(self, dft: Any) -> Any:
                try:
                    return _as_json(dft)
                except InvalidError:
                    return super().encode_default(dft)

        name = str(len(self.definitions))
        self.definitions[name] = {}
        self.definitions[name] = model.model_json_schema(
            ref_template=f"#/$defs/{name}/$defs/{{model}}", schema_generator=Generator
        )
        return {"$ref": f"#/$defs/{name}"}


def _as_written(node: Node, model: Any) -> Node:
    """pydantic describes what a model reads, and the server must also keep what it writes."""
    fields = node.get("properties", {})
    for name, it in model.model_fields.items():
        read = it.validation_alias if isinstance(it.validation_alias, str) else name
        if read in fields and (key := it.serialization_alias or name) != read:
            cause = f"{model.__name__}.{name} is read as {read} but written as {key}"
            raise InvalidError(f"{cause}; give it one `alias`")
    for name, it in model.model_computed_fields.items():
        fields.setdefault(it.alias or name, {})
    return node


def _annotated(node: Node, notes: Iterable[object]) -> Node:
    for note in notes:
        if isinstance(note, Schema):
            node = note._around(node)
            continue
        node = _annotated(node, getattr(note, "metadata", ()))
        for attribute, keywords in _CONSTRAINTS.items():
            if isinstance(value := getattr(note, attribute, None), int | float | str):
                at = {"array": 1, "object": 2}.get(_type_of(node), 0) if len(keywords) > 1 else 0
                node = node | {keywords[at]: value}
    return node


def _type_of(node: Node) -> str:
    inner = map(_type_of, node.get("allOf", []) + node.get("anyOf", []))
    return node.get("type") or next((it for it in inner if it != "null"), "")


def _default(field: dataclasses.Field[Any]) -> Node:
    if field.default is not dataclasses.MISSING:
        return {"default": _as_json(field.default)}
    if field.default_factory is dataclasses.MISSING:
        return {}
    # A new id or today's date must not become the default of every object.
    made = field.default_factory()
    is_container = is_model(made) or isinstance(made, list | dict | set | frozenset | tuple)
    return {"default": _as_json(made)} if is_container and made == field.default_factory() else {}


def _as_json(value: object) -> Any:
    return json.loads(dumps(value, "body"))
