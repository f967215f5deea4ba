import gc
import json
from pathlib import Path

import deckwatch
from tests.support.events import story, take
from tests.support.manifests import configmap
from tests.support.waiting import TIMEOUT, eventually


async def test_connect_can_be_awaited_and_closed_twice(kubeconfig, namespace):
    cluster = await deckwatch.connect(kubeconfig)
    assert cluster.namespace == namespace
    await cluster.watch("configmaps", namespace=namespace).synced(timeout=TIMEOUT)
    await cluster.close()
    await cluster.close()


async def test_a_kubeconfig_may_be_a_path_object(kubeconfig, namespace):
    async with deckwatch.connect(Path(kubeconfig)) as cluster:
        assert cluster.namespace == namespace


async def test_the_default_kubeconfig_comes_from_the_environment(
    monkeypatch, kubeconfig, namespace
):
    monkeypatch.setenv("KUBECONFIG", kubeconfig)
    async with deckwatch.connect() as cluster:
        assert cluster.namespace == namespace


async def test_a_named_context_wins_over_the_current_one(kubeconfig):
    config = json.loads(Path(kubeconfig).read_text())
    other = {"cluster": "local", "user": "admin", "namespace": "elsewhere"}
    config["contexts"].append({"name": "other", "context": other})
    Path(kubeconfig).write_text(json.dumps(config))
    async with deckwatch.connect(kubeconfig, context="other") as cluster:
        assert cluster.namespace == "elsewhere"


async def test_connecting_uses_no_network(proxy, proxied_kubeconfig):
    async with deckwatch.connect(proxied_kubeconfig):
        pass
    assert proxy.accepted == 0


async def test_watches_share_one_http2_connection(proxy, proxied_kubeconfig, namespace):
    async with deckwatch.connect(proxied_kubeconfig) as cluster:
        watches = []
        for kind in ("configmaps", "secrets", "pods", "services"):
            watches.append(cluster.watch(kind, namespace=namespace))
            await watches[-1].synced(timeout=TIMEOUT)
        assert proxy.accepted == 1


async def test_closing_the_cluster_ends_its_watches(cluster, synced, requests):
    watch = await synced()
    subscription = watch.subscribe()
    await eventually(lambda: requests.open_watches("configmaps"))
    await cluster.close()
    assert [event async for event in subscription] == []
    assert watch.health.state == "closed"
    await eventually(lambda: not requests.open_watches("configmaps"), timeout=4)


async def test_a_subscription_keeps_its_watch_and_cluster_alive(kubeconfig, namespace, configmaps):
    cluster = await deckwatch.connect(kubeconfig)
    subscription = cluster.watch("configmaps", namespace=namespace).subscribe()
    del cluster
    gc.collect()
    configmaps.create(configmap("a"))
    with subscription:
        assert story(await take(subscription, 1)) == [("added", "a")]
