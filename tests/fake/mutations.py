"""Valid bodies of the built-in kinds, and seeded changes to them that follow their Go types."""

import copy
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from tests.fake.rest import Json
from tools.built_in_kinds import LIST, MAP, OUTPUT, ZEROS, api_version, read

KINDS, TYPES = read(OUTPUT.read_text())
_SAMPLES = yaml.safe_load((Path(__file__).parent / "samples.yaml").read_text())["kinds"]
# Without these, a Node gets a taint from an admission plugin, and a Service a random address.
_FILLED_IN = "taints|clusterIP"
# Where an empty value is not the same as none to the real server: see docs/fake-differences.md.
_EMPTY_COUNTS = r"admissionregistration\..* string|.* (overhead|policies) .*"
_NOT_OF_TYPE: dict[str, list[Any]] = {
    "string": [1, True, {}],
    "bool": ["true", 0],
    "int32": ["1", 1.5],
    "int64": ["1", 1.5],
    "float": ["1"],
    "bytes": ["not base64", 1],
    "IntOrString": [True, 1.5],
    "Quantity": ["1 Gi", "1GB", True],
    "Time": ["2024-05-01", 1],
    "MicroTime": ["2024-05-01T12:00:00.1234567Z", "2024-05-01T12:00:00Z"],
}


def sample(kind: Json, namespace: str, number: int) -> Json:
    body = _SAMPLES.get(f"{api_version(kind)}/{kind['kind']}") or _SAMPLES[kind["kind"]]
    text = json.dumps(body).replace("NUMBER", str(number)).replace("NAMESPACE", namespace)
    body = json.loads(text) | {"apiVersion": api_version(kind), "kind": kind["kind"]}
    return body | {"metadata": {"name": f"{namespace}-{number}"} | body.get("metadata", {})}


def _structs(value: Any, name: str) -> Iterator[tuple[Json, Json]]:
    """Each struct in `value`, with the fields of its type."""
    if name[:2] in (LIST, MAP):
        for inner in value if name[:2] == LIST else value.values():
            yield from _structs(inner, name[2:])
    elif name in TYPES:
        fields = TYPES[name]["fields"]
        yield value, fields
        for key, inner in value.items():
            yield from _structs(inner, fields[key]["type"])


class Mutations:
    """Each method changes a copy of a valid body."""

    def __init__(self, kind: Json, seed: int) -> None:
        self._type = kind["type"]
        self._random = random.Random(f"{self._type} {seed}")

    def _places(self, body: Json) -> tuple[Json, list[tuple[Json, str, Json]]]:
        body = copy.deepcopy(body)
        structs = list(_structs(body, self._type))
        places = [(it, key, field) for it, fields in structs for key, field in fields.items()]
        identity = [(body, "kind"), (body, "apiVersion"), (body, "metadata")]
        identity += [(body["metadata"], key) for key in TYPES["meta.v1.ObjectMeta"]["fields"]]
        return body, [
            it for it in places if not any(it[0] is a and it[1] == b for a, b in identity)
        ]

    def unknown_field(self, body: Json) -> Json:
        body = copy.deepcopy(body)
        self._random.choice(list(_structs(body, self._type)))[0]["madeUp"] = 1
        return body

    def wrong_type(self, body: Json) -> Json:
        body, places = self._places(body)
        typed = [it for it in places if it[2]["type"] != "any" and it[2]["type"][0] != "?"]
        struct, key, field = self._random.choice(typed)
        struct[key] = self._random.choice(_NOT_OF_TYPE.get(field["type"], ["text", 1]))
        return body

    def empty_values(self, body: Json) -> Json:
        """Spells out fields that are not set, in ways that Go takes to mean the same."""
        body, places = self._places(body)
        for struct, key, field in places:
            empty = {LIST: [], MAP: {}}.get(field["type"][:2], ZEROS.get(field["type"]))
            if key not in struct and self._random.random() < 0.3:
                counts = re.fullmatch(_EMPTY_COUNTS, f"{self._type} {key} {field['type']}")
                struct[key] = (
                    None if counts or field.get("keepsZero") else self._random.choice([None, empty])
                )
        return body

    def decimal_points(self, body: Json) -> Json:
        body, places = self._places(body)
        for struct, key, _ in places:
            if type(struct.get(key)) is int:
                struct[key] = float(struct[key])
        return body

    def missing_field(self, body: Json) -> Json:
        """It may be invalid."""
        body, places = self._places(body)
        present = [it for it in places if it[1] in it[0]]
        present = [
            it for it in present if not re.search(_FILLED_IN, json.dumps({it[1]: it[0][it[1]]}))
        ]
        for struct, key, _ in self._random.sample(present, min(1, len(present))):
            del struct[key]
        return body
