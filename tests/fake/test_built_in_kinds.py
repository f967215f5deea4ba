"""Each built-in kind gets the same requests on the fake and on the real server.

DECKWATCH_FAKE_SEEDS=2-9 runs other seeds.
"""

import itertools
import os
import re

import pytest

from tests.fake.mutations import KINDS, TYPES, Mutations, sample
from tests.fake.rest import APPLY, MERGE, STRATEGIC, Collection, differences
from tools import built_in_kinds
from tools.built_in_kinds import api_version, collection_path

FIRST, _, LAST = os.environ.get("DECKWATCH_FAKE_SEEDS", "1").partition("-")
STORED = {f"{api_version(it)}/{it['kind']}": it for it in KINDS if "update" in it["verbs"]}
_namespaces = (f"kinds-{number}" for number in itertools.count())

# Each of these is in docs/fake-differences.md.
STATUS_FROM_A_CONTROLLER = ["APIService", "CustomResourceDefinition", "FlowSchema", "ServiceCIDR"]
DELETED_IN_STEPS = ["Pod", "CustomResourceDefinition"]
REQUESTER = ["username", "uid", "groups", "extra"]


def comparable(reply):
    """A reply without what is random, and what the fake is known not to have."""
    warnings = [it for it in reply.warnings if re.search("unknown field|is deprecated in", it)]
    outcome = {"code": reply.code, "warnings": sorted(warnings)}
    body = reply.body
    if body["kind"] == "Status":
        return outcome
    if body["kind"] in STATUS_FROM_A_CONTROLLER:
        del body["status"]
        for entry in body["metadata"].get("managedFields", []):
            entry["fieldsV1"].pop("f:status", None)
    if body["kind"] == "CertificateSigningRequest":
        body["spec"] = {key: it for key, it in body["spec"].items() if key not in REQUESTER}
    metadata = body["metadata"]
    metadata["managedFields"] = {
        f"{it['manager']} {it['operation']} {it.get('subresource', '')}": it["fieldsV1"]
        for it in metadata.get("managedFields", [])
        if it["manager"] in ("tester", "one", "two")
    }
    del metadata["resourceVersion"]
    return outcome | {"body": masked(body, metadata["uid"])}


def masked(value, uid):
    if isinstance(value, dict):
        times = ("creationTimestamp", "deletionTimestamp", "lastPhaseTransitionTime")
        return {key: key in times or masked(it, uid) for key, it in value.items()}
    if isinstance(value, list):
        return [masked(it, uid) for it in value]
    return "the uid" if value == uid else value


class Both:
    """One kind, in a new namespace of each server."""

    def __init__(self, kind, fake_api, real_api):
        self.found = []
        self._kind, self._namespace = kind, next(_namespaces)
        self._numbers = itertools.count(1)
        self._names = []
        path = collection_path(kind, self._namespace)
        self._fake, self._real = Collection(fake_api, path), Collection(real_api, path)
        for api in fake_api, real_api:
            assert api.send(
                "POST", "/api/v1/namespaces", {"metadata": {"name": self._namespace}}
            ).ok

    def sample(self):
        body = sample(self._kind, self._namespace, next(self._numbers))
        self._names.append(body["metadata"]["name"])
        return body

    def send(self, what, request, may_be_invalid=False):
        real, fake = request(self._real), request(self._fake)
        # The fake has only some of the rules of validation.
        if not (may_be_invalid and real.code == 422):
            messages = [it.body["message"][-300:] for it in (fake, real) if it.code >= 400]
            found = differences(comparable(fake), comparable(real))
            self.found += [f"{what}: {it} {messages or ''}" for it in found]
        return real.code

    def clean_up(self):
        for name in self._names:
            if self._real.delete(name).body.get("metadata", {}).get("finalizers"):
                self._real.patch(name, {"metadata": {"finalizers": None}})


@pytest.fixture(params=STORED)
def kind(request):
    return STORED[request.param]


@pytest.fixture
def both(kind, fake_api, real_api):
    both = Both(kind, fake_api, real_api)
    yield both
    both.clean_up()


def test_a_valid_object_lives_the_same_life_on_both(both):
    body, applied, absent = both.sample(), both.sample(), both.sample()
    name = body["metadata"]["name"]
    labels = {"metadata": {"labels": {"a": "b"}}}
    assert both.send("create", lambda it: it.create(body)) == 201
    both.send("strategic patch", lambda it: it.patch(name, body | labels, STRATEGIC))
    both.send("status", lambda it: it.get(f"{name}/status"))
    both.send("replace with no version", lambda it: it.replace(name, body))
    if body["kind"] not in DELETED_IN_STEPS:
        both.send("delete", lambda it: it.delete(name))
    assert both.send("apply", lambda it: it.apply("one", applied)) == 201
    both.send("apply as another", lambda it: it.apply("two", applied))
    both.send("replace what is absent", lambda it: it.replace(absent["metadata"]["name"], absent))
    assert not both.found, "\n".join(both.found)


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_mutated_objects_get_the_same_answers_from_both(both, kind, seed):
    mutations = Mutations(kind, seed)

    def create(mutate, may_be_invalid=False, **query):
        body = mutate(both.sample())
        both.send(f"create {mutate.__name__}", lambda it: it.create(body, **query), may_be_invalid)

    def patch(body, mutate, media, **query):
        name, body = body["metadata"]["name"], mutate(body)
        request = lambda it: it.patch(name, body, media, fieldManager="one", **query)  # noqa: E731
        both.send(f"{media} {mutate.__name__}", request)

    for validation in "Strict", "Warn", "Ignore":
        create(mutations.unknown_field, fieldValidation=validation)
    for mutate in mutations.wrong_type, mutations.empty_values, mutations.decimal_points:
        create(mutate)
        patch(both.sample(), mutate, APPLY)
    create(mutations.missing_field, may_be_invalid=True)
    live = both.sample()
    both.send("create", lambda it: it.create(live))
    patch(live, mutations.wrong_type, MERGE)
    patch(live, mutations.unknown_field, MERGE, fieldValidation="Strict")
    assert not both.found, "\n".join(both.found)


def test_the_derived_kinds_are_those_of_the_test_server(collected_server):
    def unprobed(types):
        return {
            (name, key): [definition.get("atomic"), field | {"absent": None, "keepsZero": None}]
            for name, definition in types.items()
            for key, field in definition["fields"].items()
        }

    heading, kinds, types = built_in_kinds.describe(collected_server)
    advice = "run `python -m tools.built_in_kinds`"
    assert built_in_kinds.OUTPUT.read_text().startswith(heading), advice
    assert kinds == KINDS, advice
    assert unprobed(types) == unprobed(TYPES), advice
