"""Whole bodies, with their kind, as server-side apply needs them."""

from typing import Any

from tests.fake.rest import Json
from tests.support.manifests import crd

DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

_TEXT, _INTEGER = {"type": "string"}, {"type": "integer"}
_TEXTS = {"type": "array", "items": _TEXT}
_TEXT_MAP = {"type": "object", "additionalProperties": _TEXT}
_FORMATS = "date date-time duration byte uuid uuid4 ipv4 ipv6 cidr mac hexcolor ssn made-up"
_SPEC = {
    "size": _INTEGER | {"minimum": 0},
    "mode": _TEXT | {"enum": ["slow", "fast"], "default": "slow"},
    "args": _TEXTS,
    "tags": _TEXTS | {"x-kubernetes-list-type": "set"},
    "settings": _TEXT_MAP,
    "route": _TEXT_MAP | {"x-kubernetes-map-type": "atomic"},
    "parts": {
        "type": "array",
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["name"],
        "items": {
            "type": "object",
            "required": ["name"],
            "properties": {"name": _TEXT, "count": _INTEGER, "note": _TEXT},
        },
    },
    "code": _TEXT | {"pattern": r"[a-z]\d$|^\<\w+\>$"},
    "formats": {
        "type": "object",
        "properties": {name: _TEXT | {"format": name} for name in _FORMATS.split()},
    },
    "spares": _TEXTS | {"x-kubernetes-list-type": "set", "nullable": True},
    "step": _INTEGER | {"multipleOf": 5, "not": {"enum": [15]}},
    "source": {
        "type": "object",
        "properties": {"url": _TEXT, "file": _TEXT},
        "oneOf": [{"required": ["url"]}, {"required": ["file"]}],
    },
}


def gadget_definition() -> Json:
    """A kind with a status subresource, and a field of each shape that apply tells apart."""
    properties = {
        "spec": {"type": "object", "properties": _SPEC},
        "status": {"type": "object", "properties": {"phase": _TEXT, "seen": _INTEGER}},
    }
    definition = crd("example.com", "Gadget", short_names=["gd"])
    definition["spec"]["versions"][0] |= {
        "schema": {"openAPIV3Schema": {"type": "object", "properties": properties}},
        "subresources": {"status": {}},
        "selectableFields": [{"jsonPath": ".spec.mode"}],
    }
    return definition


def gadget(name: str, **spec: Any) -> Json:
    head = {"apiVersion": "example.com/v1", "kind": "Gadget"}
    return head | {"metadata": {"name": name}, "spec": spec}


def configmap(name: str, data: Json | None = None, **metadata: Any) -> Json:
    body = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, **metadata}}
    return body | ({"data": data} if data else {})


def owned_by(*owners: Json, **flags: bool) -> list[Json]:
    return [
        {key: owner[key] for key in ("apiVersion", "kind")}
        | {key: owner["metadata"][key] for key in ("name", "uid")}
        | flags
        for owner in owners
    ]
