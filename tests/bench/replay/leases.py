"""As much of the Lease API as shards need."""

import itertools
import threading
import time
import uuid
from http import HTTPStatus

from . import selector
from .pods import Json


class RefusalError(Exception):
    def __init__(self, status: HTTPStatus, reason: str, message: str, name: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.reason = reason
        self.name = name


class Leases:
    def __init__(self) -> None:
        self._stored: dict[tuple[str, str], Json] = {}
        self._versions = itertools.count(1)
        self._lock = threading.RLock()

    def get(self, namespace: str, name: str) -> Json:
        if lease := self._stored.get((namespace, name)):
            return lease
        raise RefusalError(HTTPStatus.NOT_FOUND, "NotFound", f"there is no Lease {name}", name)

    def select(self, namespace: str, labels: str) -> Json:
        matches = selector.parse(labels)
        with self._lock:
            items = [
                lease
                for (home, _), lease in sorted(self._stored.items())
                if home == namespace and matches(lease["metadata"].get("labels", {}))
            ]
            metadata = {"resourceVersion": str(next(self._versions))}
        return {"kind": "LeaseList", "metadata": metadata, "items": items}

    def create(self, namespace: str, lease: Json) -> Json:
        name = lease["metadata"]["name"]
        with self._lock:
            if (namespace, name) in self._stored:
                raise RefusalError(HTTPStatus.CONFLICT, "AlreadyExists", f"{name} exists")
            now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
            return self._store(namespace, name, lease, str(uuid.uuid4()), now)

    def replace(self, namespace: str, name: str, lease: Json) -> Json:
        with self._lock:
            old = self.get(namespace, name)["metadata"]
            if lease["metadata"].get("resourceVersion") != old["resourceVersion"]:
                raise RefusalError(HTTPStatus.CONFLICT, "Conflict", f"{name} has changed")
            return self._store(namespace, name, lease, old["uid"], old["creationTimestamp"])

    def delete(self, namespace: str, name: str) -> Json:
        with self._lock:
            self.get(namespace, name)
            return self._stored.pop((namespace, name))

    def _store(self, namespace: str, name: str, lease: Json, uid: str, created: str) -> Json:
        lease |= {"kind": "Lease", "apiVersion": "coordination.k8s.io/v1"}
        lease["metadata"] |= {
            "namespace": namespace,
            "uid": uid,
            "creationTimestamp": created,
            "resourceVersion": str(next(self._versions)),
        }
        self._stored[namespace, name] = lease
        return lease
