"""An object's fields are made from those of earlier ones. Nothing of that may show."""

import json
import random

import pytest

from deckwatch import Object

SCALARS = [1, 12, -1.5, 1e300, 2**63, True, False, None, "", "a", 'é"\\\n', "long" * 9, "]", "}"]
KEYS = ["a", "ab", "b", 'k:{"name":"x"}', "é", ""]


def made_up(draw, depth=3):
    sort = draw.choice(["scalar", "list", "dict", "dict"] if depth else ["scalar"])
    if sort == "scalar":
        return draw.choice(SCALARS)
    if sort == "list":
        return [made_up(draw, depth - 1) for _ in range(draw.randrange(4))]
    return {key: made_up(draw, depth - 1) for key in draw.sample(KEYS, draw.randrange(4))}


def alike(draw, value):
    if draw.random() < 0.1:
        return made_up(draw, 2)
    if isinstance(value, list):
        return [alike(draw, it) for it in value if draw.random() > 0.05]
    if isinstance(value, dict):
        return {key: alike(draw, it) for key, it in value.items() if draw.random() > 0.05}
    return value


def containers(value):
    inner = value.values() if isinstance(value, dict) else value
    return [value] + [
        it for each in inner if isinstance(each, dict | list) for it in containers(each)
    ]


def pod(spec, **options):
    body = {"metadata": {"name": "a"}, "spec": spec}
    return Object(json.dumps(body, **{"separators": (",", ":")} | options).encode())


@pytest.mark.parametrize("seed", range(20))
def test_each_object_reads_as_its_own_text_and_edits_whatever_is_kept_of_others(seed):
    draw = random.Random(seed)
    spec, expected, kept = made_up(draw), [], []
    for _ in range(300):
        spec = alike(draw, spec) or made_up(draw)
        read = pod({"in": spec}, ensure_ascii=draw.random() < 0.5)
        assert json.dumps(read["spec"]) == json.dumps({"in": spec})
        part = draw.choice(containers(read["spec"]))
        if draw.random() < 0.15:
            part.clear() if draw.random() < 0.5 else part.__init__([("new", 1)])
        elif draw.random() < 0.15:
            kept.append((part, json.dumps(part)))
        del part
        expected.append((read, json.dumps(read["spec"])))
    assert all(json.dumps(part) == text for part, text in kept)
    assert all(json.dumps(read["spec"]) == text for read, text in expected)


def test_the_dicts_of_a_field_that_nobody_kept_serve_the_next_object():
    first, second = pod({"a": {"b": 1}}), pod({"a": {"b": 2}})
    places = [id(it["spec"]["a"]) for it in (first, second)]
    assert places[0] == places[1]
    assert (first["spec"], second["spec"]) == ({"a": {"b": 1}}, {"a": {"b": 2}})


def test_a_part_that_is_kept_still_belongs_to_its_object():
    first = pod({"a": [1]})
    part = first["spec"]["a"]
    assert [pod({"a": [2]})["spec"] for _ in range(20)] == [{"a": [2]}] * 20
    part.append(3)
    assert first["spec"] == {"a": [1, 3]}


def test_spaces_repeated_keys_and_deep_nesting_are_read_too():
    assert pod({"a": [1, {"b": 2}]}, indent=1)["spec"] == {"a": [1, {"b": 2}]}
    assert Object(b'{"metadata":{"name":"a"},"spec":{"a":1,"a":2}}')["spec"] == {"a": 2}
    deep = json.loads("[" * 50 + "]" * 50)
    assert pod(deep)["spec"] == deep
