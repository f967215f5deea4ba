"""A real server with the primaries of the `operator` scenario, and what an operator made there."""

import contextlib
import http.client
import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tools import apiserver

from .child import RunError
from .real import ETCD, FILLERS
from .replay.pods import Json

GROUP = "bench.example.com"
USER = apiserver.RIGHTLESS_USERS[0]
NAMESPACES = 20
CHILDREN = ("/api/v1/configmaps", "/api/v1/services", "/apis/apps/v1/deployments")
SERVED_SECONDS = 30

_APPS = f"/apis/{GROUP}/v1/apps"
# The test server leaves ConfigMaps out of its watch cache, which a cluster does not.
_FLAGS = ["--watch-cache-sizes=configmaps#100"]
_INCIDENTAL = ("uid", "resourceVersion", "creationTimestamp", "managedFields")


@contextlib.contextmanager
def cluster(primaries: int) -> Iterator[apiserver.ApiServer]:
    """`USER` may do anything there, and is subject to priority and fairness as an operator is."""
    with apiserver.running(_FLAGS, etcd=ETCD) as server:
        with _Session.on(server) as session:
            session.call("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", _definition())
            session.call("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", _binding())
            for number in range(NAMESPACES):
                session.call("/api/v1/namespaces", {"metadata": {"name": f"team-{number}"}})
            session.await_served(_APPS)

        def fill(first: int) -> None:
            with _Session.on(server) as session:
                for number in range(first, primaries, FILLERS):
                    path = f"/apis/{GROUP}/v1/namespaces/team-{number % NAMESPACES}/apps"
                    session.call(path, _app(number))

        with ThreadPoolExecutor(FILLERS) as pool:
            list(pool.map(fill, range(FILLERS)))
        yield server


def made(server: apiserver.ApiServer) -> dict[str, Json]:
    """Each status and child, by kind and name, without what differs from server to server."""
    with _Session.on(server) as session:
        apps = {it["metadata"]["name"]: it for it in session.call(_APPS)["items"]}
        found = {f"the status of {name}": app.get("status") for name, app in apps.items()}
        if not all(found.values()):
            raise RunError("an App has no status")
        for path in CHILDREN:
            listed = session.call(f"{path}?labelSelector=app.kubernetes.io/managed-by")
            kind, children = listed["kind"].removesuffix("List"), listed["items"]
            if sorted(it["metadata"]["name"] for it in children) != sorted(apps):
                raise RunError(f"the {len(children)} {kind}s are not one for each App")
            for child in children:
                metadata = child["metadata"]
                name = metadata["name"]
                owners = [owner.pop("uid") for owner in metadata.get("ownerReferences", [])]
                if owners != [apps[name]["metadata"]["uid"]]:
                    raise RunError(f"{kind} {name} is not owned by its App")
                for key in _INCIDENTAL:
                    del metadata[key]
                found[f"{kind} {name}"] = child
    return found


class _Session:
    """The admin's requests, over one connection."""

    def __init__(self, connection: http.client.HTTPSConnection, token: str) -> None:
        self._connection = connection
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    @classmethod
    @contextlib.contextmanager
    def on(cls, server: apiserver.ApiServer) -> Iterator["_Session"]:
        with contextlib.closing(server.connection()) as connection:
            yield cls(connection, server.token())

    def call(self, path: str, body: Json | None = None) -> Any:
        """Creates `body`, or reads if there is none."""
        method, sent = ("POST", json.dumps(body).encode()) if body else ("GET", None)
        self._connection.request(method, path, sent, self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise RunError(f"the server answered {method} {path} with {answer.decode()}")
        return json.loads(answer)

    def await_served(self, path: str) -> None:
        deadline = time.monotonic() + SERVED_SECONDS
        while True:
            try:
                self.call(path)
                return
            except RunError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)


def _app(number: int) -> Json:
    spec = {
        "image": f"registry.example.com/shop/app-{number % 97}:1.{number % 13}.{number % 7}",
        "replicas": 1 + number % 5,
        "port": 8000 + number % 100,
        "config": "".join(f"setting_{it} = {number * 7919**it % 99991}\n" for it in range(12)),
    }
    metadata = {"name": f"app-{number}"}
    return {"apiVersion": f"{GROUP}/v1", "kind": "App", "metadata": metadata, "spec": spec}


def _definition() -> Json:
    def fields(**properties: Json) -> Json:
        return {"type": "object", "properties": properties}

    text, number = {"type": "string"}, {"type": "integer"}
    schema = fields(
        spec=fields(image=text, replicas=number, port=number, config=text),
        status=fields(observedGeneration=number, readyReplicas=number, address=text),
    )
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "schema": {"openAPIV3Schema": schema},
    }
    names = {"kind": "App", "plural": "apps"}
    return {
        "metadata": {"name": f"apps.{GROUP}"},
        "spec": {"group": GROUP, "scope": "Namespaced", "names": names, "versions": [version]},
    }


def _binding() -> Json:
    return {
        "metadata": {"name": "operator"},
        "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"kind": "User", "name": USER}],
    }
