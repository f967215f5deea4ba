"""What a conversion's handler may return, and how it may fail."""

import asyncio
import logging

import pytest

import deckwatch
from tests.support.manifests import widget
from tests.support.waiting import eventually
from tests.webhooks.caller import review

KIND = "widgets.example.com"


async def test_identity_and_order_are_kept_and_only_other_versions_are_converted(
    hooks, serve, caller
):
    @hooks.convert("/convert", kind=KIND)
    def convert(obj, api_version):
        return {"metadata": {"name": "other", "annotations": {"was": obj.name}}, "to": api_version}

    await serve(hooks)
    metadata = {"name": "a", "uid": "u", "labels": {"kept": "yes"}}
    done = widget("b") | {"apiVersion": "example.com/v2"}
    response = await caller.convert("/convert", widget("a") | {"metadata": metadata}, done)
    assert (response["uid"], response["result"]["status"]) == ("u-1", "Success")
    head = {"apiVersion": "example.com/v2", "kind": "Widget", "to": "example.com/v2"}
    converted = head | {"metadata": metadata | {"annotations": {"was": "a"}}}
    assert response["convertedObjects"] == [converted, done]


@pytest.mark.parametrize(
    ("name", "words"), [("none", "returned no object"), ("raises", "failed"), ("hangs", "longer")]
)
async def test_one_failure_fails_the_review(hooks, serve, caller, logs, name, words):
    @hooks.convert("/convert", kind=KIND)
    async def convert(obj, api_version):
        if obj.name == "raises":
            raise RuntimeError("private-matter")
        if obj.name == "hangs":
            await asyncio.Event().wait()
        return None if obj.name == "none" else obj

    await serve(hooks)
    path = "/convert?timeout=1s" if name == "hangs" else "/convert"
    response = await caller.convert(path, widget("good"), widget(name))
    assert (response["result"]["status"], response["convertedObjects"]) == ("Failure", [])
    assert words in response["result"]["message"]
    assert "private-matter" not in str(response)
    await eventually(lambda: words in logs(logging.ERROR))
    assert (await caller.send("/convert", review()))[0] == 400


@pytest.mark.parametrize("kind", ["widgets", "example.com/v1/Widget", "", KIND])
def test_a_conversion_names_a_crd_that_no_other_does(hooks, kind):
    hooks.convert("/first", kind=KIND)(print)
    with pytest.raises(deckwatch.InvalidError, match="kind"):
        hooks.convert("/second", kind=kind)(print)
