import json
import pickle
from pathlib import Path

import pytest

import deckwatch
from deckwatch import Query, Selector
from tests.support.events import names
from tests.support.waiting import TIMEOUT

RECORDED = json.loads((Path(__file__).parents[2] / "tests" / "selectors.json").read_text())


async def test_every_recorded_selector_gives_a_watch_the_servers_answer(admin, cluster):
    pods = admin.resource("pods", admin.ensure_namespace("vectors"))
    for body in RECORDED["objects"]:
        metadata = {key: body["metadata"].get(key) for key in ("name", "labels")}
        pods.create({"metadata": metadata, "spec": body["spec"]})
    # It serves every selector that can be judged locally. The server judges the other fields.
    everything = cluster.watch("pods", namespace="vectors")
    await everything.synced(timeout=TIMEOUT)

    async def answer(**selector):
        with cluster.watch("pods", namespace="vectors", **selector) as watch:
            try:
                await watch.synced(timeout=TIMEOUT)
            except deckwatch.InvalidError:
                return None
            return names(watch.list())

    try:
        for case in RECORDED["cases"]:
            selector = {key: text for key, text in case.items() if key != "matches"}
            assert await answer(**selector) == case["matches"], selector
    finally:
        for name in pods.names():
            pods.delete(name)


def test_a_selector_is_a_value_with_canonical_text():
    selector = Selector(" env==dev , app in (web)")
    assert str(selector) == "app=web,env=dev"
    assert {selector, Selector({"app": "web", "env": "dev"})} == {Selector(selector)}
    assert pickle.loads(pickle.dumps(selector)) == eval(repr(selector)) == selector
    assert selector.matches({"app": "web", "env": "dev", "x": ""}) and not selector.matches({})
    assert Selector("app").contains(selector) and not selector.contains("app")
    assert str(selector.union(Selector("app=web,env=prod"))) == "app=web,env in (dev,prod)"
    with pytest.raises(deckwatch.InvalidError, match="app in web"):
        Selector("app in web")


def test_a_query_union_says_why_it_refuses():
    union = Query("a", labels="k=1").union(Query("a", labels={"k": "2"}))
    assert (union.namespace, str(union.labels), union.fields) == ("a", "k in (1,2)", "")
    assert pickle.loads(pickle.dumps(union)) == eval(repr(union)) == union
    with pytest.raises(deckwatch.InvalidError, match="one namespace or all"):
        Query(namespace="a").union(Query(namespace="b"))
    with pytest.raises(deckwatch.InvalidError, match="field selector"):
        Query(fields="spec.nodeName=a").union(Query(fields="spec.nodeName=b"))
