"""What `health` says, for one watch and for a whole cluster."""

import time

import deckwatch
from tests.support.manifests import configmap
from tests.support.waiting import TIMEOUT, eventually


async def test_health_tells_of_an_outage_and_of_its_end(following, configmaps, proxy):
    start = time.time()
    watch = await following()
    assert (watch.health.state, watch.health.error) == ("live", None)
    assert start - 1 <= watch.health.last_contact <= time.time() + 1

    with proxy.outage():
        await eventually(lambda: watch.health.state == "retrying")
        during = watch.health
        assert isinstance(during.error, deckwatch.UnavailableError) and during.error.retryable
    configmaps.create(configmap("a"))
    await eventually(lambda: watch.get("a"))
    assert (watch.health.state, watch.health.error) == ("live", None)
    assert watch.health.last_contact > during.last_contact


async def test_a_cluster_with_no_watch_is_live_until_it_is_closed(kubeconfig):
    async with deckwatch.connect(kubeconfig) as cluster:
        assert (cluster.health.state, cluster.health.error) == ("live", None)
    assert cluster.health.state == "closed"


async def test_a_cluster_is_as_healthy_as_its_worst_open_watch(
    admin, user, new_kubeconfig, namespace
):
    admin.grant(user, namespace, "configmaps", ["list", "watch"])
    async with deckwatch.connect(new_kubeconfig(user=user)) as cluster:
        live = cluster.watch("configmaps", namespace=namespace)
        await live.synced(timeout=TIMEOUT)
        assert cluster.health.state == "live"

        forbidden = cluster.watch("secrets", namespace=namespace)
        waiting = cluster.watch("absentees.example.org", if_missing="wait")
        await waiting.synced(timeout=TIMEOUT)
        await eventually(lambda: forbidden.health.error)
        assert (cluster.health.state, cluster.health.error.kind) == ("retrying", "forbidden")
        assert "secrets" in str(cluster.health.error)

        forbidden.close()
        assert cluster.health.state == "waiting"
        waiting.close()
        assert (cluster.health.state, cluster.health.error) == ("live", None)
    assert (cluster.health.state, live.health.state) == ("closed", "closed")


async def test_a_cluster_is_syncing_while_a_first_list_is_on_its_way(proxy, proxied_kubeconfig):
    proxy.stall()
    async with deckwatch.connect(proxied_kubeconfig) as cluster:
        with cluster.watch("configmaps"):
            assert cluster.health.state == "syncing"
