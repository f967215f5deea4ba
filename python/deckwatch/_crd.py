"""CustomResourceDefinitions from types."""

import json
from typing import Any

from ._core import library
from ._errors import InvalidError
from ._json_schema import schema_of
from ._kinds import declaration_of
from ._native import dumps
from ._schema import Schema


def crd(*versions: type) -> dict[str, Any]:
    """The CustomResourceDefinition of a type that `kind` decorates, or of one for each version.

    What a CRD cannot express is an `InvalidError` that names the field.
    """
    definition: dict[str, Any] = json.loads(
        library.crd(f"[{','.join(map(version_text, versions))}]")
    )
    return definition


def version_text(model: type) -> str:
    """One version of a kind, as the core takes it."""
    declared = declaration_of(model)
    try:
        schema = schema_of(model)
    except InvalidError as error:
        raise InvalidError(f"cannot make the CRD of {declared.kind}: {error}") from None
    definitions = {"$defs": schema.pop("$defs")}
    schema = Schema(rules=declared.rules)._around(schema) | definitions
    names = {"apiVersion": declared.api_version, "kind": declared.kind}
    return dumps({**names, **declared.options, "schema": schema}, "row")
