"""Clients of a real server behind a proxy, and of a scripted one."""

import contextlib
import sys
import textwrap
from pathlib import Path

import pytest

import deckwatch
from tests.support.manifests import configmap
from tests.support.program import launch
from tests.support.scripted import PRIVATE, Scripted
from tests.support.waiting import eventually

_PRELUDE = """
import json, logging, resource, sys, threading

if {cap}:
    resource.setrlimit(resource.RLIMIT_DATA, ({cap}, {cap}))
sys.path.insert(0, {package_root!r})

import deckwatch
from deckwatch.blocking import connect

def peak():
    # getrusage would count the parent's memory from before the exec.
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) << 10 for line in status if line.startswith("VmHWM"))
"""


@pytest.fixture(autouse=True)
def _no_fault_leaks_into_the_log(server, logs, caplog):
    """Asking for `logs` turns DEBUG on."""
    yield
    for record in [*caplog.get_records("call"), *caplog.records]:
        assert server.token() not in record.getMessage() and PRIVATE not in record.getMessage()


@pytest.fixture(params=[True, False], ids=["streaming", "paged"])
async def cluster(request, proxied_kubeconfig):
    async with deckwatch.connect(proxied_kubeconfig, streaming_lists=request.param) as connected:
        yield connected


@pytest.fixture
def following(synced, configmaps):
    """Like `synced`, but returns once the watch request is delivering, which is later."""

    async def open_watch(**options):
        watch = await synced(**options)
        configmaps.create(configmap("probe", note=PRIVATE))
        await eventually(lambda: watch.get("probe"))
        configmaps.delete("probe")
        await eventually(lambda: not watch.get("probe"))
        return watch

    return open_watch


@pytest.fixture
def scripted(server, namespace):
    with contextlib.closing(Scripted(server.certificate, namespace)) as running:
        yield running


@pytest.fixture
def scripted_watch(scripted, new_kubeconfig, namespace):
    """Opens a watch on the scripted server. Other options go to `connect`; lists are paged."""
    with contextlib.ExitStack() as opened:

        def open_watch(kind="configmaps", *, decode=None, if_missing="error", **options):
            kubeconfig = new_kubeconfig(port=scripted.port)
            cluster = deckwatch.connect(kubeconfig, **{"streaming_lists": False} | options)
            opened.callback(cluster.close)
            watch = cluster.watch(kind, namespace=namespace, decode=decode, if_missing=if_missing)
            return opened.enter_context(watch)

        yield open_watch


@pytest.fixture
def child(scripted, new_kubeconfig):
    """Launches code against the scripted server, with at most `cap` bytes of memory.

    It has the blocking `connect`, and `peak()` for the most bytes that it has had resident.
    """

    def start(code, cap=None):
        prelude = _PRELUDE.format(cap=cap, package_root=str(Path(deckwatch.__file__).parents[1]))
        command = [sys.executable, "-c", prelude + textwrap.dedent(code)]
        return launch(command, new_kubeconfig(port=scripted.port))

    return start
