"""What the fake does not implement, it refuses by name, and with no effect."""

import logging

import pytest

from tests.fake.bodies import DEFINITIONS, gadget
from tests.fake.rest import Collection
from tests.support.manifests import crd, pod
from tests.support.waiting import eventually_blocking

PODS = "/api/v1/namespaces/default/pods"
PROTOBUF = "application/vnd.kubernetes.protobuf"
TABLE = "application/json;as=Table;g=meta.k8s.io;v=v1"


@pytest.mark.parametrize(
    ("what", "method", "path", "options"),
    [
        ("protobuf", "POST", PODS, {"body": b"k8s\0", "media": PROTOBUF}),
        ("protobuf", "DELETE", f"{PODS}/a", {"headers": {"Accept": PROTOBUF}}),
        ("table", "GET", PODS, {"headers": {"Accept": TABLE}}),
        ("the log subresource", "GET", f"{PODS}/a/log", {}),
        ("/watch/ paths", "GET", "/api/v1/watch/pods", {}),
        ("/openapi/v2", "GET", "/openapi/v2", {}),
    ],
)
def test_a_request_that_it_cannot_serve_is_refused_by_name(fake_api, what, method, path, options):
    pods = Collection(fake_api, PODS)
    assert pods.create(pod("a")).code == 201
    before = pods.list()
    reply = fake_api.send(method, path, **options)
    assert 400 <= reply.code < 500
    assert reply.body["message"].startswith("the fake cluster does not implement")
    assert what in reply.body["message"]
    assert pods.list() == before


@pytest.mark.parametrize(
    ("keyword", "value"),
    [("pattern", r"^\Q1\E"), ("format", "isbn")],
)
def test_a_schema_rule_that_it_cannot_check_is_warned_of(fake_api, logs, keyword, value):
    definition = crd("example.com", "Bolt")
    schema = definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    schema["properties"] = {"size": {"type": "string", keyword: value}}
    bolts = Collection(fake_api, "/apis/example.com/v1/namespaces/default/bolts")
    bolt = {"apiVersion": "example.com/v1", "kind": "Bolt", "metadata": {"name": "a"}, "size": "1"}
    for reply in Collection(fake_api, DEFINITIONS).create(definition), bolts.create(bolt):
        [warning] = reply.warnings
        assert reply.code == 201
        assert warning.startswith(f'299 - "the fake cluster does not implement {keyword}')
    eventually_blocking(lambda: f"does not implement {keyword}" in logs(logging.WARNING))


@pytest.mark.parametrize("rule", ["self.all(i, v, v > i)", "self.exists(it, it.a == 1)"])
def test_a_cel_rule_that_it_cannot_evaluate_is_warned_of(fake_api, logs, rule):
    definition = crd("example.com", "Bolt")
    schema = definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    schema["properties"] = {
        "parts": {"type": "array", "x-kubernetes-validations": [{"rule": rule}]}
    }
    assert Collection(fake_api, DEFINITIONS).create(definition).code == 201
    bolt = {"apiVersion": "example.com/v1", "kind": "Bolt", "metadata": {"name": "a"}}
    bolts = Collection(fake_api, "/apis/example.com/v1/namespaces/default/bolts")
    reply = bolts.create(bolt | {"parts": [{}, {"a": 1}]})
    [warning] = reply.warnings
    assert reply.code == 201
    assert f"does not implement the rule {rule}" in warning
    eventually_blocking(lambda: rule in logs(logging.WARNING))


def test_a_schema_that_it_checks_in_full_brings_no_warning(fake_api):
    gadgets = Collection(fake_api, "/apis/example.com/v1/namespaces/default/gadgets")
    reply = gadgets.create(gadget("a", code="a1"))
    assert (reply.code, reply.warnings) == (201, [])
