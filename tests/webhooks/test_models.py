"""A mutating webhook takes effect or is refused, and erases nothing. A denial is shown whole."""

import asyncio
from dataclasses import dataclass

import pydantic
import pytest

import deckwatch
from tests.support.clients import RELEASES, official_client
from tests.support.controllers import running
from tests.support.manifests import widget
from tests.support.stepping import stepping
from tests.support.waiting import TIMEOUT, eventually


@dataclass
class Spec:
    size: int


@dataclass
class Widget:
    spec: Spec


class PydanticSpec(pydantic.BaseModel):
    size: int


class PydanticWidget(pydantic.BaseModel):
    spec: PydanticSpec


def edit(request):
    request.object["spec"]["size"] = 2


@pytest.fixture
def admitted(hooks, serve, caller, register, namespace):
    """Has the real server call `handler` on each write, and gives that resource."""

    async def start(handler, group, plural, trial):
        seen = asyncio.Event()

        @hooks.mutate("/mutate")
        async def mutate(request):
            return seen.set() if request.dry_run else handler(request)

        async def until_called():
            while not seen.is_set():
                await resource.create(trial, dry_run=True)

        await serve(hooks)
        rule = {"apiGroups": [group], "apiVersions": ["v1"], "resources": [plural]}
        fields = {"rules": [rule | {"operations": ["CREATE", "UPDATE"]}], "timeoutSeconds": 30}
        register("mutating", {(caller.port, "mutate"): fields})
        resource = serve.cluster.resource(f"{plural}.{group}".rstrip("."), namespace=namespace)
        await asyncio.wait_for(until_called(), TIMEOUT)
        return resource

    return start


@pytest.mark.parametrize(
    "handler",
    [edit, lambda _: Widget(Spec(2)), lambda _: PydanticWidget(spec=PydanticSpec(size=2))],
    ids=["in-place", "dataclass", "pydantic"],
)
async def test_a_change_takes_effect_and_other_fields_stay(admitted, widgets, handler):
    resource = await admitted(handler, "example.com", "widgets", widget("trial", size=1))
    await resource.create(widget("a", size=1, hidden="kept"))
    assert widgets.get("a")["spec"] == {"size": 2, "hidden": "kept"}


async def test_an_answer_that_is_only_a_part_is_refused(admitted, widgets):
    part = {"spec": {"size": 2}}
    resource = await admitted(lambda _: part, "example.com", "widgets", widget("trial", size=1))
    with pytest.raises(deckwatch.Error, match="denied the request"):
        await resource.create(widget("a", size=1, hidden="kept"))
    assert widgets.names() == []


async def test_a_denial_is_shown_whole_but_for_a_secrets_value(admitted):
    def deny(request):
        password = request.object["data"]["password"]
        raise deckwatch.Deny(f'labels {{"team"}} are required, got [a]; {password} is weak')

    secrets = await admitted(deny, "", "secrets", {"metadata": {"name": "trial"}})
    with pytest.raises(deckwatch.ForbiddenError) as caught:
        await secrets.create({"metadata": {"name": "db"}, "stringData": {"password": "hunter2"}})
    assert 'labels {"team"} are required, got [a]; … is weak' in str(caught.value)


async def test_an_apply_that_a_webhook_rewrites_is_sent_once(
    admitted, serve, configmaps, widgets, namespace, requests
):
    def double(request):
        request.object["spec"]["size"] *= 2

    await admitted(double, "example.com", "widgets", widget("trial", size=1))
    configmaps.create({"metadata": {"name": "owner"}})
    cluster = serve.cluster
    controller = cluster.controller(cluster.watch("configmaps", namespace=namespace))
    controller.owns(cluster.watch("widgets.example.com", namespace=namespace))
    async with stepping(cluster, controller, "owner") as step:
        for _ in range(3):
            assert (await step(lambda ctx: ctx.apply(widget("a", size=1))))["spec"] == {"size": 2}
    assert len([it for it in requests.all("widgets", "patch") if it.path.endswith("/a")]) == 1


async def test_a_finalizer_that_a_webhook_strips_is_retried_with_backoff_and_a_warning(
    admitted, serve, widgets, namespace, requests, logs
):
    def strip(request):
        request.object["metadata"].pop("finalizers", None)

    resource = await admitted(strip, "example.com", "widgets", widget("trial"))
    await resource.create(widget("a"))
    watch = serve.cluster.watch("widgets.example.com", namespace=namespace)
    controller = serve.cluster.controller(watch, backoff=60)
    controller.finalize("example.com/cleanup")(lambda obj, ctx: None)
    async with running(serve.cluster, controller):
        await eventually(lambda: "a webhook or an admission policy removes it" in logs())
        await resource.create(widget("b"))
        await eventually(lambda: logs().count("cannot store the finalizer") == 2)
    assert len([it for it in requests.all("widgets", "patch") if it.path.endswith("/a")]) == 1


@pytest.mark.parametrize("release", RELEASES)
async def test_a_handler_can_answer_with_the_official_clients_model(admitted, release):
    def handler(request):
        settings = deckwatch.decode(k8s.V1ConfigMap, request.object)
        settings.data["added"] = "yes"
        return settings

    with official_client(release) as k8s:
        resource = await admitted(handler, "", "configmaps", {"metadata": {"name": "trial"}})
        body = k8s.V1ConfigMap(metadata=k8s.V1ObjectMeta(name="a"), data={"given": "yes"})
        assert (await resource.create(body)).data == {"given": "yes", "added": "yes"}
