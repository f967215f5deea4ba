"""A CRD's CEL rules, patterns and formats. Every test runs on the fake and on the real server."""

from collections.abc import Callable, Iterator
from typing import Any

import pytest

from tests.fake.bodies import DEFINITIONS
from tests.fake.rest import Collection, Reply
from tests.support.manifests import crd
from tests.support.waiting import eventually_blocking

Json = dict[str, Any]

NAME = "valves.rules.example.com"
TEXT, WHOLE = {"type": "string", "maxLength": 64}, {"type": "integer"}
INVALID = "FieldValueInvalid"


def ruled(schema: Json, rule: str, **options: Any) -> Json:
    return schema | {"x-kubernetes-validations": [{"rule": rule, **options}]}


def record(**properties: Json) -> Json:
    return {"type": "object", "properties": properties}


def many(item: Json, sort: str = "atomic") -> Json:
    keys = {"x-kubernetes-list-map-keys": ["name"]} if sort == "map" else {}
    return {"type": "array", "maxItems": 8, "items": item, "x-kubernetes-list-type": sort} | keys


def shaped(name: str) -> Json:
    return TEXT | {"format": name}


RANGE = record(low=WHOLE, high=WHOLE)
GROWING = record(name=TEXT, size=ruled(WHOLE, "self >= oldSelf")) | {"required": ["name"]}
FIRST_OR_SAME = "oldSelf.hasValue() ? self == oldSelf.value() : self == 1"

# A field's schema, a value that fits it, and one that does not.
VALUES: dict[str, tuple[Json, Any, Any]] = {
    "order": (ruled(RANGE, "self.low <= self.high"), {"low": 1, "high": 1}, {"low": 2, "high": 1}),
    "absent": (ruled(RANGE, "self.low > 0"), {"low": 1}, {}),
    "optional": (ruled(RANGE, "self.?low.orValue(1) > 0"), {"low": 1}, {"low": 0}),
    "null": (
        ruled(record(a=TEXT | {"nullable": True}), "!has(self.a)"),
        {"a": None},
        {"a": ""},
    ),
    "escaped": (
        ruled(record(**{"a-b": TEXT, "namespace": TEXT}), "self.a__dash__b == self.__namespace__"),
        {"a-b": "x", "namespace": "x"},
        {"a-b": "x", "namespace": "y"},
    ),
    "keys": (
        ruled({"type": "object", "additionalProperties": TEXT}, "'a-b' in self"),
        {"a-b": ""},
        {"a": ""},
    ),
    "unique": (ruled(many(WHOLE), "self.all(a, self.exists_one(b, a == b))"), [1, 2], [1, 1]),
    "sorted": (ruled(many(WHOLE), "self.isSorted() && self.sum() < 9"), [1, 2], [2, 1]),
    "letters": (ruled(TEXT, "size(self) == 2 && self.size() == 2"), "éé", "é"),
    "digits": (ruled(TEXT, r"self.matches('^\\d+$')"), "12", "١٢"),
    "split": (ruled(TEXT, "self.split('/')[0].lowerAscii() == 'a'"), "A/b", "b/a"),
    "number": (ruled({"type": "number"}, "self * 0.5 < 1.0"), 1, 2),
    "either": (
        ruled({"x-kubernetes-int-or-string": True}, "type(self) == int ? self > 0 : self == 'all'"),
        "all",
        0,
    ),
    "duration": (ruled(shaped("duration"), "self < duration('1h')"), "59m", "61m"),
    "time": (
        ruled(shaped("date-time"), "self < timestamp('2020-01-01T00:00:00Z')"),
        "2020-01-01T00:30:00+01:00",
        "2020-01-01T00:30:00Z",
    ),
    "quantity": (ruled(TEXT, "quantity(self).isLessThan(quantity('1Gi'))"), "1G", "2G"),
    "address": (ruled(TEXT, "isIP(self) && cidr('10.0.0.0/8').containsIP(self)"), "10.0.0.1", "a"),
    "url": (ruled(TEXT, "isURL(self) && url(self).getPort() == '8'"), "https://a:8/b", "a/b"),
    "first": (ruled(WHOLE, FIRST_OR_SAME, optionalOldSelf=True), 1, 2),
    "unicode": (TEXT | {"pattern": r"^\pL[\w[]$"}, "é[", "éé"),
    "uri": (shaped("uri"), "/a", "a"),
    "hostname": (shaped("hostname"), "a-1.example.com", "a..com"),
}

# A field's schema, its first value, a change that is allowed, and one that is not.
CHANGES: dict[str, tuple[Json, Any, Any, Any]] = {
    "growing": (ruled(WHOLE, "self >= oldSelf"), 2, 3, 1),
    "once": (ruled(WHOLE, FIRST_OR_SAME, optionalOldSelf=True), 1, 1, 2),
    "set": (ruled(many(TEXT, "set"), "self == oldSelf"), ["a", "b"], ["b", "a"], ["a"]),
    "keyed": (
        many(GROWING, "map"),
        [{"name": "a", "size": 5}],
        [{"name": "b", "size": 1}, {"name": "a", "size": 5}],
        [{"name": "a", "size": 4}],
    ),
}

TOLD = ruled(
    RANGE,
    "self.low < 5",
    messageExpression="self.low == 7 ? 'low is 7' : 'low is high'",
    fieldPath=".low",
    reason="FieldValueForbidden",
)


def definition(**fields: Json) -> Json:
    body = crd("rules.example.com", "Valve")
    status = ruled(RANGE, "self.low >= 0", message="no debts")
    schema = ruled(record(spec=record(**fields), status=status), "self.metadata.name != 'root'")
    body["spec"]["versions"][0] |= {
        "schema": {"openAPIV3Schema": schema},
        "subresources": {"status": {}},
    }
    return body


def valve(name: str, **spec: Any) -> Json:
    kind = {"apiVersion": "rules.example.com/v1", "kind": "Valve"}
    return kind | {"metadata": {"name": name}, "spec": spec}


@pytest.fixture(params=["fake", "real"])
def definitions(request: pytest.FixtureRequest) -> Iterator[Collection]:
    collection = Collection(request.getfixturevalue(f"{request.param}_api"), DEFINITIONS)
    yield collection
    collection.delete(NAME)
    eventually_blocking(lambda: collection.get(NAME).code == 404)


@pytest.fixture
def define(definitions: Collection) -> Callable[..., Collection]:
    def install(**fields: Json) -> Collection:
        definitions.api.define(definition(**fields))
        return Collection(definitions.api, "/apis/rules.example.com/v1/namespaces/default/valves")

    return install


def outcome(reply: Reply) -> tuple[int, list[str]]:
    """Its code, and the field of `spec` that it blames or any warning."""
    if reply.code != 422:
        return reply.code, list(reply.warnings)
    return 422, [reply.causes[0][1].split(".")[1].split("[")[0]]


def test_rules_judge_values_changes_and_status(define):
    valves = define(told=TOLD, **{name: it[0] for name, it in (VALUES | CHANGES).items()})
    for name, (_, good, bad) in VALUES.items():
        assert outcome(valves.create(valve(name, **{name: bad}))) == (422, [name])
        assert outcome(valves.create(valve(name, **{name: good}))) == (201, [])
    for name, (_, first, good, bad) in CHANGES.items():
        assert outcome(valves.create(valve(name, **{name: first}))) == (201, [])
        assert outcome(valves.patch(name, {"spec": {name: bad}})) == (422, [name])
        assert outcome(valves.patch(name, {"spec": {name: good}})) == (200, [])

    assert valves.create(valve("unset", optional={})).code == 201
    told = valves.create(valve("told", told={"low": 7}))
    assert told.causes == [("FieldValueForbidden", "spec.told.low")]
    assert told.body["message"].endswith("spec.told.low: Forbidden: low is 7")
    root = valves.create(valve("root"))
    assert root.causes == [(INVALID, "<nil>")]
    assert root.body["message"].endswith("failed rule: self.metadata.name != 'root'")
    status = valves.patch("order/status", {"status": {"low": -1}})
    assert status.causes == [(INVALID, "status")]
    assert status.body["message"].endswith("no debts")
    assert valves.patch("order/status", {"status": {"low": 0}}).code == 200


def test_an_older_object_gains_defaults_and_keeps_values_that_new_rules_forbid(define, definitions):
    valves = define(a=WHOLE, b=WHOLE, c=WHOLE)
    assert valves.create(valve("old", a=9, b=9, c=1)).ok
    stricter = definition(
        a=WHOLE | {"maximum": 5}, b=ruled(WHOLE, "self <= 5"), c=WHOLE, d=WHOLE | {"default": 4}
    )
    assert definitions.patch(NAME, {"spec": stricter["spec"]}).ok
    eventually_blocking(lambda: valves.get("old").ok["spec"].get("d") == 4)
    assert valves.patch("old", {"spec": {"c": 2}}).code == 200
    for field in "ab":
        assert outcome(valves.patch("old", {"spec": {field: 8}})) == (422, [field])


def test_a_rule_that_cannot_be_compiled_refuses_its_definition(definitions):
    for schema, field in [
        (ruled(WHOLE, "self >"), "x-kubernetes-validations[0].rule"),
        (ruled(WHOLE, " "), "x-kubernetes-validations[0].rule"),
        (
            ruled(WHOLE, "true", messageExpression="'a"),
            "x-kubernetes-validations[0].messageExpression",
        ),
        (many(ruled(WHOLE, "self == oldSelf")), "items.x-kubernetes-validations[0].rule"),
    ]:
        reply = definitions.create(definition(a=schema))
        root = "spec.validation.openAPIV3Schema.properties[spec].properties[a]"
        assert (reply.code, reply.causes[0][1]) == (422, f"{root}.{field}")
