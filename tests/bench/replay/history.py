"""The server's contents: the pods as listed, and after `modify`, one change to each.

A patch is answered and sent to watches, as a server would. Lists and `modify` ignore it.
"""

import json
import threading
import time
import zlib
from collections.abc import Iterator
from typing import Any

from . import selector
from .pods import FIRST_VERSION, Json, Pod, State


class History:
    def __init__(self, pods: list[Pod]) -> None:
        self._pods = pods
        self._listed_version = FIRST_VERSION + len(pods)
        self._by_key = {(pod.namespace, pod.name): pod for pod in pods}
        self._modified = False
        self._patched: dict[tuple[str, str], bytes] = {}
        self._patches: list[tuple[Pod, int, bytes]] = []
        self._changed = threading.Condition()

    def modify(self) -> None:
        with self._changed:
            self._modified = True
            self._changed.notify_all()

    def patch(self, namespace: str, name: str, patch: Json) -> bytes | None:
        """Applies a merge patch, and returns the pod; `None` if there is none."""
        key = (namespace, name)
        if (pod := self._by_key.get(key)) is None:
            return None
        with self._changed:
            version = self._listed_version + len(self._pods) + len(self._patches) + 1
            body = _merged(json.loads(self._patched.get(key, pod.listed.json)), patch)
            body["metadata"]["resourceVersion"] = str(version)
            self._patched[key] = item = json.dumps(body, separators=(",", ":")).encode()
            self._patches.append((pod, version, item))
            self._changed.notify_all()
        return b'{"kind":"Pod","apiVersion":"v1",%b' % item[1:]

    def checksums(self) -> dict[str, int]:
        """What a client reports if it saw each pod once in that state."""
        return {
            "listed": sum(_crc(pod.name, pod.listed) for pod in self._pods),
            "modified": sum(_crc(pod.name, pod.modified) for pod in self._pods),
        }

    def version(self) -> int:
        return self._listed_version + (len(self._pods) if self._modified else 0)

    def select(self, namespace: str | None, labels: str) -> list[Pod]:
        if not namespace and not labels:
            return self._pods
        matches = selector.parse(labels)
        return [p for p in self._pods if namespace in (None, p.namespace) and matches(p.labels)]

    def page(self, pods: list[Pod], limit: int, token: str) -> bytes:
        """One page of a list; all pages of one list are at one version. No limit is 0."""
        version, start = map(int, token.split("-")) if token else (self.version(), 0)
        end = start + (limit or len(pods))
        metadata: dict[str, object] = {"resourceVersion": str(version)}
        if end < len(pods):
            metadata |= {"continue": f"{version}-{end}", "remainingItemCount": len(pods) - end}
        return b'{"kind":"PodList","apiVersion":"v1","metadata":%b,"items":[%b]}\n' % (
            json.dumps(metadata, separators=(",", ":")).encode(),
            b",".join(self._at(version, pod).json for pod in pods[start:end]),
        )

    def additions(self, pods: list[Pod], version: int) -> Iterator[bytes]:
        return (_event(b"ADDED", self._at(version, pod).json) for pod in pods)

    def changes(self, pods: list[Pod], after: int, deadline: float) -> Iterator[Iterator[bytes]]:
        """The events past a version, in bursts, until `modify` is called or the time runs out."""
        due = [pod.modified for pod in pods if pod.modified.version > after]
        due.sort(key=lambda state: state.version)
        selected, sent = set(map(id, pods)), 0
        while not self._modified and (left := deadline - time.monotonic()) > 0:
            with self._changed:
                if not self._modified and sent == len(self._patches):
                    self._changed.wait(left)
                fresh, sent = self._patches[sent:], len(self._patches)
            yield (
                _event(b"MODIFIED", item)
                for pod, version, item in fresh
                if id(pod) in selected and version > after
            )
        if self._modified:
            yield (_event(b"MODIFIED", state.json) for state in due)

    def _at(self, version: int, pod: Pod) -> State:
        return pod.modified if version > self._listed_version else pod.listed


def end_of_initial_events(version: int) -> bytes:
    return _event(
        b"BOOKMARK",
        b'{"metadata":{"resourceVersion":"%d",'
        b'"annotations":{"k8s.io/initial-events-end":"true"}}}' % version,
    )


def _event(kind: bytes, item: bytes) -> bytes:
    return b'{"type":"%b","object":{"kind":"Pod","apiVersion":"v1",%b}\n' % (kind, item[1:])


def _merged(target: Any, patch: Any) -> Any:
    """RFC 7386."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = _merged(merged.get(key), value)
    return merged


def _crc(name: str, state: State) -> int:
    return zlib.crc32(f"{name} {state.phase}".encode())
