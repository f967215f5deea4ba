"""Kinds come and go, and aggregated APIs go down."""

import pytest

import deckwatch
from tests.support.events import names, story, take
from tests.support.manifests import crd
from tests.support.scripted import (
    NO_ANSWER,
    Reply,
    encode,
    refusal,
)
from tests.support.waiting import TIMEOUT, eventually

METRICS = "metrics.example.com"


@pytest.fixture
async def cluster(kubeconfig):
    async with deckwatch.connect(kubeconfig) as connected:
        yield connected


async def test_a_watch_can_wait_for_its_kind_to_come_go_and_return(synced, admin, namespace):
    group = f"{namespace}.example.org"
    gadgets = admin.resource("gadgets", namespace, f"{group}/v1")
    watch = await synced(f"gadgets.{group}", if_missing="wait")
    subscription = watch.subscribe()
    assert (len(watch), watch.health.state) == (0, "waiting")

    def install_with(name):
        admin.install_crd(crd(group, "Gadget"))
        gadgets.create({"apiVersion": f"{group}/v1", "kind": "Gadget", "metadata": {"name": name}})

    install_with("first")
    await eventually(lambda: names(watch.list()) == ["first"], timeout=35)
    admin.remove_crd(f"gadgets.{group}")
    await eventually(lambda: len(watch) == 0 and watch.health.state == "waiting")
    install_with("second")
    await eventually(lambda: names(watch.list()) == ["second"], timeout=35)
    assert story(await take(subscription, 3)) == [
        ("added", "first"),
        ("deleted", "first"),
        ("added", "second"),
    ]


def break_metrics(scripted, fault):
    if fault == "stale":
        versions = [{"version": "v1", "freshness": "Stale"}]
        root = {"items": [{"metadata": {"name": METRICS}, "versions": versions}]}
    else:
        root = {"groups": [{"name": METRICS, "versions": [{"version": "v1"}]}]}
        reply = NO_ANSWER if fault == "hangs" else refusal(503, "service unavailable")
        scripted.queue(f"/apis/{METRICS}/v1", *[reply] * 10)
    scripted.queue("/apis", *[Reply([encode(root)])] * 10)


@pytest.mark.parametrize("fault", ["stale", "refuses", "hangs"])
async def test_other_kinds_resolve_while_an_aggregated_api_is_down(scripted, scripted_watch, fault):
    break_metrics(scripted, fault)
    await scripted_watch().synced(timeout=TIMEOUT)
    assert len(scripted.requests("/apis")) == 1


@pytest.mark.parametrize("fault", ["stale", "refuses"])
async def test_a_kind_whose_api_is_down_is_not_taken_for_missing(scripted, scripted_watch, fault):
    break_metrics(scripted, fault)
    watch = scripted_watch(f"readings.{METRICS}", if_missing="wait")
    error = await eventually(lambda: watch.health.error)
    assert (watch.health.state, error.kind) == ("retrying", "unavailable")


async def test_a_kind_that_vanishes_with_no_deletions_empties_the_cache(scripted, scripted_watch):
    scripted.put("a")
    watch = scripted_watch(if_missing="wait")
    await scripted.watched()
    scripted.queue("/api/v1", *[Reply([encode({"resources": []})])] * 9)
    for verb in ("probe", "watch", "list"):
        scripted.queue(verb, *[refusal(404, "gone")] * 9)
    scripted.end_watch()
    await eventually(lambda: watch.health.state == "waiting")
    assert watch.list() == []
