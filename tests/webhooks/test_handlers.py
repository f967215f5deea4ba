"""What becomes of all that a handler may return, raise or fail to do."""

import asyncio
import logging
import threading
import time

import pytest

import deckwatch
from tests.support.waiting import TIMEOUT, eventually
from tests.webhooks.caller import patch_of, review


async def test_a_patch_escapes_slashes_and_tildes_in_keys(hooks, serve, caller):
    @hooks.mutate("/mutate")
    async def mutate(request):
        return request.object.to_dict() | {"data": {"a/b": "new", "~1/": "added"}}

    await serve(hooks)
    response = await caller.ask("/mutate", {"data": {"a/b": "old", "c~d": "gone"}})
    assert sorted(patch_of(response), key=lambda it: it["op"]) == [
        {"op": "add", "path": "/data/~01~1", "value": "added"},
        {"op": "remove", "path": "/data/c~0d"},
        {"op": "replace", "path": "/data/a~1b", "value": "new"},
    ]


@pytest.mark.parametrize("handler", [lambda it: None, lambda it: it.object], ids=["none", "same"])
async def test_no_change_sends_no_patch(hooks, serve, caller, handler):
    hooks.mutate("/mutate")(handler)
    await serve(hooks)
    assert await caller.ask("/mutate") == {"uid": "u-1", "allowed": True}


async def test_a_request_about_a_subresource_needs_no_metadata(hooks, serve, caller):
    seen = []
    hooks.validate("/exec")(seen.append)
    await serve(hooks)
    fields = {"operation": "CONNECT", "subResource": "exec", "name": "web", "namespace": "shop"}
    assert (await caller.ask("/exec", {"command": ["sh"]}, oldObject=None, **fields))["allowed"]
    [it] = seen
    assert (it.operation, it.subresource, it.name, it.namespace) == tuple(fields.values())
    assert (it.object["command"], it.old, it.dry_run, it.uid) == (["sh"], None, False, "u-1")


async def test_a_request_has_its_kind_resource_and_options(hooks, serve, caller):
    seen = []
    hooks.validate("/scale")(seen.append)
    await serve(hooks)
    kind = {"group": "autoscaling", "version": "v1", "kind": "Scale"}
    resource = {"group": "apps", "version": "v1", "resource": "deployments"}
    for options in ({"fieldManager": "kubectl"}, None):
        await caller.ask("/scale", kind=kind, resource=resource, options=options)
        assert (seen[-1].kind, seen[-1].resource) == (kind, resource)
        assert seen[-1].options == (options or {})


async def test_plain_functions_block_neither_each_other_nor_the_loop(hooks, serve, caller):
    both = threading.Barrier(2, timeout=TIMEOUT)

    @hooks.validate("/plain")
    def meet(request):
        both.wait()
        raise deckwatch.Deny("met")

    await serve(hooks)
    for response in await asyncio.gather(caller.ask("/plain"), caller.ask("/plain")):
        assert response["status"] == {"status": "Failure", "code": 403, "message": "met"}


async def test_an_exception_is_logged_and_kept_from_the_requester(hooks, serve, caller, logs):
    @hooks.validate("/broken")
    async def broken(request):
        raise RuntimeError("private-matter")

    await serve(hooks)
    response = await caller.ask("/broken")
    assert (response["allowed"], response["status"]["code"]) == (False, 500)
    assert "private-matter" not in str(response)
    assert "RuntimeError: private-matter" in logs(logging.ERROR)


async def test_a_denial_that_is_returned_still_refuses(hooks, serve, caller):
    hooks.validate("/slip")(lambda request: deckwatch.Deny("no", status=200))
    await serve(hooks)
    response = await caller.ask("/slip")
    assert (response["allowed"], response["status"]["code"]) == (False, 403)


@pytest.mark.parametrize(
    ("role", "result", "logged"),
    [
        ("validate", False, "returned false"),
        ("mutate", [], "not a JSON object"),
        ("mutate", {"data": object()}, "object under 'data'"),
    ],
)
async def test_a_senseless_result_refuses_and_is_logged(
    hooks, serve, caller, logs, role, result, logged
):
    getattr(hooks, role)("/odd")(lambda request: result)
    await serve(hooks)
    response = await caller.ask("/odd")
    assert (response["allowed"], response["status"]["code"]) == (False, 500)
    await eventually(lambda: logged in logs(logging.ERROR))


async def test_a_handler_is_cancelled_before_the_caller_gives_up(hooks, serve, caller):
    tasks = []

    @hooks.validate("/hang")
    async def hang(request):
        tasks.append(asyncio.current_task())
        await asyncio.Event().wait()

    await serve(hooks)
    response = await caller.ask("/hang?timeout=2s")
    assert not response["allowed"]
    assert response["status"]["message"].endswith("took longer than 1.8s")
    await eventually(lambda: tasks[0].cancelled())


async def test_the_time_that_a_review_takes_to_arrive_counts(hooks, serve, caller):
    @hooks.validate("/brief")
    async def brief(request):
        await asyncio.sleep(0.1)

    def late():
        yield review()[:1]
        time.sleep(2)
        yield review()[1:]

    await serve(hooks)
    _, text = await caller.send("/brief?timeout=1s", late())
    assert "took longer than 900ms" in text
