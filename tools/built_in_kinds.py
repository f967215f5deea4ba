"""Derives the fake's built-in kinds and their Go types from the test server.

    python -m tools.built_in_kinds     rewrites core/src/fake/go_types/built_in.txt

Each line is a name, a space and JSON: first each `kind`, then each type with its fields.
Discovery and OpenAPI tell nearly all. They do not tell which empty values Go leaves out, so a
mutating webhook on loopback is shown each type twice: with no fields, and with all of them zero.
"""

import base64
import contextlib
import json
import ssl
import threading
import time
from collections import deque
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from tools import apiserver

Json = dict[str, Any]

OUTPUT = Path(__file__).parent.parent / "core/src/fake/go_types/built_in.txt"
LIST, MAP = "[]", "{}"
ZEROS: Json = {"string": "", "bytes": "", "bool": False, "int32": 0, "int64": 0, "float": 0}
_WRITTEN_ZEROS: Json = {"Quantity": "0", "IntOrString": 0}
_SCALARS = {"Quantity", "IntOrString", "Time", "MicroTime"}
_FORMATS = {"byte": "bytes", "int32": "int32", "int64": "int64", "double": "float"}
_HOOKS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"
_LABEL = "deckwatch.test/probe"


def read(text: str) -> tuple[list[Json], dict[str, Json]]:
    """The kinds in such a file, and its types by name."""
    lines = [line.split(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    kinds = [json.loads(rest) for name, rest in lines if name == "kind"]
    return kinds, {name: json.loads(rest) for name, rest in lines if name != "kind"}


def api_version(kind: Json) -> str:
    return f"{kind['group']}/{kind['version']}".lstrip("/")


def collection_path(kind: Json, namespace: str) -> str:
    scope = f"/namespaces/{namespace}" if kind["namespaced"] else ""
    return f"/{'apis' if kind['group'] else 'api'}/{api_version(kind)}{scope}/{kind['plural']}"


class _Client:
    def __init__(self, server: apiserver.ApiServer) -> None:
        self.connection = server.connection()
        self._headers = {"Authorization": f"Bearer {server.token()}"}

    def send(self, method: str, path: str, body: Json | None = None) -> Any:
        self.connection.request(method, path, json.dumps(body) if body else None, self._headers)
        return json.loads(self.connection.getresponse().read())


class _Types:
    """The types that are reached from the kinds, in Go's terms."""

    def __init__(self) -> None:
        self.schemas: Json = {}
        self.found: dict[str, Json] = {}

    def name(self, schema: Json) -> str:
        reference = schema.get("allOf", [schema])[0].get("$ref")
        if reference:
            return self.add(reference.rpartition("/")[2])
        if schema["type"] == "array":
            return LIST + self.name(schema["items"])
        if schema["type"] == "object":
            return MAP + self.name(schema["additionalProperties"])
        return _FORMATS.get(schema.get("format", ""), schema["type"].replace("boolean", "bool"))

    def add(self, full_name: str) -> str:
        schema, name = self.schemas[full_name], ".".join(full_name.split(".")[-3:])
        last = name.rpartition(".")[2]
        if last in _SCALARS:
            return last
        if last.startswith("JSONSchemaPropsOr"):
            return "?" + self.add(full_name.rpartition("Or")[0])
        if "properties" not in schema and (last in ("FieldsV1", "RawExtension", "JSON")):
            return "any"
        if name not in self.found:
            definition: Json = {}
            self.found[name] = definition
            if schema.get("x-kubernetes-map-type") == "atomic":
                definition["atomic"] = True
            members = schema.get("properties", {}).items()
            definition["fields"] = {key: self._field(it) for key, it in members}
        return name

    def _field(self, schema: Json) -> Json:
        field = {
            "type": self.name(schema),
            "keys": schema.get("x-kubernetes-list-map-keys"),
            "mergeKey": schema.get("x-kubernetes-patch-merge-key"),
            "merges": "merge" in schema.get("x-kubernetes-patch-strategy", "") or None,
            "replaces": schema.get("x-kubernetes-patch-strategy") == "replace" or None,
            "atomic": schema.get("x-kubernetes-map-type") == "atomic" or None,
            # Only a struct that is no pointer has the default {}, and it always shows.
            "absent" if schema.get("default") == {} else "default": schema.get("default"),
        }
        if schema.get("x-kubernetes-list-type") == "set":
            field["keys"] = []
        elif field["merges"] and "x-kubernetes-list-type" not in schema:
            field["keys"] = [field["mergeKey"]] if field["mergeKey"] else []
        return {key: value for key, value in field.items() if value is not None}


def _kinds(client: _Client, types: _Types) -> Iterator[Json]:
    groups = client.send("GET", "/apis")["groups"]
    groups = [it for it in groups if "." not in it["name"] or it["name"].endswith(".k8s.io")]
    versions = [it["groupVersion"] for group in groups for it in group["versions"]]
    for root in ["api/v1", *(f"apis/{it}" for it in versions)]:
        group, _, version = root.partition("/")[2].rpartition("/")
        schemas = client.send("GET", f"/openapi/v3/{root}")["components"]["schemas"]
        types.schemas |= schemas
        resources = client.send("GET", f"/{root}")["resources"]
        paths = sorted(it["name"].partition("/") for it in resources)
        for resource in (it for it in resources if "/" not in it["name"]):
            identity = {"group": group, "version": version, "kind": resource["kind"]}
            [full_name] = [
                name
                for name, it in schemas.items()
                if identity in it.get("x-kubernetes-group-version-kind", [])
            ]
            yield identity | {
                "plural": resource["name"],
                "shortNames": resource.get("shortNames", []),
                "categories": resource.get("categories", []),
                "namespaced": resource["namespaced"],
                "verbs": sorted(resource["verbs"]),
                "subresources": [it[2] for it in paths if it[0] == resource["name"] and it[2]],
                "type": types.add(full_name),
            }


class _Echo(BaseHTTPRequestHandler):
    """Refuses each object, with the object as the message."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        status = {"code": 418, "message": json.dumps(request["object"])}
        review["response"] = {"uid": request["uid"], "allowed": False, "status": status}
        answer = json.dumps(review).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_: Any, **__: Any) -> None:
        pass


@contextlib.contextmanager
def _echoing(server: apiserver.ApiServer, client: _Client, kind: Json) -> Iterator[None]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(server.certificate, server.certificate.with_suffix(".key"))
    with ThreadingHTTPServer((apiserver.HOST, 0), _Echo) as echo:
        echo.socket = context.wrap_socket(echo.socket, server_side=True)
        threading.Thread(target=echo.serve_forever, args=[0.05]).start()
        hook = {
            "name": "probe.deckwatch.test",
            "clientConfig": {
                "url": f"https://{apiserver.HOST}:{echo.server_port}",
                "caBundle": base64.b64encode(server.certificate.read_bytes()).decode(),
            },
            "rules": [
                {key: ["*"] for key in ("operations", "apiGroups", "apiVersions", "resources")}
            ],
            "objectSelector": {"matchLabels": {_LABEL: "true"}},
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }
        try:
            client.send("POST", _HOOKS, {"metadata": {"name": "probe"}, "webhooks": [hook]})
            deadline = time.monotonic() + 30
            while _decoded(client, kind, [], {}) is None:
                if time.monotonic() > deadline:
                    raise RuntimeError("the server does not call the probing webhook")
                time.sleep(0.05)
            yield
        finally:
            client.send("DELETE", f"{_HOOKS}/probe")
            echo.shutdown()


def _decoded(client: _Client, kind: Json, path: list[Any], value: Json) -> Json | None:
    """What the server makes of `value` at `path`; `None` if no webhook gets to see it."""
    body: Any = value
    for step in reversed(path):
        body = [body] if step == 0 else {step: body}
    metadata = body.get("metadata", {}) | {"name": "probe", "labels": {_LABEL: "true"}}
    url = collection_path(kind, "default") + "?dryRun=All"
    reply = client.send("POST", url, body | {"metadata": metadata})
    if reply.get("code") != 418:
        return None
    seen = json.loads(reply["message"].partition("denied the request: ")[2])
    with contextlib.suppress(LookupError, TypeError):
        for step in path:
            seen = seen[step]
        return dict(seen)
    return None


def _places(kinds: list[Json], types: dict[str, Json]) -> Iterator[tuple[str, Json, list[Any]]]:
    """Each type, with a kind that holds it and the path to it."""
    seen = set()
    # Admission plugins fill in a Pod, and no webhook sees admission's own kinds.
    last = ("Pod", "admissionregistration.k8s.io")
    for kind in sorted(kinds, key=lambda it: it["kind"] in last or it["group"] in last):
        waiting: deque[tuple[str, list[Any]]] = deque([(kind["type"], [])])
        while waiting and "create" in kind["verbs"]:
            name, path = waiting.popleft()
            if name[:2] in (LIST, MAP):
                waiting.append((name[2:], [*path, 0 if name[:2] == LIST else "key"]))
            elif name in types and name not in seen:
                seen.add(name)
                yield name, kind, path
                waiting += [(it["type"], [*path, key]) for key, it in types[name]["fields"].items()]


def _probe(client: _Client, kind: Json, path: list[Any], fields: Json) -> None:
    """Adds `absent`, which shows for a field that is not sent, and `keepsZero`."""
    zeros = {key: ZEROS[it["type"]] for key, it in fields.items() if it["type"] in ZEROS}
    bare = _decoded(client, kind, path, {})
    zeroed = _decoded(client, kind, path, zeros) if zeros else {}
    for key, field in fields.items():
        zero = (ZEROS | _WRITTEN_ZEROS).get(field["type"])
        # A pointer may have a hand-coded default of zero, which is not this tool's to tell.
        is_plain = zero is not None and field.get("default") == zero
        if bare is None:
            field |= {"absent": zero} if is_plain else {}
        elif key in bare and bare[key] in (None, zero):
            is_shown = bare[key] is None or is_plain or field["type"] in _WRITTEN_ZEROS
            field |= {"absent": bare[key]} if is_shown else {}
        if key in zeros:
            # Unseen, an optional number or flag is taken for a pointer, as the API conventions ask.
            guess = zero != "" or "absent" in field
            # The server clears this one in the metadata that is probed, but not in a template's.
            is_cleared = key == "deletionGracePeriodSeconds"
            if is_cleared or (guess if zeroed is None else zeroed.get(key) == zero):
                field["keepsZero"] = True


def describe(server: apiserver.ApiServer) -> tuple[str, list[Json], dict[str, Json]]:
    """The file's first line, and what discovery and OpenAPI tell of the kinds and types."""
    client, types = _Client(server), _Types()
    with contextlib.closing(client.connection):
        version = client.send("GET", "/version")["gitVersion"]
        heading = f"# Written from Kubernetes {version} by `python -m tools.built_in_kinds`.\n"
        return heading, list(_kinds(client, types)), types.found


def derive(server: apiserver.ApiServer) -> str:
    heading, kinds, types = describe(server)
    client, plain = _Client(server), next(it for it in kinds if it["kind"] == "ConfigMap")
    with contextlib.closing(client.connection), _echoing(server, client, plain):
        for name, kind, path in _places(kinds, types):
            _probe(client, kind, path, types[name]["fields"])
    lines = [*(("kind", it) for it in kinds), *sorted(types.items())]
    return heading + "".join(
        f"{name} {json.dumps(it, separators=(',', ':'))}\n" for name, it in lines
    )


if __name__ == "__main__":
    with apiserver.running() as running:
        OUTPUT.write_text(derive(running))
