import base64
import logging
import traceback
from dataclasses import dataclass, field
from datetime import datetime, timezone

import pydantic
import pytest

import deckwatch
from tests.support.events import story, take, take_until
from tests.support.manifests import configmap, pod, widget
from tests.support.waiting import eventually


@dataclass
class Container:
    image: str
    image_pull_policy: str


@dataclass
class PodSpec:
    containers: list[Container]
    node_name: str | None = None
    node_selector: dict[str, str] = field(default_factory=dict)


@dataclass
class Pod:
    api_version: str
    spec: PodSpec


@dataclass
class Size:
    size: int


@dataclass
class DataclassWidget:
    spec: Size


class PydanticWidget(pydantic.BaseModel):
    spec: Size


class PydanticSecret(pydantic.BaseModel):
    data: dict[str, int]


def number(each):
    return int(each["data"]["number"])


async def test_a_function_maps_whatever_is_read(synced, configmaps):
    configmaps.create(configmap("a", number="1"))
    watch = await synced(decode=number, indexes={"name": "metadata.name"})
    assert watch.get("a") == 1
    assert watch.list() == watch.lookup("name", "a") == [1]
    assert dict(watch.group_by(lambda value: value % 2)) == {1: [1]}
    subscription = watch.subscribe(initial=False)
    configmaps.patch("a", {"data": {"number": "2"}})
    [event] = await take(subscription, 1)
    assert (event.old, event.object) == (1, 2)


async def test_dataclasses_nest_and_take_camel_case_fields(synced, pods):
    pods.create(pod("a", node="node-1"))
    pods.create(pod("b"))
    containers = [Container("web:1", "IfNotPresent")]
    assert (await synced("pods", decode=Pod)).list() == [
        Pod("v1", PodSpec(containers, "node-1")),
        Pod("v1", PodSpec(containers)),
    ]


@pytest.mark.parametrize(("fraction", "micros"), [("", 0), (".5", 500000), (".123456789", 123456)])
async def test_a_timestamp_may_have_a_fraction_of_any_length(synced, configmaps, fraction, micros):
    @dataclass
    class Stamped:
        data: dict[str, datetime]

    configmaps.create(configmap("a", at=f"2026-01-02T03:04:05{fraction}Z"))
    expected = datetime(2026, 1, 2, 3, 4, 5, micros, timezone.utc)
    assert (await synced(decode=Stamped)).list() == [Stamped({"at": expected})]


@pytest.mark.parametrize("model", [DataclassWidget, PydanticWidget])
async def test_one_misfit_does_not_stop_the_rest(synced, widgets, model):
    widgets.create(widget("a", size=1, unknown="field"))
    widgets.create(widget("misfit", colour="red"))
    widgets.create(widget("z", size=2))
    heard = []
    watch = await synced(
        "widgets",
        decode=model,
        on_invalid=lambda each, error: heard.append((each, error)),
        indexes={"kind": "kind"},
    )
    expected = [model(spec=Size(1)), model(spec=Size(2))]
    assert [event.object for event in await take(watch.subscribe(), 2)] == expected
    assert watch.list() == watch.lookup("kind", "Widget") == expected
    assert (len(watch), watch.get("misfit")) == (2, None)

    [(misfit, error)] = await eventually(lambda: heard)
    assert misfit["spec"] == {"colour": "red"}
    assert isinstance(error, deckwatch.InvalidError) and "misfit" in str(error)


async def test_an_object_is_deleted_when_it_stops_fitting_and_added_when_it_fits(
    synced, configmaps
):
    configmaps.create(configmap("a", number="1"))
    heard = []
    watch = await synced(decode=number, on_invalid=lambda each, _: heard.append(each["data"]))
    subscriptions = [watch.subscribe(), watch.subscribe()]
    for value in ("one", "two", "3", "four"):
        configmaps.patch("a", {"data": {"number": value}})
    configmaps.delete("a")
    configmaps.create(configmap("end", number="0"))

    for subscription in subscriptions:
        events = await take_until(subscription, "end")
        assert story(events) == [("added", "a"), ("deleted", "a")] * 2
        assert [event.object for event in events] == [1, 1, 3, 3]
    assert heard == [{"number": "one"}, {"number": "two"}, {"number": "four"}]


async def test_a_misfit_harms_no_other_watch(synced, configmaps):
    configmaps.create(configmap("a", number="one"))
    decoded, plain = await synced(decode=number), await synced()
    assert (len(decoded), len(plain)) == (0, 1)


def password_as_number(secret):
    return int(secret["data"]["password"])


@pytest.mark.parametrize("decode", [password_as_number, PydanticSecret])
async def test_a_secret_that_fails_to_decode_is_in_no_log_or_error(logs, synced, secrets, decode):
    encoded = base64.b64encode(b"hunter2-hunter2").decode()
    secrets.create({"metadata": {"name": "login"}, "data": {"password": encoded}})
    errors = []
    heard = await synced("secrets", decode=decode, on_invalid=lambda _, error: errors.append(error))
    unheard = await synced("secrets", decode=decode)
    assert heard.list() == unheard.list() == []

    [error] = await eventually(lambda: errors)
    await eventually(lambda: "login" in logs(logging.WARNING))
    assert encoded in str(error.original)
    assert error.__cause__ is None and error.__context__ is None
    shown = "".join([logs(), repr(error), *traceback.format_exception(error)])
    assert encoded not in shown and "hunter2" not in shown


async def test_on_invalid_hears_of_objects_that_nobody_reads(synced, configmaps):
    configmaps.create(configmap("before", number="x"))
    heard = []
    watch = await synced(decode=number, on_invalid=lambda each, _: heard.append(each.name))
    assert heard == ["before"]
    configmaps.create(configmap("after", number="y"))
    await eventually(lambda: heard == ["before", "after"])
    assert watch.list() == []


async def test_what_a_grouping_function_raises_is_logged_without_its_text(logs, synced, configmaps):
    configmaps.create(configmap("a", number="hunter2"))
    assert len((await synced()).group_by(number)) == 0
    assert "ValueError" in logs() and "hunter2" not in logs()
