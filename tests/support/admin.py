"""Changes the server's state over plain REST, independently of the code under test."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from http.client import HTTPSConnection
from typing import Any

from tests.support.waiting import eventually_blocking
from tools.apiserver import ApiServer

USER_AGENT = "test-admin"
RBAC = "rbac.authorization.k8s.io/v1"

Json = dict[str, Any]


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Admin:
    """A blocking client with every right. Each request connects anew, so it outlives a crash."""

    def __init__(self, server: ApiServer, kept: HTTPSConnection | None = None) -> None:
        self._server = server
        self._kept = kept

    @contextlib.contextmanager
    def on_one_connection(self) -> Iterator["Admin"]:
        """For many requests in a row, from one thread."""
        with self._connection() as connection:
            yield Admin(self._server, connection)

    def _connection(self) -> contextlib.AbstractContextManager[HTTPSConnection]:
        if self._kept:
            return contextlib.nullcontext(self._kept)
        return contextlib.closing(self._server.connection())

    def request(
        self, method: str, path: str, body: Any = None, content_type: str = "application/json"
    ) -> Any:
        headers = {
            "Authorization": f"Bearer {self._server.token()}",
            "Content-Type": content_type,
            "User-Agent": USER_AGENT,
        }
        payload = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        with self._connection() as connection:
            connection.request(method, path, payload, headers)
            response = connection.getresponse()
            answer = response.read()
        if response.status >= 300:
            raise ApiError(response.status, f"{method} {path}: {response.status} {answer[:500]!r}")
        return json.loads(answer)

    def resource(
        self, plural: str, namespace: str | None = None, api_version: str = "v1"
    ) -> "Resource":
        return Resource(self, plural, namespace, api_version)

    def ensure_namespace(self, name: str) -> str:
        try:
            self.resource("namespaces").create({"metadata": {"name": name}})
        except ApiError as error:
            if error.status != 409:
                raise
        return name

    def install_crd(self, definition: Json) -> None:
        """Returns once every version is both served and in discovery."""
        self.resource("customresourcedefinitions", None, "apiextensions.k8s.io/v1").create(
            definition
        )
        spec = definition["spec"]
        for version in spec["versions"]:
            path = f"/apis/{spec['group']}/{version['name']}"
            eventually_blocking(lambda path=path: self._serves(path, spec["names"]["plural"]))

    def remove_crd(self, name: str) -> None:
        definitions = self.resource("customresourcedefinitions", None, "apiextensions.k8s.io/v1")
        definitions.delete(name)
        eventually_blocking(lambda: name not in definitions.names())

    def grant(self, user: str, namespace: str, resource: str, verbs: list[str]) -> None:
        """Lets `user` act on a resource, in any group, in one namespace."""
        metadata = {"name": "-".join([user, resource.replace("/", "-"), *verbs])}
        self.resource("roles", namespace, RBAC).create(
            {
                "metadata": metadata,
                "rules": [{"apiGroups": ["*"], "resources": [resource], "verbs": verbs}],
            }
        )
        self.resource("rolebindings", namespace, RBAC).create(
            {
                "metadata": metadata,
                "roleRef": {"kind": "Role", "name": metadata["name"]},
                "subjects": [{"kind": "User", "name": user}],
            }
        )
        eventually_blocking(lambda: self._allows(user, namespace, resource, verbs[0]))

    def revoke(self, user: str, namespace: str, resource: str, verbs: list[str]) -> None:
        """Undoes a `grant` with the same arguments. Watches that are open go on."""
        for plural in ("rolebindings", "roles"):
            self.resource(plural, namespace, RBAC).delete("-".join([user, resource, *verbs]))
        eventually_blocking(lambda: not self._allows(user, namespace, resource, verbs[0]))

    def _allows(self, user: str, namespace: str, resource: str, verb: str) -> bool:
        """The authorizer reads from a cache of its own, so it lags behind the bindings."""
        attributes = {"namespace": namespace, "resource": resource, "verb": verb}
        review = {"spec": {"user": user, "resourceAttributes": attributes}}
        reviews = self.resource("subjectaccessreviews", None, "authorization.k8s.io/v1")
        return reviews.create(review)["status"]["allowed"]

    def _serves(self, path: str, plural: str) -> bool:
        try:
            self.request("GET", f"{path}/{plural}")
            return any(each["name"] == plural for each in self.request("GET", path)["resources"])
        except ApiError:
            return False


@dataclass(frozen=True)
class Resource:
    """One kind in one namespace. Each write returns the object as the server stored it."""

    admin: Admin
    plural: str
    namespace: str | None
    api_version: str

    def within(self, namespace: str) -> "Resource":
        return replace(self, namespace=namespace)

    def create(self, body: Json, manager: str = USER_AGENT) -> Json:
        return self.admin.request("POST", f"{self._path()}?fieldManager={manager}", body)

    def get(self, name: str) -> Json:
        return self.admin.request("GET", self._path(name))

    def names(self) -> list[str]:
        items = self.admin.request("GET", self._path())["items"]
        return [item["metadata"]["name"] for item in items]

    def patch(self, name: str, patch: Json, subresource: str = "") -> Json:
        path = self._path(name, subresource)
        return self.admin.request("PATCH", path, patch, "application/merge-patch+json")

    def apply(self, body: Json, manager: str) -> Json:
        path = self._path(body["metadata"]["name"]) + f"?fieldManager={manager}&force=true"
        return self.admin.request("PATCH", path, body, "application/apply-patch+yaml")

    def label(self, name: str, **labels: str | None) -> Json:
        return self.patch(name, {"metadata": {"labels": labels}})

    def delete(self, name: str) -> None:
        # No kubelet runs, so a pod on a node would otherwise stay terminating.
        self.admin.request("DELETE", self._path(name) + "?gracePeriodSeconds=0")

    def _path(self, *tail: str) -> str:
        root = "/apis" if "/" in self.api_version else "/api"
        scope = f"namespaces/{self.namespace}" if self.namespace else ""
        return "/".join(filter(None, [root, self.api_version, scope, self.plural, *tail]))
