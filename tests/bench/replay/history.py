"""The server's contents: the pods as listed, and after `modify`, a script of changes.

A patch is answered and sent to watches, as a server would. Lists and `modify` ignore it.
Lists know nothing of churn, so a client that lists again during it fails its checksum.
"""

import json
import threading
import time
from collections.abc import Iterator
from typing import Any

from . import selector
from .events import EXPIRED, chunk, end_of_initial_events, event
from .pods import FIRST_VERSION, Json, Pod, State, first_change
from .script import Change, crc


class History:
    def __init__(self, pods: list[Pod], script: list[Change]) -> None:
        self.rewatched = threading.Event()
        """Set when a watch is up to date again after `expire`."""
        self._pods = pods
        self._script = script
        self._listed_version = FIRST_VERSION + len(pods)
        self._last_version = first_change(len(pods)) + len(script) - 1
        self._oldest_version = 0
        self._by_key = {(pod.namespace, pod.name): pod for pod in pods}
        self._modified = False
        self._patched: dict[tuple[str, str], bytes] = {}
        self._patches: list[tuple[Pod, int, bytes]] = []
        self._changed = threading.Condition()

    def modify(self) -> None:
        with self._changed:
            self._modified = True
            self._changed.notify_all()

    def expire(self) -> None:
        """Makes clients list again, though no pod has changed. Call it once, before `modify`."""
        with self._changed:
            self._oldest_version = self._listed_version = self._listed_version + 1
            self._changed.notify_all()

    def patch(self, namespace: str, name: str, patch: Json) -> bytes | None:
        """Applies a merge patch, and returns the pod; `None` if there is none."""
        key = (namespace, name)
        if (pod := self._by_key.get(key)) is None:
            return None
        with self._changed:
            version = self._last_version + len(self._patches) + 1
            body = _merged(json.loads(self._patched.get(key, pod.listed.json)), patch)
            body["metadata"]["resourceVersion"] = str(version)
            self._patched[key] = item = json.dumps(body, separators=(",", ":")).encode()
            self._patches.append((pod, version, item))
            self._changed.notify_all()
        return b'{"kind":"Pod","apiVersion":"v1",%b' % item[1:]

    def checksums(self) -> dict[str, int]:
        """What a client reports if it saw each listed pod once, and each change once."""
        return {
            "listed": sum(crc(pod.name, pod.listed.phase) for pod in self._pods),
            "modified": sum(crc(change.name, change.state.phase) for change in self._script),
        }

    def sizes(self) -> dict[str, int]:
        """The bytes on the wire of a streamed list, and of the changes."""
        version = self._listed_version
        listed = sum(len(chunk(line)) for line in self.additions(self._pods, version))
        return {
            "listed": listed + len(chunk(end_of_initial_events(version))),
            "modified": sum(len(chunk(event(it.kind, it.state.json))) for it in self._script),
        }

    def version(self) -> int:
        return self._last_version if self._modified else self._listed_version

    def has_expired(self, version: int) -> bool:
        return version < self._oldest_version

    def select(self, namespace: str | None, labels: str) -> list[Pod]:
        if not namespace and not labels:
            return self._pods
        matches = selector.parse(labels)
        return [p for p in self._pods if namespace in (None, p.namespace) and matches(p.labels)]

    def page(self, pods: list[Pod], limit: int, token: str, metadata_only: bool) -> bytes:
        """One page of a list; all pages of one list are at one version. No limit is 0."""
        version, start = map(int, token.split("-")) if token else (self.version(), 0)
        end = start + (limit or len(pods))
        metadata: dict[str, object] = {"resourceVersion": str(version)}
        if end < len(pods):
            metadata |= {"continue": f"{version}-{end}", "remainingItemCount": len(pods) - end}
        kind = b'"kind":"PodList","apiVersion":"v1"'
        items = [self._at(version, pod).json for pod in pods[start:end]]
        if metadata_only:
            kind = b'"kind":"PartialObjectMetadataList","apiVersion":"meta.k8s.io/v1"'
            items = [item[: item.index(b',"spec":')] + b"}" for item in items]
        head = json.dumps(metadata, separators=(",", ":")).encode()
        return b'{%b,"metadata":%b,"items":[%b]}\n' % (kind, head, b",".join(items))

    def additions(self, pods: list[Pod], version: int) -> Iterator[bytes]:
        return (event(b"ADDED", self._at(version, pod).json) for pod in pods)

    def changes(self, pods: list[Pod], after: int, deadline: float) -> Iterator[Iterator[bytes]]:
        """The events past a version, in bursts, until `modify`, `expire` or the deadline."""
        selected, sent = set(map(id, pods)), 0
        due = [it for it in self._script if id(it.pod) in selected and it.state.version > after]

        def is_over() -> bool:
            return self._modified or self.has_expired(after)

        if self._oldest_version and not self.has_expired(after):
            self.rewatched.set()
        while not is_over() and (left := deadline - time.monotonic()) > 0:
            with self._changed:
                if not is_over() and sent == len(self._patches):
                    self._changed.wait(left)
                fresh, sent = self._patches[sent:], len(self._patches)
            yield (
                event(b"MODIFIED", item)
                for pod, version, item in fresh
                if id(pod) in selected and version > after
            )
        if self.has_expired(after):
            yield iter([EXPIRED])
        elif self._modified:
            yield (event(change.kind, change.state.json) for change in due)

    def _at(self, version: int, pod: Pod) -> State:
        return pod.modified() if version >= pod.modified_version else pod.listed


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
