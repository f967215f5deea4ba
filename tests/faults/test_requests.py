"""A request is sent again when that is safe, as Go's client would."""

import asyncio
import json
import os
import sys
from pathlib import Path

import pytest

import deckwatch
from tests.support.events import names
from tests.support.manifests import configmap
from tests.support.scripted import Reply, page, refusal
from tests.support.waiting import eventually
from tools import apiserver


async def test_no_create_fails_when_the_server_sends_clients_away():
    with apiserver.running(["--goaway-chance=0.02"]) as server:
        async with deckwatch.connect(server.kubeconfig, qps=0) as cluster:
            maps = cluster.resource("configmaps")

            async def create(worker):
                for number in range(50):
                    await maps.create(configmap(f"m{worker}-{number}", {"app": "web"}))

            await asyncio.gather(*map(create, range(30)))
            assert len(await maps.list(labels="app=web")) == 1500


@pytest.mark.parametrize("verb", ["/apis", "list"], ids=["discovery", "list"])
@pytest.mark.parametrize("fault", ["cut", "later"])
async def test_discovery_and_lists_are_tried_again(scripted, new_kubeconfig, verb, fault):
    half = page([scripted.put("a"), scripted.put("b")], scripted.version)[:-40]
    later = refusal(429, "slow down", {"Retry-After": "0"})
    scripted.queue(verb, *[Reply([half], then="cut") if fault == "cut" else later] * 2)
    async with deckwatch.connect(new_kubeconfig(port=scripted.port)) as cluster:
        assert names(await cluster.resource("configmaps").list()) == ["a", "b"]
    assert len(scripted.requests(verb)) == 3


async def test_a_write_outlasts_a_pause_that_its_watch_notices(
    proxied_kubeconfig, proxy, namespace, configmaps
):
    async with deckwatch.connect(proxied_kubeconfig) as cluster:
        await (watch := cluster.watch("configmaps", namespace=namespace)).synced()
        proxy.stall()
        write = asyncio.ensure_future(cluster.resource("configmaps").create(configmap("a")))
        await eventually(lambda: "went silent" in str(watch.health.error))
        proxy.restore()
        assert (await write).name == "a"


async def test_closing_ends_a_credential_plugin_that_hangs(kubeconfig, tmp_path):
    noted = tmp_path / "pid"
    hang = "import os, sys, time; open(sys.argv[1], 'w').write(str(os.getpid())); time.sleep(24)"
    plugin = {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": sys.executable}
    config = json.loads(Path(kubeconfig).read_text())
    config["users"][0]["user"] = {"exec": plugin | {"args": ["-c", hang, str(noted)]}}
    Path(kubeconfig).write_text(json.dumps(config))
    async with deckwatch.connect(kubeconfig) as cluster:
        read = asyncio.ensure_future(cluster.resource("configmaps").get("a"))
        pid = await eventually(lambda: noted.exists() and noted.read_text())
    await eventually(lambda: not os.path.exists(f"/proc/{pid}"), timeout=10)
    with pytest.raises(deckwatch.ClosedError):
        await read
