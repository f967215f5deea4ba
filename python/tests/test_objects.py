import json
from collections.abc import Mapping

import pytest

import deckwatch
from tests.support.events import take
from tests.support.manifests import configmap, widget
from tests.support.waiting import TIMEOUT


@pytest.fixture(params=["list", "streaming list", "watch"])
def delivered(request, kubeconfig, namespace):
    """Stores a body, and returns it as stored and as it arrived, by each of the three routes."""

    async def deliver(resource, body):
        streaming_lists = request.param == "streaming list"
        async with deckwatch.connect(kubeconfig, streaming_lists=streaming_lists) as cluster:
            if request.param != "watch":
                stored = resource.create(body)
            watch = cluster.watch(resource.plural, namespace=namespace)
            await watch.synced(timeout=TIMEOUT)
            if request.param == "watch":
                stored = resource.create(body)
            [event] = await take(watch.subscribe(), 1)
            return stored, event.object

    return deliver


async def test_an_object_is_a_read_only_mapping_of_plain_values(synced, configmaps, namespace):
    stored = configmaps.create(configmap("a", {"app": "web"}, text="x"))
    found = (await synced()).get("a")
    assert isinstance(found, deckwatch.Object) and isinstance(found, Mapping)
    assert dict(found) == found.to_dict() == json.loads(found.json) == stored
    assert (len(found), set(found)) == (len(stored), set(stored))
    assert type(found.json) is bytes and type(found["metadata"]) is dict
    assert type(found["metadata"]["managedFields"]) is list
    assert (found.name, found.namespace, found.key) == ("a", namespace, f"{namespace}/a")
    assert found.uid == stored["metadata"]["uid"]
    assert found.resource_version == stored["metadata"]["resourceVersion"]
    assert found.labels == {"app": "web"}
    assert "spec" not in found and found.get("spec", 1) == 1
    with pytest.raises(KeyError):
        found["spec"]
    with pytest.raises(TypeError):
        found["data"] = {}


async def test_changing_a_decoded_field_reaches_nothing_else(synced, configmaps):
    stored = configmaps.create(configmap("a", text="x"))
    watch = await synced()
    found = watch.get("a")
    found["data"]["text"] = "changed"
    found.to_dict()["data"].clear()
    assert found.to_dict() == json.loads(found.json) == stored
    assert watch.get("a")["data"] == {"text": "x"}


async def test_a_million_escaped_characters_arrive_whole(delivered, configmaps):
    _, found = await delivered(configmaps, configmap("a", text="<" * 1_000_000))
    text = found["data"]["text"]
    assert (len(text), set(text)) == (1_000_000, {"<"})


async def test_characters_split_between_reads_arrive_whole(delivered, configmaps):
    # Nine bytes a round, so reads whose size is a power of two end at every offset inside one.
    text = "é€😀" * 40_000
    _, found = await delivered(configmaps, configmap("a", text=text))
    intact = found["data"]["text"] == text
    assert intact


async def test_numbers_and_unknown_fields_are_exact(delivered, widgets):
    spec = {
        "integers": [9007199254740993, 2**63 - 1, -(2**63), 0],
        "floats": [0.1, 1e-7, 1.7976931348623157e308],
        "others": [None, True, "", [], {}, '\x00\n\u2028"\\'],
        'odd "key" <é>': {"metadata": {"name": "decoy"}},
    }
    stored, found = await delivered(widgets, widget("a", **spec) | {"<novel>": 1})
    assert found["spec"] == spec
    assert type(found["spec"]["integers"][0]) is int
    assert (found.name, found["<novel>"]) == ("a", 1)
    assert found.to_dict() == json.loads(found.json) == stored


async def test_deep_nesting_arrives_whole(delivered, widgets):
    nested = "bottom"
    for _ in range(200):
        nested = [nested]
    _, found = await delivered(widgets, widget("a", nested=nested))
    assert found["spec"] == found.to_dict()["spec"] == {"nested": nested}
