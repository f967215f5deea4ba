"""A real etcd and kube-apiserver on loopback, filled with the replay server's pods."""

import contextlib
import http.client
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tools import apiserver

from .child import RunError
from .replay.pods import Json, Pod, render

FILLERS = 4


class Writer:
    """Writes over one connection."""

    def __init__(self, connection: http.client.HTTPSConnection, token: str) -> None:
        self._connection = connection
        self._token = token

    def create(self, pod: Pod) -> None:
        """In the two steps that a cluster takes, so that the server records both managers."""
        body = json.loads(pod.listed.json)
        for key in ("uid", "resourceVersion", "creationTimestamp", "managedFields"):
            del body["metadata"][key]
        status = {"status": body.pop("status")}
        self.send("POST", f"{pod.namespace}/pods?fieldManager=kube-controller-manager", body)
        self.send("PATCH", f"{pod.namespace}/pods/{pod.name}/status?fieldManager=kubelet", status)

    def annotate(self, pod: Pod, value: str) -> None:
        patch = {"metadata": {"annotations": {"written": value}}}
        self.send("PATCH", f"{pod.namespace}/pods/{pod.name}?fieldManager=bench", patch)

    def send(self, method: str, path: str, body: Json) -> None:
        """`path` is below that of the namespaces."""
        form = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": form}
        path = f"/api/v1/namespaces/{path}".rstrip("/")
        self._connection.request(method, path, json.dumps(body).encode(), headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise RunError(f"the server answered {method} {path} with {answer.decode()}")


@dataclass(frozen=True)
class Cluster:
    server: apiserver.ApiServer
    pods: list[Pod]

    @property
    def url(self) -> str:
        return f"https://{apiserver.HOST}:{self.server.port}"

    @contextlib.contextmanager
    def writer(self) -> Iterator[Writer]:
        with contextlib.closing(self.server.connection()) as connection:
            connection.connect()
            yield Writer(connection, self.server.token())


@contextlib.contextmanager
def cluster(pods: int) -> Iterator[Cluster]:
    with apiserver.running() as server:
        made = Cluster(server, render(pods))
        with made.writer() as writer:
            for namespace in {pod.namespace for pod in made.pods}:
                writer.send("POST", "", {"metadata": {"name": namespace}})

        def fill(first: int) -> None:
            with made.writer() as writer:
                for pod in made.pods[first::FILLERS]:
                    writer.create(pod)

        with ThreadPoolExecutor(FILLERS) as pool:
            list(pool.map(fill, range(FILLERS)))
        yield made
