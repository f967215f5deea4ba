"""What a type annotation cannot say of a field."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

_EXTENSIONS = {"list_type": "list-type", "list_keys": "list-map-keys", "map_type": "map-type"}


# Compared by identity, since `Annotated` hashes its arguments and these may hold lists.
@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Schema:
    """Adds to a field's schema in a CRD, as in `size: Annotated[int, Schema(minimum=1)]`.

    The API server enforces it. Reading an object does not.
    """

    description: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    exclusive_minimum: float | None = None
    exclusive_maximum: float | None = None
    multiple_of: float | None = None
    min_length: int | None = None
    max_length: int | None = None
    pattern: str | None = None
    format: str | None = None
    min_items: int | None = None
    max_items: int | None = None
    min_properties: int | None = None
    max_properties: int | None = None
    list_keys: Sequence[str] | None = None
    """The keys by which a list's items are unique, and are merged in an apply."""
    list_type: Literal["atomic", "set"] | None = None
    map_type: Literal["atomic", "granular"] | None = None
    rules: Sequence[str | Mapping[str, object]] = ()
    """CEL rules, each as its text or as a mapping with "rule", "message" and so on."""

    def _around(self, schema: Mapping[str, Any]) -> dict[str, Any]:
        added: dict[str, Any] = {"allOf": [schema]}
        for name, value in vars(self).items():
            if name in ("rules", "list_keys") and isinstance(value, str | Mapping):
                value = [value]
            if name == "rules":
                rules = [{"rule": it} if isinstance(it, str) else dict(it) for it in value]
                added |= {"x-kubernetes-validations": rules} if rules else {}
            elif value is not None:
                added[_keyword(name)] = value
        return added

    def __get_pydantic_json_schema__(
        self, core_schema: object, handler: Callable[[object], dict[str, Any]]
    ) -> dict[str, Any]:
        return self._around(handler(core_schema))


def _keyword(name: str) -> str:
    first, _, second = name.partition("_")
    return f"x-kubernetes-{_EXTENSIONS[name]}" if name in _EXTENSIONS else first + second.title()
