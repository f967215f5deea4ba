"""Rights are missing at the start or revoked later, and then granted."""

import deckwatch
from tests.support.events import names, story, take
from tests.support.manifests import configmap
from tests.support.waiting import TIMEOUT, eventually

RIGHTS = ["list", "watch"]


async def test_a_forbidden_watch_recovers_when_rights_are_granted(
    admin, user, new_kubeconfig, namespace, configmaps
):
    configmaps.create(configmap("a"))
    async with deckwatch.connect(new_kubeconfig(user=user)) as cluster:
        watch = cluster.watch("configmaps", namespace=namespace)
        assert (await eventually(lambda: watch.health.error)).kind == "forbidden"
        admin.grant(user, namespace, "configmaps", RIGHTS)
        await eventually(lambda: watch.health.state == "live")
        assert names(watch.list()) == ["a"]


async def test_revoked_rights_keep_the_cache_until_they_are_granted_again(
    admin, user, new_kubeconfig, proxy, namespace, configmaps
):
    configmaps.create(configmap("a"))
    admin.grant(user, namespace, "configmaps", RIGHTS)
    async with deckwatch.connect(new_kubeconfig(user=user, port=proxy.port)) as cluster:
        watch = cluster.watch("configmaps", namespace=namespace)
        await watch.synced(timeout=TIMEOUT)
        subscription = watch.subscribe(initial=False)
        admin.revoke(user, namespace, "configmaps", RIGHTS)
        proxy.reset()
        await eventually(lambda: isinstance(watch.health.error, deckwatch.ForbiddenError))
        assert "grant list and watch on configmaps" in str(watch.health.error)
        configmaps.create(configmap("b"))
        assert (watch.health.state, names(watch.list())) == ("retrying", ["a"])

        admin.grant(user, namespace, "configmaps", RIGHTS)
        assert story(await take(subscription, 1)) == [("added", "b")]
        await eventually(lambda: watch.health.state == "live")


async def test_the_right_to_list_alone_is_reported_until_watch_is_granted(
    admin, user, new_kubeconfig, namespace, configmaps
):
    admin.grant(user, namespace, "configmaps", ["list"])
    async with deckwatch.connect(new_kubeconfig(user=user), streaming_lists=False) as cluster:
        watch = cluster.watch("configmaps", namespace=namespace)
        assert (await eventually(lambda: watch.health.error)).kind == "forbidden"
        configmaps.create(configmap("a"))
        admin.grant(user, namespace, "configmaps", ["watch"])
        await eventually(lambda: watch.get("a"))
