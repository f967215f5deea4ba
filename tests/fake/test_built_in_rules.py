"""Built-in kinds get the same defaults and the same refusals from the fake and the real server."""

import itertools
import json

import pytest

from tests.fake.built_in_cases import INVALID, KINDS, NODE_PORT, SIZE, VALID
from tests.fake.rest import Collection, version
from tests.fake.test_differential import differences

ALLOCATED = {"clusterIP", "clusterIPs", "nodePort", "healthCheckNodePort", "uid"}
UNSTABLE = {"creationTimestamp", "resourceVersion", "managedFields", "finalizers"}
# Only the real server counts a DaemonSet's templates.
UNSTABLE |= {"deprecated.daemonset.template.generation"}
NUMBERS = itertools.count()


def edited(body, edit):
    body = json.loads(json.dumps(body))
    pod = "spec" if body["kind"] == "Pod" else "spec.template.spec"
    for path, value in edit.items():
        first, dot, rest = path.partition(".")
        first = {"pod": pod, "c": f"{pod}.containers.0"}.get(first, first)
        *steps, last = f"{first}{dot}{rest}".split(".")
        place = body
        for step in steps:
            place = place[int(step)] if step.isdigit() else place.setdefault(step, {})
        place[last] = json.loads(json.dumps(value))
        if value is None:
            del place[last]
    return body


def plain(kind):
    api_version, body = KINDS[kind]
    name = f"rules-{next(NUMBERS)}"
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}} | body


def collection(api, kind):
    api_version = KINDS[kind][0]
    root = "api" if api_version == "v1" else "apis"
    plural = {"Ingress": "ingresses", "NetworkPolicy": "networkpolicies"}.get(kind, f"{kind}s")
    return Collection(api, f"/{root}/{api_version}/namespaces/default/{plural.lower()}")


def comparable(value, aliases, key=""):
    """With aliases, by first sight, for what is random, so that a change of one still shows."""
    if isinstance(value, dict):
        members = {it: comparable(value[it], aliases, it) for it in sorted(set(value) - UNSTABLE)}
        return {name: it for name, it in members.items() if it not in ({}, None)}
    if isinstance(value, list):
        return [comparable(it, aliases, key) for it in value]
    is_random = key in ALLOCATED or key.endswith("controller-uid")
    return aliases.setdefault(value, f"#{len(aliases)}") if is_random and value != "None" else value


def outcomes(api, body, edits, verb):
    objects, aliases, stored = collection(api, body["kind"]), {}, None
    for edit in edits:
        body = edited(body, edit)
        name = body["metadata"]["name"]
        if verb == "apply":
            reply = objects.apply("tester", body)
        elif stored is None:
            reply = objects.create(body)
        else:
            # A Service is replaced by its manifest, which lacks what was allocated.
            whole = body if body["kind"] == "Service" else edited(stored, edit)
            reply = objects.replace(name, whole)
        if reply.code >= 300:
            causes = reply.causes if reply.code == 422 else []
            yield {"code": reply.code, "causes": " ".join(sorted(map(":".join, set(causes))))}
            break
        stored = reply.body
        outcome = {"code": reply.code, "stored": comparable(stored | {"status": {}}, aliases)}
        outcome["status"] = [stored.get("status", {}).get(it) for it in ("phase", "qosClass")]
        if verb == "apply":
            outcome["owned"] = [it["fieldsV1"] for it in stored["metadata"]["managedFields"]]
            again = objects.apply("tester", body)
            outcome["again"] = [again.code, again.body.get("spec") == stored.get("spec")]
        yield outcome
    if stored:
        objects.delete(name)


@pytest.mark.parametrize("kind", KINDS)
def test_each_case_has_the_same_outcome_on_both(fake_api, real_api, kind):
    runs = [(case, verb) for case in VALID for verb in ("create", "apply")]
    runs += [(case, "create") for case in INVALID]
    found = []
    for case, verb in runs:
        if case[0] == kind:
            body = plain(kind)
            fake, real = (list(outcomes(api, body, case[1:], verb)) for api in (fake_api, real_api))
            wrong = list(differences(fake, real))
            if len(real) != len(case) - 1 or (real[-1]["code"] == 422) != (case in INVALID):
                wrong.append(f"the case is in the wrong list: {real[-1]}")
            found += [f"{verb} {str(case)[:120]}: {it}" for it in wrong]
    assert not found, "\n".join(found)


@pytest.fixture(params=["fake_api", "real_api"])
def api(request):
    return request.getfixturevalue(request.param)


def test_an_address_or_a_node_port_is_given_to_one_service(api):
    services = collection(api, "Service")
    spec = services.create(edited(plain("Service"), NODE_PORT)).ok["spec"]
    same_address = edited(plain("Service"), {"spec.clusterIP": spec["clusterIP"]})
    assert services.create(same_address).causes == [("FieldValueInvalid", "spec.clusterIPs")]
    same_port = edited(plain("Service"), NODE_PORT | {"spec.ports": spec["ports"]})
    assert services.create(same_port).causes == [("FieldValueInvalid", "spec.ports[0].nodePort")]


def test_a_bound_claim_may_grow_and_not_shrink(api):
    claims = collection(api, "PersistentVolumeClaim")
    claim = claims.create(plain("PersistentVolumeClaim")).ok
    name = claim["metadata"]["name"]
    status = {"phase": "Bound", "capacity": {"storage": "1Gi"}}
    bound = claims.patch(f"{name}/status", {"status": status}).ok
    assert claims.replace(name, edited(bound, {SIZE: "1G"})).causes == [
        ("FieldValueForbidden", SIZE)
    ]
    # A real server also wants a StorageClass that allows it.
    assert claims.replace(name, edited(bound, {SIZE: "2Gi"})).code != 422


@pytest.mark.parametrize("kind", ["Deployment", "Service"])
def test_a_repeated_apply_keeps_the_version(api, kind):
    objects, body = collection(api, kind), plain(kind)
    assert version(objects.apply("tester", body).ok) == version(objects.apply("tester", body).ok)
