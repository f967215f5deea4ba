"""Which requests never reach a handler: those of strangers, and those that end a deletion."""

import asyncio
import contextlib
import http.client
import ssl

import pytest

import deckwatch
from tests.support.manifests import configmap
from tests.support.waiting import TIMEOUT, eventually
from tests.webhooks.caller import JSON, review, write
from tools.apiserver import HOST

OURS, THEIRS = "example.com/ours", "example.com/theirs"


async def test_client_ca_lets_only_its_certificates_call(certificates, files, serve, caller):
    hooks = deckwatch.Webhooks(**files, address=caller.address, client_ca=certificates / "ca.crt")
    seen = []
    hooks.validate("/check")(seen.append)
    with pytest.raises(deckwatch.InvalidError, match="no certificate for a conversion"):
        hooks.convert("/convert", kind="widgets.example.com")(print)
    await serve(hooks)

    def call(name):
        context = ssl.create_default_context(cafile=caller.authority)
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if name:
            context.load_cert_chain(certificates / f"{name}.crt", certificates / f"{name}.key")
        opened = http.client.HTTPSConnection(HOST, caller.port, context=context, timeout=TIMEOUT)
        with contextlib.closing(opened):
            opened.request("POST", "/check", review(), JSON)
            return opened.getresponse().status

    for stranger in (None, "self-signed"):
        with pytest.raises((ssl.SSLError, ConnectionError)):
            await asyncio.to_thread(call, stranger)
    assert (await asyncio.to_thread(call, "p256"), len(seen)) == (200, 1)


@pytest.mark.parametrize("name", ["absent.crt", "ca.key"])
async def test_a_bad_client_ca_fails_the_run(certificates, files, serve, caller, name):
    hooks = deckwatch.Webhooks(**files, address=caller.address, client_ca=certificates / name)
    with pytest.raises(deckwatch.ConfigError, match=name):
        await asyncio.wait_for(serve.cluster.run(hooks), TIMEOUT)


@pytest.mark.parametrize("role", ["validating", "mutating"])
async def test_a_webhook_cannot_hold_back_our_own_finalizer(
    role, hooks, serve, caller, configmaps, namespace, register, server
):
    add = hooks.validate if role == "validating" else hooks.mutate

    @add("/deny")
    async def deny(request):
        raise deckwatch.Deny("frozen")

    async def patch(**body):
        path = f"/api/v1/namespaces/{namespace}/configmaps/a?dryRun=All"
        return (await asyncio.to_thread(write, server, "PATCH", path, body)).status

    configmaps.create(configmap("a") | {"metadata": {"name": "a", "finalizers": [OURS, THEIRS]}})
    controller = serve.cluster.controller(serve.cluster.watch("configmaps", namespace=namespace))
    cleaned = asyncio.Event()

    @controller.finalize(OURS)
    async def clean(obj, ctx):
        await cleaned.wait()

    await serve(hooks, controller)
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"]}
    register(role, {(caller.port, "deny"): {"rules": [rule | {"operations": ["UPDATE"]}]}})
    for _ in range(400):
        if (status := await patch(metadata={"finalizers": [THEIRS]})) == 403:
            break
        await asyncio.sleep(0.05)
    assert status == 403

    configmaps.delete("a")
    assert await patch(metadata={"finalizers": [OURS]}) == 403
    assert await patch(metadata={"finalizers": []}) == 403
    assert await patch(metadata={"finalizers": [THEIRS]}, data={"more": "yes"}) == 403
    cleaned.set()
    await eventually(lambda: configmaps.get("a")["metadata"]["finalizers"] == [THEIRS])
