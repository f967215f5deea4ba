import asyncio
import base64
import contextlib
import time

import pytest

import deckwatch
from tests.support.manifests import configmap, deployment, pod, widget
from tests.support.scripted import NO_ANSWER, Reply, Scripted, encode, refusal

WRITES = {
    "create": lambda maps, body: maps.create(body),
    "replace": lambda maps, body: maps.replace(body),
    "patch": lambda maps, body: maps.patch("a", body),
    "apply": lambda maps, body: maps.apply(body),
    "modify": lambda maps, body: maps.modify("a", lambda _: body),
}


@pytest.fixture
async def cluster(kubeconfig):
    async with deckwatch.connect(kubeconfig, name="tester") as connected:
        yield connected


@pytest.fixture
def maps(cluster):
    return cluster.resource("configmaps")


@pytest.fixture
def scripted(server, namespace):
    with contextlib.closing(Scripted(server.certificate, namespace)) as running:
        yield running


@pytest.fixture
async def scripted_maps(scripted, new_kubeconfig):
    async with deckwatch.connect(new_kubeconfig(port=scripted.port), request_timeout=1) as cluster:
        yield cluster.resource("configmaps")


async def test_an_object_is_created_read_listed_replaced_and_deleted(maps):
    first = await maps.create(configmap("a", {"app": "web"}, size="1"))
    await maps.create({"metadata": {"generateName": "b-"}})
    with pytest.raises(deckwatch.ConflictError, match="already exists"):
        await maps.create(configmap("a"))
    assert [it.name for it in await maps.list(labels="app=web", namespace=first.namespace)] == ["a"]
    assert len(await maps.list(fields="metadata.name!=a", namespace=first.namespace)) == 1
    await maps.replace(first.to_dict() | {"data": {"size": "2"}})
    assert (await maps.get(first.key))["data"] == {"size": "2"}
    with pytest.raises(deckwatch.ConflictError):
        await maps.replace(first)
    await maps.delete("a")
    for missing in (maps.get, maps.delete):
        with pytest.raises(deckwatch.NotFoundError):
            await missing("a")


def test_a_blocking_resource_has_every_verb(kubeconfig, namespace):
    with deckwatch.blocking.connect(kubeconfig, name="tester") as cluster:
        maps = cluster.resource("configmaps", namespace)
        maps.replace(maps.create(configmap("a")).to_dict() | {"data": {"a": ""}})
        maps.patch("a", {"data": {"b": ""}})
        maps.apply(configmap("a", c=""))
        maps.modify("a", lambda body: body["data"].update(d=""))
        assert list(maps.get("a")["data"]) == list("abcd")
        maps.delete("a")
        assert maps.list() == []


async def test_the_namespace_is_the_bodys_else_the_resources_else_the_contexts(
    cluster, maps, namespace, new_namespace
):
    other = cluster.resource("configmaps", ours := new_namespace())
    assert (await maps.create(configmap("a"))).namespace == namespace
    assert (await other.create(configmap("a"))).namespace == ours
    body = {"metadata": {"name": "b", "namespace": namespace}}
    assert (await other.create(body)).namespace == namespace
    assert (await cluster.resource("namespaces").get(ours)).namespace is None


async def test_each_patch_type_treats_a_list_in_its_own_way(cluster):
    deployments = cluster.resource("deployments.apps")
    await deployments.create(deployment("a"))

    async def containers(patch, **options):
        stored = await deployments.patch("a", patch, **options)
        return {it["name"] for it in stored["spec"]["template"]["spec"]["containers"]}

    patch = {"spec": {"template": {"spec": {"containers": [{"name": "new", "image": "new"}]}}}}
    assert await containers(patch, type="strategic") == {"c0", "new"}
    assert await containers(patch) == {"new"}
    rename = {"op": "replace", "path": "/spec/template/spec/containers/0/name", "value": "last"}
    assert await containers([rename], type="json") == {"last"}


async def test_apply_takes_a_field_from_another_manager_only_by_force(maps):
    await maps.apply(configmap("a", size="1"), field_manager="other")
    with pytest.raises(deckwatch.ConflictError):
        await maps.apply(configmap("a", size="2"))
    stored = await maps.apply(configmap("a", size="2"), force=True)
    assert [it["manager"] for it in stored["metadata"]["managedFields"]] == ["tester"]


async def test_a_deletion_obeys_its_preconditions_propagation_and_grace_period(cluster, maps, pods):
    stored = await maps.create(configmap("a"))
    for wrong in ({"uid": "other"}, {"resource_version": "1"}):
        with pytest.raises(deckwatch.ConflictError):
            await maps.delete("a", **wrong)
    right = {"uid": stored.uid, "resource_version": stored.resource_version}
    last = await maps.delete("a", propagation="foreground", **right)
    assert last["metadata"]["finalizers"] == ["foregroundDeletion"]
    pods.create(pod("a", node="node"))
    last = await cluster.resource("pods").delete("a", grace_period=7)
    assert last["metadata"]["deletionGracePeriodSeconds"] == 7


async def test_subresources_are_read_and_written(cluster, pods):
    deployments = cluster.resource("deployments.apps")
    await deployments.create(deployment("a"))
    await deployments.patch("a", {"status": {"replicas": 2}}, subresource="status")
    await deployments.modify("a", lambda it: it["spec"].update(replicas=3), subresource="scale")
    scale = await deployments.get("a", subresource="scale")
    assert (scale["spec"]["replicas"], scale["status"]["replicas"]) == (3, 2)
    pods.create(pod("a"))
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "a"}}
    reply = await cluster.resource("pods").create(eviction, subresource="eviction")
    assert (reply["status"], pods.names()) == ("Success", [])


async def test_a_dry_run_changes_nothing(maps, configmaps):
    before, body = configmaps.create(configmap("a")), configmap("a", size="1")
    await maps.create(configmap("b"), dry_run=True)
    await maps.replace(body, dry_run=True)
    await maps.apply(body, dry_run=True)
    await maps.modify("a", lambda _: body, dry_run=True)
    assert (await maps.patch("a", body, dry_run=True))["data"] == {"size": "1"}
    await maps.delete("a", dry_run=True)
    assert (configmaps.names(), configmaps.get("a")) == (["a"], before)


async def test_concurrent_modifications_all_count(maps):
    async def increment(body):
        body["data"]["count"] = str(int(body["data"]["count"]) + 1)

    await maps.create(configmap("a", count="0"))
    await asyncio.gather(*(maps.modify("a", increment) for _ in range(8)))
    assert (await maps.get("a"))["data"] == {"count": "8"}


async def test_a_bad_option_or_name_is_refused(maps):
    for options in ({"dryrun": True}, {"force": True}, {"owned": False}):
        with pytest.raises(deckwatch.InvalidError, match=next(iter(options))):
            await maps.create(configmap("a"), **options)
    for name in ("", "..", "a/b/c"):
        with pytest.raises(deckwatch.InvalidError):
            await maps.delete(name)


@pytest.mark.parametrize("verb", ["replace", "patch", "apply", "modify"])
@pytest.mark.parametrize(
    "value",
    [[2**63 - 1, -(2**63), 2**53 + 1, 0.1], "é😀\n\u2028 x", "a\x85b", "\x7f\x9f\ufffe\uffff"],
    ids=["numbers", "text", "next line", "unprintable"],
)
async def test_unknown_fields_survive_a_write_back(cluster, widgets, verb, value):
    widgets.create(widget("a", unknown={"deep": value}) | {"extra": value})
    resource = cluster.resource("widgets.example.com")
    await WRITES[verb](resource, await resource.get("a"))
    await WRITES[verb](resource, (await resource.get("a")).to_dict())
    stored = widgets.get("a")
    assert (stored["spec"], stored["extra"]) == ({"unknown": {"deep": value}}, value)


@pytest.mark.parametrize("verb", WRITES)
async def test_every_write_refuses_a_pruned_body(maps, synced, configmaps, verb):
    before = configmaps.create(configmap("a", size="1"))
    for pruning in ({"drop": ["data"]}, {"metadata_only": True}):
        pruned = (await synced(**pruning)).get("a")
        for body in (pruned, pruned.to_dict(), dict(pruned)):
            with pytest.raises(deckwatch.InvalidError, match="pruned"):
                await WRITES[verb](maps, body)
    assert configmaps.get("a") == before


@pytest.mark.parametrize(
    "reply",
    [
        NO_ANSWER,
        Reply(status=None, then="cut"),
        Reply([b"{"], then="cut"),
        refusal(500, "etcd is slow", {"Retry-After": "0"}),
        refusal(504, "timed out", {"Retry-After": "0"}),
    ],
    ids=["silence", "hang-up", "half a reply", "500", "504"],
)
async def test_a_write_that_may_have_been_applied_is_not_repeated(scripted, scripted_maps, reply):
    scripted.queue("write", reply)
    with pytest.raises(deckwatch.Error, match="may have been applied"):
        await scripted_maps.create(configmap("a"))
    assert len(scripted.requests("write")) == 1


async def test_a_write_is_repeated_when_and_only_when_retry_after_says(scripted, scripted_maps):
    later = [refusal(429, "busy", {"Retry-After": "1"}), refusal(503, "busy", {"Retry-After": "0"})]
    scripted.queue("write", *later, Reply([encode(scripted.put("a"))]))
    assert (await scripted_maps.create(configmap("a"))).name == "a"
    first, second = scripted.gaps("write")
    assert first >= 1 > second


async def test_requests_past_the_burst_keep_to_the_rate(kubeconfig):
    async with deckwatch.connect(kubeconfig, qps=20, burst=2) as cluster:
        maps, began = cluster.resource("configmaps"), time.monotonic()
        await asyncio.gather(*(maps.create(configmap(f"m{at}")) for at in range(12)))
        assert time.monotonic() - began >= 0.5


async def test_the_error_of_a_bad_patch_holds_no_secret_data(cluster, secrets, logs):
    stored, sent = base64.b64encode(b"stored-secret").decode(), "sent}secret!"
    secrets.create({"metadata": {"name": "a"}, "data": {"key": stored}})
    resource = cluster.resource("secrets")
    for patch, kind in [
        ({"data": {"new": sent}}, "merge"),
        ({"data": {"new": sent}}, "strategic"),
        ({"data": sent}, "strategic"),
        ({"stringData": {"new": [sent]}}, "merge"),
        ([{"op": "add", "path": "/data/new", "value": sent}], "json"),
        ([{"op": "test", "path": "/data/key", "value": sent}], "json"),
    ]:
        with pytest.raises(deckwatch.Error) as raised:
            await resource.patch("a", patch, type=kind)
        for private in (stored, "secret!", "sent}"):
            assert private not in f"{raised.value} {raised.value!r} {logs()}"
