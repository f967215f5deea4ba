"""Calls to webhooks. A test that takes `api` runs on the fake and on the real server."""

import base64
import contextlib
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.fake.bodies import DEFINITIONS, configmap
from tests.fake.rest import Collection
from tests.kubeconfig import pki
from tests.support.manifests import crd, deployment
from tests.support.waiting import TIMEOUT, eventually_blocking
from tools.apiserver import HOST

CONFIGURATIONS = "/apis/admissionregistration.k8s.io/v1/{}webhookconfigurations"
ALLOW = {"allowed": True}
only_fake = pytest.mark.parametrize("api", ["fake"], indirect=True)


class Reviews(BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        response = self.server.handlers[self.path[1:].partition("?")[0]](request)
        body = json.dumps(review | {"response": {"uid": request["uid"]} | response}).encode()
        with contextlib.suppress(OSError):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Hooks(ThreadingHTTPServer):
    """Answers each review with the `response` that a function makes of its `request`."""

    def __init__(self, folder):
        super().__init__((HOST, 0), Reviews)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(folder / "serving.crt", folder / "serving.key")
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.folder, self.handlers = folder, {}

    def config(self, handler, authority="ca", host=HOST):
        self.handlers[path := str(len(self.handlers))] = handler
        bundle = base64.b64encode((self.folder / f"{authority}.crt").read_bytes()).decode()
        return {"url": f"https://{host}:{self.server_port}/{path}", "caBundle": bundle}


@pytest.fixture(scope="module")
def hooks(tmp_path_factory):
    pki.create(folder := tmp_path_factory.mktemp("pki"))
    with Hooks(folder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def rules(*resources, group="", versions=("*",), operations=("*",)):
    rule = {"apiGroups": [group], "apiVersions": versions, "operations": operations}
    return [rule | {"resources": resources}]


def patching(path, value):
    patch = json.dumps([{"op": "add", "path": path, "value": value}]).encode()
    return ALLOW | {"patchType": "JSONPatch", "patch": base64.b64encode(patch).decode()}


@pytest.fixture
def register(api, hooks, kind, namespace):
    """Takes pairs of a handler and a webhook's fields, and returns once they are in force."""
    with contextlib.ExitStack() as stack:

        def add(role, *webhooks):
            probe = (lambda _: ALLOW | {"warnings": [role]}, {"rules": rules("secrets")})
            entries = [
                {
                    "name": f"h{at}.example.com",
                    "admissionReviewVersions": ["v1"],
                    "sideEffects": "None",
                    "clientConfig": hooks.config(handler),
                    "namespaceSelector": {
                        "matchLabels": {"kubernetes.io/metadata.name": namespace}
                    },
                    "rules": rules("configmaps"),
                }
                | fields
                for at, (handler, fields) in enumerate([*webhooks, probe])
            ]
            configurations = Collection(api, CONFIGURATIONS.format(role))
            assert configurations.create({"metadata": {"name": namespace}, "webhooks": entries}).ok
            stack.callback(configurations.delete, namespace)
            secret = {"metadata": {"name": "probe"}}
            eventually_blocking(
                lambda: role in str(kind("secrets").create(secret, dryRun="All").warnings)
            )

        yield add


def noting(seen):
    return lambda request: seen.append(request) or ALLOW


def test_validators_see_what_mutators_made(register, kind, namespace):
    early, seen, maps = [], [], kind("configmaps")
    again = {"reinvocationPolicy": "IfNeeded"}
    register("mutating", (noting(early), again), (lambda _: patching("/data", {"a": "1"}), {}))
    register("validating", (noting(seen), {}))
    user = {"Impersonate-User": "ann", "Impersonate-Group": "system:masters"}
    made = maps.create({"metadata": {"generateName": "a-"}}, headers=user).ok
    assert [(it.get("name"), it["object"].get("data")) for it in early] == [
        (None, None),
        (None, {"a": "1"}),
    ]
    [request] = seen
    assert maps.get(made["metadata"]["name"]).ok == made
    del made["metadata"]["resourceVersion"]
    kinds = {"group": "", "version": "v1", "kind": "ConfigMap"}
    resources = {"group": "", "version": "v1", "resource": "configmaps"}
    assert request | {"uid": ""} == {
        "uid": "",
        "kind": kinds,
        "requestKind": kinds,
        "resource": resources,
        "requestResource": resources,
        "name": made["metadata"]["name"],
        "namespace": namespace,
        "operation": "CREATE",
        "userInfo": {"username": "ann", "groups": ["system:masters", "system:authenticated"]},
        "object": made,
        "oldObject": None,
        "dryRun": False,
        "options": {"apiVersion": "meta.k8s.io/v1", "kind": "CreateOptions"},
    }


def test_each_verb_is_told_as_its_operation(register, kind):
    seen, maps = [], kind("configmaps")
    register("validating", (noting(seen), {}))
    assert maps.create(configmap("a"), dryRun="All").ok
    first = maps.apply("m", configmap("a", {"n": "1"}))
    assert (first.code, maps.apply("m", configmap("a", {"n": "1"})).ok) == (201, first.ok)
    assert maps.patch("a", {"data": {"n": "2"}}).ok
    assert maps.replace("a", first.ok).code == 409
    assert maps.delete("a").ok

    def number(body):
        return body and body.get("data", {}).get("n")

    told = [
        (it["operation"], it["dryRun"], number(it["oldObject"]), number(it["object"]))
        for it in seen
    ]
    assert told == [
        ("CREATE", True, None, None),
        ("CREATE", False, None, "1"),
        ("UPDATE", False, "1", "1"),
        ("UPDATE", False, "1", "2"),
        ("DELETE", False, "2", None),
    ]


def test_a_denial_stops_the_writes_that_are_selected(register, kind):
    def deny(request):
        status = json.loads(request["object"]["data"]["status"])
        return {"allowed": False, "status": status, "warnings": ["careful"]}

    selector = {"matchExpressions": [{"key": "checked", "operator": "Exists"}]}
    register("validating", (deny, {"objectSelector": selector}))
    for status, code, ending in [
        ({"code": 403, "message": "no"}, 403, ": no"),
        ({}, 400, " without explanation"),
    ]:
        body = configmap("a", {"status": json.dumps(status)}, labels={"checked": ""})
        reply = kind("configmaps").create(body)
        assert (reply.code, reply.warnings) == (code, ['299 - "careful"'])
        assert (
            reply.body["message"]
            == f'admission webhook "h0.example.com" denied the request{ending}'
        )
    assert kind("configmaps", namespace="default").create(body, dryRun="All").ok
    assert kind("configmaps").create(configmap("a")).code == 201


def test_rules_tell_subresources_apart(register, kind):
    seen, deployments = [], kind("deployments", "apps")
    scaling = {"rules": rules("deployments/scale", group="apps")}
    register("mutating", (lambda _: patching("/spec/replicas", 7), scaling))
    updating = {"rules": rules("deployments/*", group="apps", operations=["UPDATE"])}
    register("validating", (noting(seen), updating))
    assert deployments.create(deployment("a")).ok
    assert deployments.patch("a/status", {"status": {"replicas": 1}}).ok
    assert deployments.patch("a/scale", {"spec": {"replicas": 2}}).ok
    assert deployments.get("a").ok["spec"]["replicas"] == 7
    told = [(it["subResource"], it["kind"]["kind"], it["object"]["kind"]) for it in seen]
    # The real server may review a write again.
    assert list(dict.fromkeys(told)) == [
        ("status", "Deployment", "Deployment"),
        ("scale", "Scale", "Scale"),
    ]


def test_a_failed_call_follows_the_failure_policy(register, hooks, kind):
    released = threading.Event()
    distrusted = {"clientConfig": hooks.config(lambda _: ALLOW, authority="self-signed")}
    cases = {
        "slow": (lambda _: released.wait(TIMEOUT) and ALLOW, {"timeoutSeconds": 1}),
        "confused": (lambda _: ALLOW | {"uid": "another"}, {}),
        "distrusted": (None, distrusted),
        "ignored": (None, distrusted | {"failurePolicy": "Ignore"}),
    }
    for name, (handler, fields) in cases.items():
        cases[name] = (handler, fields | {"objectSelector": {"matchLabels": {"case": name}}})
    register("validating", *cases.values())
    *failed, ignored = [
        kind("configmaps").create(configmap(it, labels={"case": it})) for it in cases
    ]
    released.set()
    assert ignored.code == 201
    for at, reply in enumerate(failed):
        assert reply.refusal == (500, "InternalError")
        start = f'Internal error occurred: failed calling webhook "h{at}.example.com": '
        assert reply.body["message"].startswith(start)


def test_a_write_during_a_review_is_not_lost(api, register, kind):
    maps, calls = kind("configmaps"), iter([True])

    def interfere(_):
        if next(calls, False):
            with contextlib.closing(api.another()) as other:
                assert Collection(other, maps.path).patch("a", {"data": {"b": "2"}}).ok
        return ALLOW

    assert maps.create(configmap("a")).ok
    register("validating", (interfere, {}))
    assert maps.patch("a", {"data": {"a": "1"}}).ok["data"] == {"a": "1", "b": "2"}


def test_a_conversion_webhook_serves_each_version(api, hooks, register, namespace):
    fields, broken, seen = {"v1": "size", "v2": "count"}, [], []
    group = "convert.example.com"

    def convert(request):
        wanted = request["desiredAPIVersion"]
        objects = [
            it | {"apiVersion": wanted, "spec": {fields[wanted[-2:]]: max(it["spec"].values())}}
            for it in request["objects"]
        ]
        result = {"status": "Failure", "message": "no"} if broken else {"status": "Success"}
        return {"result": result, "convertedObjects": objects}

    definition = crd(group, "Flock", versions=list(fields))
    webhook = {"conversionReviewVersions": ["v1"], "clientConfig": hooks.config(convert)}
    definition["spec"]["conversion"] = {"strategy": "Webhook", "webhook": webhook}
    api.define(definition)
    old, new = (
        Collection(api, f"/apis/{group}/{it}/namespaces/{namespace}/flocks") for it in fields
    )
    register("validating", (noting(seen), {"rules": rules("flocks", group=group, versions=["v1"])}))
    flock = {"apiVersion": f"{group}/v2", "kind": "Flock", "metadata": {"name": "a"}}
    with new.watch(resourceVersion="0") as events:
        assert new.create(flock | {"spec": {"count": 1}}).ok["spec"] == {"count": 1}
        assert old.get("a").ok["spec"] == {"size": 1}
        assert old.patch("a", {"spec": {"size": 2}}).ok
        assert new.patch("a", {"spec": {"count": 3}}).ok["metadata"]["generation"] == 3
        assert [next(events)["object"]["spec"] for _ in range(3)] == [
            {"count": it} for it in (1, 2, 3)
        ]
    # The real server asks again if it first tried a write on a stale object.
    assert {it["object"]["spec"]["size"] for it in seen} == {1, 2, 3}
    assert [it["spec"] for it in new.list().ok["items"]] == [{"count": 3}]

    broken.append(True)
    assert old.get("a").ok["spec"] == {"size": 3}
    failed = new.get("a")
    assert failed.code == 500
    assert f"conversion webhook for {group}/v1, Kind=Flock failed: no" in failed.body["message"]
    broken.clear()
    assert new.delete("a").ok
    assert api.send("DELETE", f"{DEFINITIONS}/flocks.{group}").ok


@only_fake
@pytest.mark.parametrize("host", ["127.1", "[::ffff:127.0.0.1]"])
def test_only_a_plain_loopback_address_is_dialled(register, hooks, kind, host):
    """Either host would lead to this test's own server, if it were looked up or dialled."""
    register("validating", (None, {"clientConfig": hooks.config(lambda _: ALLOW, host=host)}))
    reply = kind("configmaps").create(configmap("a"))
    assert reply.code == 500
    assert reply.body["message"].endswith("the fake cluster calls only loopback addresses")


@only_fake
def test_a_service_that_was_never_served_is_skipped(register, kind):
    register("mutating", (None, {"clientConfig": {"service": {"namespace": "ops", "name": "a"}}}))
    reply = kind("configmaps").create(configmap("a"))
    [warning] = reply.warnings
    assert reply.code == 201
    assert "nothing serves the Service ops/a" in warning
