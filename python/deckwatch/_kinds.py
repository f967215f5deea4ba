"""Types that know their kind."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypeVar

from . import _client_models
from ._client_kinds import api_version_and_kind
from ._core import library
from ._errors import InvalidError

T = TypeVar("T")

_ATTRIBUTE = "__deckwatch_kind__"


@dataclasses.dataclass(frozen=True)
class Declaration:
    api_version: str
    kind: str
    options: Mapping[str, object] = dataclasses.field(default_factory=dict)
    """What else the core takes for a version of a CRD."""
    rules: Sequence[str | Mapping[str, object]] = ()
    is_external: bool = True


def kind(
    api_version: str,
    *,
    kind: str | None = None,
    plural: str | None = None,
    scope: Literal["Namespaced", "Cluster"] | None = None,
    short_names: Sequence[str] = (),
    columns: Mapping[str, str] | Sequence[Mapping[str, object]] = (),
    scale: Mapping[str, str] | bool = False,
    storage: bool = False,
    rules: Sequence[str | Mapping[str, object]] = (),
    external: bool = False,
) -> Callable[[type[T]], type[T]]:
    """Decorates a dataclass or a pydantic model, so that it can stand for its kind.

    Args:
        api_version: such as "example.com/v1".
        kind: by default, the name of the class.
        plural: by default, the kind's in English, in lower case.
        scope: "Namespaced" by default.
        short_names: more names that kubectl takes.
        columns: what `kubectl get` shows: names with their JSONPaths, or a CRD's printer columns.
        scale: the paths of a CRD's scale subresource. True is .spec.replicas and .status.replicas.
        storage: marks the version that is stored, among several.
        rules: CEL rules on the whole object, as in `Schema`.
        external: another project installs its CRD, so this program's manifests hold none.
    """
    if not isinstance(api_version, str):
        raise InvalidError('kind needs an API version, as in kind("example.com/v1")')
    if isinstance(columns, Mapping):
        columns = [{"name": name, "jsonPath": path} for name, path in columns.items()]
    if scale is True:
        scale = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}
    options = {
        "plural": plural,
        "scope": scope,
        "shortNames": short_names,
        "columns": columns,
        "scale": scale or None,
        "storage": storage,
    }

    def declare(model: type[T]) -> type[T]:
        name = kind or model.__name__
        library.kind_name(api_version, name, plural)
        setattr(model, _ATTRIBUTE, Declaration(api_version, name, options, rules, external))
        return model

    return declare


def kind_of(model: type) -> Declaration | None:
    declared: Declaration | None = getattr(model, _ATTRIBUTE, None)
    if declared is None and (known := api_version_and_kind(model)):
        return Declaration(*known)
    return declared


def declaration_of(model: object) -> Declaration:
    if not isinstance(model, type):
        raise InvalidError(f"a kind is a name or a class, and not a {type(model).__name__}")
    if (declared := kind_of(model)) is None:
        raise InvalidError(f"{model.__name__} has no kind; decorate it with deckwatch.kind")
    is_either = dataclasses.is_dataclass(model) or hasattr(model, "model_validate_json")
    if not (is_either or _client_models.is_class(model)):
        raise InvalidError(f"{model.__name__} must be a dataclass or a pydantic 2 model")
    return declared


def kind_name(kind: str | type) -> str:
    if isinstance(kind, str):
        return kind
    declared = declaration_of(kind)
    return library.kind_name(declared.api_version, declared.kind, None)
