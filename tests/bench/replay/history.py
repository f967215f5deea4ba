"""The server's contents: the pods as listed, and after `modify`, one change to each."""

import json
import threading
import zlib
from collections.abc import Iterator

from . import selector
from .pods import FIRST_VERSION, Pod, State


class History:
    def __init__(self, pods: list[Pod]) -> None:
        self._pods = pods
        self._listed_version = FIRST_VERSION + len(pods)
        self._modified = threading.Event()

    def modify(self) -> None:
        self._modified.set()

    def checksums(self) -> dict[str, int]:
        """What a client reports if it saw each pod once in that state."""
        return {
            "listed": sum(_crc(pod.name, pod.listed) for pod in self._pods),
            "modified": sum(_crc(pod.name, pod.modified) for pod in self._pods),
        }

    def version(self) -> int:
        return self._listed_version + (len(self._pods) if self._modified.is_set() else 0)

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

    def changes(self, pods: list[Pod], after: int, timeout: float) -> Iterator[bytes]:
        """The events past a version, once `modify` is called; none if the time runs out first."""
        due = [pod.modified for pod in pods if pod.modified.version > after]
        due.sort(key=lambda state: state.version)
        if self._modified.wait(timeout):
            for state in due:
                yield _event(b"MODIFIED", state.json)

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


def _crc(name: str, state: State) -> int:
    return zlib.crc32(f"{name} {state.phase}".encode())
