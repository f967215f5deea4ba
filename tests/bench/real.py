"""A real etcd and kube-apiserver on loopback, filled with running pods."""

import contextlib
import http.client
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tools import apiserver

from .child import ROOT, RunError
from .replay.pods import Json
from .templates import Template, TemplateError, read
from .workloads import STAMP, Pod, render

# `make bench` builds it. The tests' etcd cannot report a watch's progress, so with that one the
# server would refuse streaming lists, and read every list from etcd, unlike a cluster of today.
# https://github.com/kubernetes/apiserver/blob/v0.34.3/pkg/storage/feature/feature_support_checker.go
ETCD = ROOT / "target" / "bench" / "etcd"
FILLERS = 4
CONTROLLER = "fieldManager=kube-controller-manager"


@dataclass(frozen=True)
class Stored:
    """A pod as the server has it."""

    namespace: str
    name: str
    size: int
    """The bytes of its JSON."""
    letters: int
    """In what the handler of `cluster` reads."""


class Writer:
    """Writes over one connection."""

    def __init__(self, connection: http.client.HTTPSConnection, token: str) -> None:
        self._connection = connection
        self._token = token

    def create(self, pod: Pod) -> Stored:
        """In the two steps that a cluster takes, so that the server records both managers."""
        pods, status = f"{pod.namespace}/pods", {"status": pod.status}
        self.send("POST", f"{pods}?{CONTROLLER}", pod.body)
        answer = self.send("PATCH", f"{pods}/{pod.name}/status?fieldManager=kubelet", status)
        return Stored(pod.namespace, pod.name, len(answer), _letters(json.loads(answer)))

    def try_out(self, pod: Pod) -> None:
        """Stores nothing, and blames a refusal on the pod's template."""
        try:
            self.send("POST", f"{pod.namespace}/pods?dryRun=All", pod.body)
        except RunError as error:
            raise TemplateError(f"{pod.template.place}: {error}") from None

    def annotate(self, pod: Stored, value: str) -> None:
        patch = {"metadata": {"annotations": {STAMP: value}}}
        self.send("PATCH", f"{pod.namespace}/pods/{pod.name}?{CONTROLLER}", patch)

    def send(self, method: str, path: str, body: Json) -> bytes:
        """`path` is below that of the namespaces."""
        form = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": form}
        path = f"/api/v1/namespaces/{path}".rstrip("/")
        self._connection.request(method, path, json.dumps(body).encode(), headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise RunError(f"the server answered {method} {path} with {answer.decode()}")
        return answer


@dataclass(frozen=True)
class Cluster:
    server: apiserver.ApiServer
    pods: list[Stored]

    @property
    def url(self) -> str:
        return f"https://{apiserver.HOST}:{self.server.port}"

    @contextlib.contextmanager
    def writer(self) -> Iterator[Writer]:
        with contextlib.closing(self.server.connection()) as connection:
            connection.connect()
            yield Writer(connection, self.server.token())


@contextlib.contextmanager
def cluster(pods: int, templates: list[Template] | None = None) -> Iterator[Cluster]:
    """Its `pods` are in random order."""
    wanted = render(templates or read(), pods)
    with apiserver.running(["--allow-privileged"], etcd=ETCD) as server:
        empty = Cluster(server, [])
        with empty.writer() as writer:
            for namespace in {pod.namespace for pod in wanted}:
                writer.send("POST", "", {"metadata": {"name": namespace}})
            # A template that the server refuses should not wait for the whole fill.
            for pod in {pod.template.place: pod for pod in wanted}.values():
                writer.try_out(pod)

        def fill(first: int) -> list[Stored]:
            with empty.writer() as writer:
                return [writer.create(pod) for pod in wanted[first::FILLERS]]

        with ThreadPoolExecutor(FILLERS) as pool:
            stored = [pod for part in pool.map(fill, range(FILLERS)) for pod in part]
        yield Cluster(server, stored)


def _letters(pod: Json) -> int:
    labels = pod["metadata"]["labels"]
    images = [it["image"] for it in pod["spec"]["containers"]]
    statuses = [it["status"] for it in pod["status"]["conditions"]]
    return sum(map(len, [*images, *statuses, *labels, *labels.values()]))
