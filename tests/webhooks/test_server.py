"""The server around the handlers: bad requests, certificates, its life in a run, and options."""

import asyncio
import json
import logging
import shutil
import socket

import pytest

import deckwatch
from tests.support.controllers import record
from tests.support.manifests import configmap
from tests.support.waiting import TIMEOUT, eventually
from tests.webhooks.caller import JSON, review
from tools.apiserver import HOST, free_ports

LIMIT = 16 << 20
BAD_REQUESTS = {
    "empty": (400, {"body": b""}),
    "cut-short": (400, {"body": review()[:-5]}),
    "not-utf-8": (400, {"body": b'"\xff"'}),
    "an-array": (400, {"body": b"[]"}),
    "deeply-nested": (400, {"body": b"[" * 100_000}),
    "v1beta1": (400, {"body": review().replace(b"/v1", b"/v1beta1")}),
    "no-uid": (400, {"body": review(uid="")}),
    "mistyped-field": (400, {"body": review(dryRun="private-matter")}),
    "mistyped-object": (400, {"body": review("private-matter")}),
    "unknown-path": (404, {"path": "/other"}),
    "get": (405, {"method": "GET", "body": None}),
    "no-type": (415, {"headers": {}}),
    "other-type": (415, {"headers": {"Content-Type": "application/json-patch+json"}}),
    # No body follows, so the answer cannot have waited for it.
    "announced": (413, {"body": None, "headers": JSON | {"Content-Length": str(LIMIT + 1)}}),
    "oversized": (413, {"body": b" " * (LIMIT + 1)}),
    "oversized-chunks": (413, {"body": [b" " * (1 << 20)] * 20}),
}


@pytest.mark.parametrize("name", BAD_REQUESTS)
async def test_a_bad_request_is_turned_away_and_the_server_goes_on(hooks, serve, caller, name):
    expected, changes = BAD_REQUESTS[name]
    await serve(hooks)
    status, text = await caller.send(**{"path": "/allow", "body": review()} | changes)
    assert status == expected, text
    assert "private-matter" not in text
    assert (await caller.ask("/allow"))["allowed"]


async def test_a_review_of_the_largest_size_is_answered(hooks, serve, caller):
    await serve(hooks)
    headers = {"Content-Type": "Application/JSON; charset=utf-8"}
    status, text = await caller.send("/allow", review().ljust(LIMIT), headers=headers)
    assert (status, json.loads(text)["response"]["allowed"]) == (200, True)


async def test_a_silent_peer_holds_up_neither_reviews_nor_a_shutdown(hooks, serve, caller):
    run = await serve(hooks)
    with socket.create_connection((HOST, caller.port)), caller.connection() as idle:
        idle.connect()
        assert (await caller.ask("/allow"))["allowed"]
        run.cancel()
        await eventually(run.done)


@pytest.fixture
def pairs(certificates, tmp_path):
    """Two folders, each with its own tls.crt and tls.key."""
    for folder, name in {"old": "serving", "new": "serving-marked"}.items():
        (tmp_path / folder).mkdir()
        for suffix in ("crt", "key"):
            shutil.copy(certificates / f"{name}.{suffix}", tmp_path / folder / f"tls.{suffix}")
    return tmp_path / "old", tmp_path / "new"


def hooks_in(folder, caller):
    files = {"cert": folder / "tls.crt", "key": folder / "tls.key"}
    return deckwatch.Webhooks(**files, address=caller.address)


async def test_a_certificate_is_replaced_only_once_both_files_are_whole(pairs, serve, caller, logs):
    live, new = pairs
    before, after = ((it / "tls.crt").read_text() for it in pairs)
    await serve(hooks_in(live, caller))
    assert caller.certificate() == before

    (live / "tls.crt").unlink()
    assert caller.certificate() == before
    for text in ("", after[: len(after) // 2], after):
        (live / "tls.crt").write_text(text)
        assert caller.certificate() == before
    await eventually(lambda: "keep their old certificate" in logs(logging.WARNING))

    shutil.copy(new / "tls.key", live)
    assert caller.certificate() == after


async def test_a_certificate_follows_a_swapped_symlink(pairs, serve, caller, tmp_path):
    old, new = pairs
    (link := tmp_path / "..data").symlink_to(old)
    for name in ("tls.crt", "tls.key"):
        (tmp_path / name).symlink_to(link / name)
    await serve(hooks_in(tmp_path, caller))
    assert caller.certificate() == (old / "tls.crt").read_text()

    (tmp_path / "..next").symlink_to(new)
    (tmp_path / "..next").replace(link)
    assert caller.certificate() == (new / "tls.crt").read_text()


async def test_a_standby_answers(hooks, serve, caller, configmaps, kubeconfig, namespace):
    configmaps.create(configmap("a"))
    watch = serve.cluster.watch("configmaps", namespace=namespace)
    reconciled = record(controller := serve.cluster.controller(watch))
    async with deckwatch.connect(kubeconfig) as other, other.leader("operator"):
        await serve(controller, hooks, lease="operator")
        await watch.synced(TIMEOUT)
        assert (await caller.ask("/allow"))["allowed"]
        assert reconciled == []
    await eventually(lambda: reconciled)


async def test_a_shutdown_finishes_a_running_review_and_frees_the_port(hooks, serve, caller):
    began, may_end = asyncio.Event(), asyncio.Event()

    @hooks.validate("/slow")
    async def slow(request):
        began.set()
        await may_end.wait()

    run = await serve(hooks)
    asking = asyncio.create_task(caller.ask("/slow"))
    await eventually(began.is_set)
    run.cancel()
    await eventually(lambda: not caller.connects())
    assert not run.done()

    may_end.set()
    assert (await asking)["allowed"]
    await eventually(run.done)
    hooks.validate("/later")(lambda request: None)
    await serve(hooks)
    assert (await caller.ask("/later"))["allowed"]


async def test_metrics_count_requests_to_known_paths_only(hooks, serve, caller):
    [port] = free_ports(1)
    await serve(hooks, serve=f"{HOST}:{port}")
    await caller.ask("/allow")
    await caller.send("/allow", b"{")
    await caller.send("/unknown", review())

    reader, writer = await asyncio.open_connection(HOST, port)
    writer.write(b"GET /metrics HTTP/1.0\r\n\r\n")
    text = (await reader.read()).decode()
    writer.close()
    for code in (200, 400):
        assert f'runtime_webhook_requests_total{{code="{code}",webhook="/allow"}} 1\n' in text
    assert 'controller_runtime_webhook_latency_seconds_count{webhook="/allow"} 2\n' in text
    assert "/unknown" not in text


@pytest.mark.parametrize(
    ("option", "value", "kind", "words"),
    [
        ("cert", "absent.crt", "config", "absent.crt"),
        ("cert", "serving.key", "config", "serving.key"),
        ("key", "p256.key", "config", "p256.key"),
        ("key", None, "invalid", "`key`"),
        ("timeout", 0, "invalid", "timeout"),
        ("address", 9443, "invalid", "address"),
    ],
)
def test_a_bad_option_is_named_at_once(certificates, files, option, value, kind, words):
    value = certificates / value if isinstance(value, str) else value
    with pytest.raises(deckwatch.Error, match=words) as raised:
        deckwatch.Webhooks(**files | {option: value})
    assert raised.value.kind == kind


@pytest.mark.parametrize("path", ["", "allow", "/a?b", "/a b", "/allow", print])
def test_a_path_must_be_plain_and_unused(hooks, path):
    with pytest.raises(deckwatch.InvalidError, match="path"):
        hooks.mutate(path)(print)


async def test_a_running_server_shares_neither_itself_nor_its_port(hooks, serve, caller, files):
    await serve(hooks)
    with pytest.raises(deckwatch.InvalidError, match="is running"):
        hooks.validate("/late")(print)
    with pytest.raises(deckwatch.InvalidError, match="already running"):
        await serve.cluster.run(hooks)
    with pytest.raises(deckwatch.InvalidError, match="cannot listen"):
        await serve.cluster.run(deckwatch.Webhooks(**files, address=caller.address))
    assert (await caller.ask("/allow"))["allowed"]
