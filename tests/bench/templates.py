"""Reads a file of pod templates: one JSON object on each line, with a `spec` and maybe `metadata`.

It also takes what `kubectl get -o json` and `jq` write: indented objects, arrays, Lists, whole
Pods and workloads. A byte order mark, UTF-16, CRLF and blank lines are fine.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .replay.pods import Json

DEFAULT = Path(__file__).with_name("templates.jsonl")
_NEXT_VALUE = re.compile(r"[^\s\ufeff]")


class TemplateError(Exception):
    """The file cannot be used. The message says where and why."""


@dataclass(frozen=True)
class Template:
    place: str
    """Its file and line, for errors."""
    labels: dict[str, str]
    annotations: dict[str, str]
    spec: Json


def read(path: Path = DEFAULT) -> list[Template]:
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise TemplateError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise TemplateError(f"{path} is neither UTF-8 nor UTF-16: {error}") from None
    found: list[Template] = []
    line, start, end = 1, 0, 0
    while match := _NEXT_VALUE.search(text, end):
        line += text.count("\n", start, match.start())
        start = match.start()
        try:
            value, end = json.JSONDecoder().raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise TemplateError(f"{path}:{line} is not JSON: {error}") from None
        found += _templates(value, f"{path}:{line}")
    if not found:
        raise TemplateError(f"{path} has no pod templates")
    return found


def _templates(value: Any, place: str) -> Iterator[Template]:
    match value:
        case [*items] | {"items": [*items]}:
            for number, item in enumerate(items, 1):
                yield from _templates(item, f"{place}, item {number}")
        case {"spec": {"template": inner} | {"jobTemplate": inner}} | {"template": inner}:
            yield from _templates(inner, place)
        case {"spec": {"containers": [_, *_]} as spec}:
            for field in ("containers", "initContainers", "volumes"):
                if not all(_has_text(it, "name") for it in spec.get(field) or []):
                    raise TemplateError(f"{place}: each of spec.{field} needs a name")
            if not all(_has_text(it, "image") for it in containers(spec)):
                raise TemplateError(f"{place}: each container needs an image")
            metadata = _mapping(value, "metadata", place)
            labels = _mapping(metadata, "labels", place)
            yield Template(place, labels, _mapping(metadata, "annotations", place), spec)
        case _:
            raise TemplateError(f"{place} is no pod template: it has no spec.containers")


def containers(spec: Json) -> list[Json]:
    return [*(spec.get("initContainers") or []), *spec["containers"]]


def _has_text(value: Any, field: str) -> bool:
    return isinstance(value, dict) and isinstance(value.get(field), str)


def _mapping(parent: Json, field: str, place: str) -> Json:
    value = parent.get(field) or {}
    if not isinstance(value, dict):
        raise TemplateError(f"{place}: {field} must be an object")
    return value
