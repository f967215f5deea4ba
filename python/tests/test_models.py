"""The official client's models, and a team's own, serve every call."""

import asyncio
import logging
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pydantic
import pytest

import deckwatch
from deckwatch import InvalidError
from deckwatch._client_kinds import api_version_and_kind
from deckwatch.testing import FakeCluster
from tests.support.clients import RELEASES, official_client
from tests.support.controllers import reconcile_once
from tests.support.manifests import database, widget
from tests.support.waiting import TIMEOUT


@pytest.fixture(scope="module", params=RELEASES)
def k8s(request):
    with official_client(request.param) as client:
        assert hasattr(client.V1Pod, "model_fields") == (request.param == "current")
        yield client


def deployment(k8s, name="web"):
    probe = k8s.V1Probe(_exec=k8s.V1ExecAction(command=["true"]))
    container = k8s.V1Container(name="web", image="nginx", liveness_probe=probe)
    template = k8s.V1PodTemplateSpec(
        metadata=k8s.V1ObjectMeta(labels={"app": "web"}), spec=k8s.V1PodSpec(containers=[container])
    )
    selector = k8s.V1LabelSelector(match_labels={"app": "web"})
    spec = k8s.V1DeploymentSpec(selector=selector, template=template)
    return k8s.V1Deployment(metadata=k8s.V1ObjectMeta(name=name), spec=spec)


async def test_a_resource_and_a_watch_take_the_kind_from_the_class(k8s, cluster, namespace):
    deployments = cluster.resource(k8s.V1Deployment)
    made = await deployments.create(deployment(k8s))
    assert isinstance(made.metadata.creation_timestamp, datetime)
    assert made.spec.strategy.rolling_update.max_surge == "25%"
    assert made.spec.template.spec.containers[0].liveness_probe._exec.command == ["true"]

    made.spec.replicas = 2
    assert (await deployments.replace(made)).spec.replicas == 2
    patch = deckwatch.decode(k8s.V1Deployment, {"metadata": {"labels": {"a": "b"}}})
    patched = await cluster.resource("deployments").patch("web", patch)
    assert (patched.metadata.labels, patched.spec.replicas) == ({"a": "b"}, 2)

    watch = cluster.watch(k8s.V1Deployment, namespace=namespace)
    await watch.synced(timeout=TIMEOUT)
    assert watch.list() == await deployments.list(namespace=namespace) == [patched]


async def test_a_context_takes_and_gives_the_models(k8s, cluster, synced, databases):
    databases.create(database("a"))

    async def handler(obj, ctx):
        applied = await ctx.apply(deployment(k8s))
        assert applied.metadata.owner_references[0].uid == obj.uid
        labels = deployment(k8s)
        labels.metadata.labels = {"a": "b"}
        assert (await ctx.patch(labels)).metadata.labels == {"a": "b"}
        assert (await ctx.patch(applied, {"spec": {"replicas": 2}})).spec.replicas == 2
        scaled = await ctx.patch(k8s.V1Deployment, "web", {"spec": {"replicas": 3}})
        assert await ctx.get(k8s.V1Deployment, "web") == scaled
        await ctx.delete(applied)
        assert await ctx.get(k8s.V1Deployment, "web") is None

        secret = k8s.V1Secret(metadata=k8s.V1ObjectMeta(name="s"), data={"key": "/w=="})
        assert (await ctx.create(secret)).data == {"key": "/w=="}
        await ctx.delete(k8s.V1Secret, "s")
        with pytest.raises(InvalidError):
            await ctx.patch(k8s.V1Secret(metadata=k8s.V1ObjectMeta(labels={"for": "no-one"})))
        return await ctx.get("secrets", "s")

    controller = cluster.controller(await synced("databases.example.com"))
    assert await reconcile_once(cluster, controller, handler) is None
    assert "labels" not in databases.get("a")["metadata"]


def test_a_class_of_each_served_kind_has_the_servers_group(k8s, admin):
    versions = [it["preferredVersion"] for it in admin.request("GET", "/apis")["groups"]]
    paths = ["/api/v1", *(f"/apis/{it['groupVersion']}" for it in versions)]
    built_in = [path for path in paths if "k8s.io/" in path or "." not in path]
    lists = [admin.request("GET", path) for path in built_in]
    served = {
        (it["groupVersion"], resource["kind"])
        for it in lists
        for resource in it["resources"]
        if "/" not in resource["name"]
    }
    versioned = [name for name in dir(k8s) if re.search(r"V\d[A-Z](?!pi$)", name)]
    names = [name for name in versioned if "metadata" in getattr(k8s, name).openapi_types]
    known = {api_version_and_kind(getattr(k8s, name)) for name in names}
    has_class = {it for it in served if any(n.endswith(f"V{it[0][-1]}{it[1]}") for n in names)}
    assert len(has_class) > 50
    assert has_class - known == set()


def test_objects_of_a_newer_server_fit_and_a_misfit_names_only_the_field(k8s):
    newer = {"spec": {"containers": [{"name": "a", "fieldOfTomorrow": 1}]}}
    assert deckwatch.decode(k8s.V1Pod, newer).spec.containers[0].name == "a"
    assert deckwatch.decode(k8s.V1EndpointSlice, {"endpoints": None}).address_type is None
    with pytest.raises(InvalidError, match=r"spec\.containers\[\*\]\.stdin must be") as caught:
        deckwatch.decode(k8s.V1Pod, {"spec": {"containers": [{"stdin": "hunter2"}]}})
    assert "hunter2" not in str(caught.value)
    assert caught.value.__context__ is None


async def test_the_fake_loads_them_and_a_write_back_keeps_what_they_lack(k8s):
    async with FakeCluster() as fake, fake.connect() as cluster:
        await fake.load(deployment(k8s))
        untyped = cluster.resource("deployments")
        await untyped.patch("web", {"spec": {"fieldOfTomorrow": 1}}, field_validation="ignore")
        before = await untyped.get("web")
        read = await cluster.resource(k8s.V1Deployment).get("web")
        read.spec.replicas = 5
        await untyped.replace(read)
        assert (await untyped.get("web"))["spec"] == before["spec"] | {"replicas": 5}


def test_they_can_be_embedded_in_either_kind_of_type(k8s):
    @deckwatch.kind("example.com/v1", kind="Job")
    @dataclass
    class Plain:
        spec: k8s.V1PodTemplateSpec

    @deckwatch.kind("example.com/v1", kind="Job")
    class Checked(pydantic.BaseModel, arbitrary_types_allowed=True):
        spec: k8s.V1PodTemplateSpec

    assert deckwatch.crd(Plain) == deckwatch.crd(Checked)
    schema = deckwatch.crd(Plain)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    assert schema["properties"]["spec"]["properties"]["spec"]["required"] == ["containers"]
    body = {"spec": {"spec": {"containers": [{"name": "a", "fieldOfTomorrow": 1}]}}}
    assert deckwatch.decode(Plain, body).spec == deckwatch.decode(Checked, body).spec


@dataclass
class Size:
    size: int


@deckwatch.kind("example.com/v1", external=True)
@dataclass
class Widget:
    metadata: dict[str, Any]
    spec: Size


async def test_a_blocking_resource_gives_models_too(kubeconfig, widgets):
    def work():
        with deckwatch.blocking.connect(kubeconfig) as cluster:
            typed = cluster.resource(Widget)
            made = typed.create(Widget({"name": "a"}, Size(1)))
            made.spec.size = 2
            return typed.replace(made), typed.get("a")

    replaced, read = await asyncio.to_thread(work)
    assert (replaced, replaced.spec) == (read, Size(2))


async def test_an_answer_that_does_not_fit_says_that_the_write_was_made(cluster, widgets):
    with pytest.raises(InvalidError, match=r"the write was made.*spec\.size must be") as caught:
        await cluster.resource(Widget).create(widget("a", size="hunter2"))
    assert "hunter2" not in str(caught.value)
    assert widgets.names() == ["a"]
    with pytest.raises(InvalidError, match="the write was made"):
        await cluster.resource(Widget).modify("a", lambda it: it["spec"].update(size="big"))


async def test_a_class_with_no_kind_that_cannot_be_read_is_still_written(cluster, widgets, logs):
    @dataclass
    class WriteOnly:
        metadata: dict[str, Any]
        spec: Size

    untyped = cluster.resource("widgets")
    assert (await untyped.create(WriteOnly({"name": "a"}, Size(1)))).metadata["uid"]
    assert (await untyped.create(WriteOnly({"name": "b"}, {"shape": "round"}))).name == "b"
    assert "does not fit WriteOnly" in logs(logging.WARNING)


async def test_a_class_with_no_kind_cannot_stand_for_one(cluster):
    with pytest.raises(InvalidError, match="Size has no kind; decorate it"):
        cluster.resource(Size)
    with pytest.raises(InvalidError, match="Widget is the model already"):
        cluster.watch(Widget, decode=dict)
