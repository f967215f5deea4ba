import re

import pytest

import deckwatch
from tests.support.waiting import TIMEOUT

READS = [
    len,
    lambda watch: watch.list(),
    lambda watch: watch.get("a"),
    lambda watch: watch.lookup("name", "a"),
]
INDEXES = {"name": "metadata.name"}


def assert_reads_raise(watch, error):
    for read in READS:
        with pytest.raises(error):
            read(watch)


def test_every_kind_of_error_has_a_subclass():
    kinds = (
        "Config Invalid Unauthorized Forbidden NotFound Conflict Unavailable Timeout Lagged "
        "NotLeader Closed Internal"
    )
    for kind in kinds.split():
        assert issubclass(getattr(deckwatch, f"{kind}Error"), deckwatch.Error)


@pytest.mark.parametrize("content", [None, "clusters: [unclosed"], ids=["missing", "malformed"])
async def test_an_unusable_kubeconfig_is_named(tmp_path, content):
    path = tmp_path / "config"
    if content:
        path.write_text(content)
    with pytest.raises(deckwatch.ConfigError, match=re.escape(str(path))) as caught:
        deckwatch.connect(str(path))
    assert (caught.value.kind, caught.value.retryable) == ("config", False)


async def test_an_oversized_kubeconfig_is_refused_with_the_limit(kubeconfig):
    with open(kubeconfig, "a") as file:
        file.write("\n" * 16 * 2**20)
    with pytest.raises(deckwatch.ConfigError, match="16 MiB"):
        deckwatch.connect(kubeconfig)


async def test_an_unknown_context_is_named(kubeconfig):
    with pytest.raises(deckwatch.ConfigError, match="staging"):
        deckwatch.connect(kubeconfig, context="staging")


async def test_an_unknown_option_is_named(kubeconfig, cluster, synced):
    watch = await synced()
    for call in (
        lambda: deckwatch.connect(kubeconfig, colour="red"),
        lambda: cluster.watch("pods", colour="red"),
        lambda: watch.subscribe(colour="red"),
        lambda: watch.on_event(print, colour="red"),
    ):
        with pytest.raises(deckwatch.InvalidError, match="colour") as caught:
            call()
        assert (caught.value.kind, caught.value.retryable) == ("invalid", False)


async def test_a_bad_option_value_is_invalid(cluster, synced):
    watch = await synced()
    with pytest.raises(deckwatch.InvalidError, match="ignore"):
        cluster.watch("pods", if_missing="ignore")
    with pytest.raises(deckwatch.InvalidError, match="ignore"):
        watch.subscribe(on_lag="ignore")
    with pytest.raises(deckwatch.InvalidError):
        watch.subscribe(resync=-1)


@pytest.mark.parametrize("path", ["spec..nodeName", "spec.containers[", "spec.containers[*]image"])
async def test_a_bad_field_path_is_named(cluster, path):
    for options in ({"indexes": {"by": path}}, {"keep": [path]}, {"drop": [path]}):
        with pytest.raises(deckwatch.InvalidError, match=re.escape(path)):
            cluster.watch("pods", **options)


@pytest.mark.parametrize(
    ("kind", "options", "error", "cause"),
    [
        ("sprockets", {}, deckwatch.NotFoundError, "sprockets"),
        ("apps/v9/Deployment", {}, deckwatch.NotFoundError, "v9"),
        ("pods", {"labels": "app in (web"}, deckwatch.InvalidError, r"app in \(web"),
        ("pods", {"fields": "spec.nodeName"}, deckwatch.InvalidError, r"spec\.nodeName"),
        ("pods", {"fields": "spec.colour=red"}, deckwatch.InvalidError, r"spec\.colour"),
    ],
)
async def test_a_bad_kind_or_selector_fails_every_use_of_the_watch(
    cluster, namespace, kind, options, error, cause
):
    watch = cluster.watch(kind, namespace=namespace, indexes=INDEXES, **options)
    with pytest.raises(error, match=cause):
        async for _ in watch.subscribe():
            pytest.fail("got an event")
    with pytest.raises(error, match=cause) as caught:
        await watch.synced()
    assert not caught.value.retryable
    assert isinstance(watch.health.error, error)
    assert_reads_raise(watch, error)


async def test_an_unreachable_server_times_out_with_the_cause(proxy, proxied_kubeconfig, namespace):
    proxy.refuse()
    async with deckwatch.connect(proxied_kubeconfig) as cluster:
        watch = cluster.watch("pods", namespace=namespace, indexes=INDEXES)
        with pytest.raises(deckwatch.TimeoutError, match=r"(?i)refused") as caught:
            await watch.synced(timeout=1)
        assert caught.value.kind == "timeout"
        assert f"127.0.0.1:{proxy.port}" in str(caught.value)
        assert_reads_raise(watch, deckwatch.UnavailableError)


async def test_reads_before_the_first_sync_never_answer_empty(proxy, proxied_kubeconfig, namespace):
    proxy.stall()
    async with deckwatch.connect(proxied_kubeconfig) as cluster:
        watch = cluster.watch("pods", namespace=namespace, indexes=INDEXES)
        assert_reads_raise(watch, deckwatch.UnavailableError)


async def test_a_refusal_says_who_may_not_do_what(user, new_kubeconfig, namespace):
    async with deckwatch.connect(new_kubeconfig(user=user)) as cluster:
        watch = cluster.watch("pods", namespace=namespace, indexes=INDEXES)
        with pytest.raises(deckwatch.ForbiddenError) as caught:
            await watch.synced(timeout=TIMEOUT)
        assert_reads_raise(watch, deckwatch.ForbiddenError)
    error = caught.value
    assert (error.kind, error.status, error.reason) == ("forbidden", 403, "Forbidden")
    assert all(word in str(error) for word in ("pods", namespace, user))


async def test_a_wrong_token_is_unauthorized_and_never_shown(logs, new_kubeconfig, namespace):
    async with deckwatch.connect(new_kubeconfig(token="stale-token")) as cluster:
        with pytest.raises(deckwatch.UnauthorizedError) as caught:
            await cluster.watch("pods", namespace=namespace).synced(timeout=TIMEOUT)
    assert (caught.value.kind, caught.value.status) == ("unauthorized", 401)
    assert "stale-token" not in repr(caught.value) + logs()


async def test_a_closed_watch_says_so(synced):
    watch = await synced(indexes=INDEXES)
    watch.close()
    watch.close()
    assert_reads_raise(watch, deckwatch.ClosedError)
    with pytest.raises(deckwatch.ClosedError):
        await watch.synced()


async def test_an_unknown_kind_raises_on_every_read_of_a_subscription(cluster):
    subscription = cluster.watch("gizmos").subscribe()
    for _ in range(2):
        with pytest.raises(deckwatch.NotFoundError):
            await subscription.next(timeout=TIMEOUT)


async def test_a_new_watch_does_not_inherit_an_old_refusal(admin, user, new_kubeconfig, namespace):
    async with deckwatch.connect(new_kubeconfig(user=user)) as cluster:
        refused = cluster.watch("configmaps", namespace=namespace)
        with pytest.raises(deckwatch.ForbiddenError):
            await refused.synced(timeout=TIMEOUT)
        admin.grant(user, namespace, "configmaps", ["list", "watch"])
        await cluster.watch("configmaps", namespace=namespace).synced(timeout=TIMEOUT)
