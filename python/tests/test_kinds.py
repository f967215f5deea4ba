import pytest

from tests.support.events import take
from tests.support.manifests import crd, deployment, pod, widget


def identities(watch):
    return [(each["apiVersion"], each["kind"], each.name) for each in watch.list()]


@pytest.mark.parametrize("kind", ["pods", "pod", "po", "Pod", "PODS", "pods.v1.", "v1/Pod"])
async def test_a_core_kind_has_every_name_that_kubectl_takes(synced, pods, kind):
    pods.create(pod("a"))
    assert identities(await synced(kind)) == [("v1", "Pod", "a")]


@pytest.mark.parametrize(
    "kind",
    [
        "deployments",
        "deploy",
        "deploy.apps",
        "deployments.apps",
        "deployments.v1.apps",
        "Deployment.apps",
        "Deployment.v1.apps",
        "apps/v1/Deployment",
    ],
)
async def test_a_grouped_kind_has_every_name_that_kubectl_takes(synced, admin, namespace, kind):
    admin.resource("deployments", namespace, "apps/v1").create(deployment("a"))
    assert identities(await synced(kind)) == [("apps/v1", "Deployment", "a")]


@pytest.mark.parametrize(
    "kind",
    [
        "widgets",
        "widget",
        "wd",
        "Widget",
        "widgets.example.com",
        "widgets.v1.example.com",
        "example.com/v1/Widget",
    ],
)
async def test_a_custom_kind_has_every_name_that_kubectl_takes(synced, widgets, kind):
    widgets.create(widget("a"))
    assert identities(await synced(kind)) == [("example.com/v1", "Widget", "a")]


async def test_the_core_group_wins_a_name_that_two_groups_have(synced, requests):
    await synced("events")
    assert requests.listings("events")[0].path.startswith("/api/v1/")


async def test_two_versions_of_one_kind_are_watched_side_by_side(synced, widgets):
    widgets.create(widget("a", size=1))
    watches = {each: await synced(f"widgets.{each}.example.com") for each in ("v1", "v1beta1")}
    changes = {each: watch.subscribe(initial=False) for each, watch in watches.items()}
    widgets.patch("a", {"spec": {"size": 2}})
    for version, watch in watches.items():
        [event] = await take(changes[version], 1)
        assert event.old["apiVersion"] == event.object["apiVersion"] == f"example.com/{version}"
        assert identities(watch) == [(f"example.com/{version}", "Widget", "a")]
        assert watch.get("a")["spec"] == {"size": 2}


async def test_a_kind_installed_after_discovery_is_found(synced, admin, namespace):
    await synced("pods")
    admin.install_crd(crd(f"{namespace}.example.org", "Latecomer"))
    assert len(await synced(f"latecomers.{namespace}.example.org")) == 0
