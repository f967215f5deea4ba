"""Webhooks that make their own certificate, behind a Service that leads to loopback."""

import asyncio
import base64
import contextlib
import itertools
import logging
import socket
import ssl
from datetime import datetime, timedelta, timezone

import pytest

import deckwatch
from tests.support.manifests import configmap, crd
from tests.support.waiting import TIMEOUT, eventually
from tests.webhooks.caller import write
from tools.apiserver import HOST, free_ports

ADMISSION = "admissionregistration.k8s.io/v1"
SECRET = "hooks-tls"
AT_REST = {"ca.crt", "tls.crt", "tls.key"}


def decoded(text):
    return base64.b64decode(text).decode()


def shown(port, namespace, bundle):
    """The certificate that a replica shows to a caller who trusts only `bundle`."""
    context = ssl.create_default_context(cadata=decoded(bundle))
    with (
        socket.create_connection((HOST, port), TIMEOUT) as plain,
        context.wrap_socket(plain, server_hostname=f"hooks.{namespace}.svc") as secured,
    ):
        return secured.getpeercert(binary_form=True)


def stored(secrets):
    data = secrets.get(SECRET)["data"] if SECRET in secrets.names() else {}
    return {name: decoded(text) for name, text in data.items()}


def hooks_on(port, **options):
    return deckwatch.Webhooks(
        **{"service": "hooks", "address": f"{HOST}:{port}", "cert_lifetime": 30} | options
    )


@contextlib.asynccontextmanager
async def replica(kubeconfig, hooks, *watched):
    async with deckwatch.connect(kubeconfig) as cluster:
        watches = [cluster.watch(kind, namespace=cluster.namespace) for kind in watched]
        controllers = [cluster.controller(it) for it in watches]
        for controller in controllers:
            controller.reconcile(lambda obj, ctx: None)
        run = asyncio.create_task(cluster.run(hooks, *controllers))
        try:
            yield watches
        finally:
            run.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await run


@pytest.fixture
async def service(admin, namespace):
    """A Service whose connections go to two ports in turn. Gives its reference, and those."""
    port, *backends = free_ports(3)
    turns = itertools.cycle(backends)

    async def pump(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)

    async def forward(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection(HOST, next(turns))
            await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))

    spec = {"type": "ExternalName", "externalName": HOST}
    admin.resource("services", namespace).create({"metadata": {"name": "hooks"}, "spec": spec})
    with contextlib.closing(await asyncio.start_server(forward, HOST, port)):
        yield {"namespace": namespace, "name": "hooks", "port": port}, backends


async def test_the_server_stores_v1_and_serves_v2_across_a_renewal_with_two_replicas(
    admin, kubeconfig, logs, namespace, request, secrets, server, service
):
    reference, ports = service
    group = f"{namespace}.example.com"
    name = f"gadgets.{group}"
    admin.install_crd(crd(group, "Gadget", ["v1", "v2"]))
    definitions = admin.resource("customresourcedefinitions", None, "apiextensions.k8s.io/v1")

    def remove():
        definitions.patch(name, {"spec": {"conversion": {"strategy": "None", "webhook": None}}})
        admin.remove_crd(name)

    request.addfinalizer(remove)
    v1, v2 = (admin.resource("gadgets", namespace, f"{group}/{it}") for it in ("v1", "v2"))

    def gadget(version, name, **spec):
        head = {"apiVersion": f"{group}/{version}", "kind": "Gadget"}
        return head | {"metadata": {"name": name}, "spec": spec}

    v1.create(gadget("v1", "first", size=1))
    client_config = {"service": reference | {"path": "/convert"}}
    webhook = {"conversionReviewVersions": ["v1"], "clientConfig": client_config}
    definitions.patch(name, {"spec": {"conversion": {"strategy": "Webhook", "webhook": webhook}}})

    async def convert(obj, api_version):
        old, new = ("size", "replicas") if api_version.endswith("v2") else ("replicas", "size")
        return {"spec": {new: obj["spec"][old]}}

    def bundle():
        conversion = definitions.get(name)["spec"]["conversion"]
        return conversion["webhook"]["clientConfig"].get("caBundle")

    def certificates():
        return {shown(port, namespace, bundle()) for port in ports}

    def use(number):
        v2.create(gadget("v2", f"g{number}", replicas=number))
        assert v1.get(f"g{number}")["spec"] == {"size": number}
        assert v2.get("first")["spec"] == {"replicas": 1}
        return certificates()

    async with contextlib.AsyncExitStack() as stack:
        watches = []
        for port in ports:
            (hooks := hooks_on(port)).convert("/convert", kind=name)(convert)
            watched = f"{group}/v2/Gadget"
            watches += await stack.enter_async_context(replica(kubeconfig, hooks, watched))
        # Neither can sync until one of them converts.
        for watch in watches:
            await watch.synced(timeout=2 * TIMEOUT)
            assert watch.get("first", namespace)["spec"] == {"replicas": 1}
        before = stored(secrets)
        assert await asyncio.to_thread(certificates) == {
            ssl.PEM_cert_to_DER_cert(before["tls.crt"])
        }

        due = {"deckwatch/renew-at": "2000-01-01T00:00:00Z"}
        secrets.patch(SECRET, {"metadata": {"annotations": due}})
        for number in range(400):
            last = await asyncio.to_thread(use, number)
            after = stored(secrets)
            if after["ca.crt"] != before["ca.crt"] and decoded(bundle()) == after["ca.crt"]:
                break
            await asyncio.sleep(0.05)
        assert after.keys() == AT_REST
        assert all(after[it] != before[it] for it in AT_REST)
        assert last == {ssl.PEM_cert_to_DER_cert(after["tls.crt"])}
        await asyncio.to_thread(use, 400)
        path = f"/apis/{group}/v2/namespaces/{namespace}/gadgets"
        listed = await asyncio.to_thread(write, server, "GET", path)
        assert len(listed.body["items"]) == number + 3

    assert definitions.get(name)["status"]["storedVersions"] == ["v1"]
    assert not any(it["tls.key"].splitlines()[1] in logs() for it in (before, after))


async def test_only_our_own_ca_bundle_is_set_and_it_is_put_back(
    admin, kubeconfig, namespace, request, secrets, server, service
):
    reference, ports = service
    name = f"hooks.{namespace}"
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"]}
    ours = {
        "name": "ours.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"service": reference | {"path": "/check"}},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        "rules": [rule | {"operations": ["CREATE"]}],
    }
    other = {"service": reference | {"name": "other"}}
    webhooks = [ours | {"name": "other.example.com", "clientConfig": other, "rules": []}, ours]
    configurations = admin.resource("validatingwebhookconfigurations", None, ADMISSION)
    configurations.create({"metadata": {"name": name}, "webhooks": webhooks})
    request.addfinalizer(lambda: configurations.delete(name))

    def bundles():
        return [it["clientConfig"].get("caBundle") for it in configurations.get(name)["webhooks"]]

    def warnings():
        path = f"/api/v1/namespaces/{namespace}/configmaps?dryRun=All"
        return write(server, "POST", path, configmap("a")).warnings

    async with contextlib.AsyncExitStack() as stack:
        for port in ports:
            (hooks := hooks_on(port)).validate("/check")(lambda it: it.warn("seen"))
            await stack.enter_async_context(replica(kubeconfig, hooks))
        bundle = await eventually(lambda: bundles()[1])
        assert (bundles()[0], decoded(bundle)) == (None, stored(secrets)["ca.crt"])
        configurations.patch(name, {"webhooks": webhooks})
        await eventually(lambda: bundles() == [None, bundle])
        for _ in range(100):
            if seen := await asyncio.to_thread(warnings):
                break
            await asyncio.sleep(0.05)
        assert seen == ["seen"]


async def test_a_deleted_secret_is_renewed_and_a_damaged_one_replaced(
    kubeconfig, namespace, secrets
):
    [port] = free_ports(1)
    async with replica(kubeconfig, hooks_on(port)):
        first = await eventually(lambda: stored(secrets))
        secrets.delete(SECRET)
        second = await eventually(lambda: stored(secrets))
        assert second.keys() == AT_REST | {"next-ca.crt", "next.crt", "next.key"}
        assert second["tls.crt"] == first["tls.crt"]

        secrets.patch(SECRET, {"data": {"tls.key": "", "next.key": "", "note": "aGk="}})
        third = await eventually(lambda: (it := stored(secrets))["tls.key"] and it)
        assert third.keys() == AT_REST | {"note"}
        assert third["ca.crt"] not in (first["ca.crt"], second["next-ca.crt"])


async def test_a_restart_keeps_the_certificate_which_is_due_in_half_a_year(
    caller, kubeconfig, namespace, secrets
):
    seen = []
    for _ in range(2):
        async with replica(kubeconfig, hooks_on(caller.port, cert_lifetime=None)):
            await eventually(lambda: stored(secrets) and caller.connects())
            secret = secrets.get(SECRET)
            seen.append((secret, shown(caller.port, namespace, secret["data"]["ca.crt"])))
    assert seen[0] == seen[1]
    due = secret["metadata"]["annotations"]["deckwatch/renew-at"]
    left = datetime.strptime(due, "%Y-%m-%dT%H:%M:%S%z") - datetime.now(timezone.utc)
    assert timedelta(days=182) < left < timedelta(days=183)


async def test_a_secret_that_is_not_ours_is_left_alone(caller, kubeconfig, logs, secrets):
    theirs = secrets.create({"metadata": {"name": SECRET}, "stringData": {"tls.key": "theirs"}})
    async with deckwatch.connect(kubeconfig) as cluster:
        with pytest.raises(deckwatch.ConfigError, match=f"{SECRET} was not made for these"):
            await asyncio.wait_for(cluster.run(hooks_on(caller.port)), TIMEOUT)
    assert secrets.get(SECRET) == theirs

    secrets.delete(SECRET)
    async with replica(kubeconfig, hooks_on(caller.port)):
        await eventually(lambda: stored(secrets))
        taken = secrets.patch(SECRET, {"metadata": {"annotations": None}})
        await eventually(lambda: "left alone" in logs(logging.WARNING))
    assert secrets.get(SECRET) == taken


async def test_a_run_with_no_right_to_the_secret_fails(caller, new_kubeconfig, user):
    async with deckwatch.connect(new_kubeconfig(user=user)) as cluster:
        with pytest.raises(deckwatch.ForbiddenError, match=r"webhooks' certificate.*secrets"):
            await asyncio.wait_for(cluster.run(hooks_on(caller.port)), TIMEOUT)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("service", "a/b/c"),
        ("service", "Hooks"),
        ("service", None),
        ("cert", "tls.crt"),
        ("cert_lifetime", 1),
    ],
)
def test_a_bad_option_is_named_at_once(option, value):
    with pytest.raises(deckwatch.InvalidError, match=f"`{option}`"):
        hooks_on(9443, **{option: value})
