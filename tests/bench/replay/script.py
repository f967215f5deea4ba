"""The changes that the server sends when it is told to."""

import random
import re
import uuid
import zlib
from dataclasses import dataclass

from .pods import Pod, State, first_change

# Of each ten events in churn, two are the deletion of a pod and the arrival of its successor.
EVENTS_PER_REPLACEMENT = 10

_UID = re.compile(rb'"uid":"([^"]+)"')


@dataclass(frozen=True)
class Change:
    kind: bytes
    pod: Pod
    """The listed pod that it is about, or descends from. Selectors go by that one."""
    name: str
    state: State


def modifications(pods: list[Pod], count: int) -> list[Change]:
    """One change to each of `count` pods, in random order."""
    chosen = sorted(pods, key=lambda pod: pod.modified_version)[:count]
    return [Change(b"MODIFIED", pod, pod.name, pod.modified()) for pod in chosen]


def churn(pods: list[Pod], count: int, seed: int = 1) -> list[Change]:
    """Changes to random pods, some of which are replaced. The number of pods ends as it began."""
    rng = random.Random(seed)
    living = [(pod.name, pod.listed) for pod in pods]
    changes: list[Change] = []

    def add(kind: bytes, index: int, name: str, phase: str, body: bytes) -> None:
        before, version = living[index][1], first_change(len(pods)) + len(changes)
        body = _with(body, "resourceVersion", before.version, version)
        living[index] = name, State(version, phase, _with(body, "phase", before.phase, phase))
        changes.append(Change(kind, pods[index], *living[index]))

    while len(changes) < count:
        index = rng.randrange(len(pods))
        name, state = living[index]
        if len(changes) % EVENTS_PER_REPLACEMENT or len(changes) + 1 == count:
            phase = "Pending" if state.phase == "Running" else "Running"
            add(b"MODIFIED", index, name, phase, state.json)
            continue
        add(b"DELETED", index, name, state.phase, state.json)
        successor = f"{name.rpartition('-')[0]}-{len(changes):06x}"
        body = living[index][1].json
        uid = _UID.findall(body)[0].decode()
        body = _with(body, "uid", uid, uuid.UUID(bytes=rng.randbytes(16), version=4))
        add(b"ADDED", index, successor, "Pending", _with(body, "name", name, successor))
    return changes


def crc(name: str, phase: str) -> int:
    """What one handler call adds to a client's checksum."""
    return zlib.crc32(f"{name} {phase}".encode())


def _with(body: bytes, key: str, old: object, new: object) -> bytes:
    return body.replace(f'"{key}":"{old}"'.encode(), f'"{key}":"{new}"'.encode(), 1)
