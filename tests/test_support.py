"""The fault tests prove nothing unless the faults are real."""

import contextlib
import http.client
import json
import socket
import ssl
import subprocess
import sys
import time

import pytest

from tests.support.manifests import configmap, deployment, pod, widget
from tests.support.markdown import code_blocks
from tests.support.program import launch
from tests.support.waiting import eventually_blocking
from tools.apiserver import HOST


@pytest.fixture
def through_proxy(server, proxy):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(server.certificate)
    connection = http.client.HTTPSConnection(HOST, proxy.port, context=context, timeout=10)
    with contextlib.closing(connection):
        assert ping(connection) == b"ok"
        yield connection


@pytest.fixture
def kubectl(server, tmp_path):
    def run(kubeconfig, *arguments):
        options = [f"--kubeconfig={kubeconfig}", f"--cache-dir={tmp_path}"]
        command = [server.binaries / "kubectl", *options, *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=30)

    return run


def ping(connection):
    connection.request("GET", "/livez")
    return connection.getresponse().read()


def test_a_stalled_proxy_is_silent_until_restored(proxy, through_proxy):
    proxy.stall()
    through_proxy.request("GET", "/livez")
    through_proxy.sock.settimeout(0.2)
    with pytest.raises(TimeoutError):
        through_proxy.sock.recv(1)
    proxy.restore()
    through_proxy.sock.settimeout(10)
    assert through_proxy.getresponse().read() == b"ok"


def test_an_outage_breaks_open_connections_and_refuses_new_ones(proxy, through_proxy):
    with proxy.outage():
        with pytest.raises((ConnectionError, ssl.SSLError)):
            ping(through_proxy)
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((HOST, proxy.port))
    through_proxy.close()
    assert ping(through_proxy) == b"ok"


def test_a_delay_applies_in_both_directions(proxy, through_proxy):
    proxy.delay(0.1)
    start = time.monotonic()
    ping(through_proxy)
    assert time.monotonic() - start >= 0.2


def test_compaction_expires_the_newest_version(server, admin, namespace, configmaps):
    version = configmaps.create(configmap("a"))["metadata"]["resourceVersion"]
    server.compact()
    query = f"watch=true&timeoutSeconds=5&resourceVersion={version}"
    event = admin.request("GET", f"/api/v1/namespaces/{namespace}/configmaps?{query}")
    assert (event["type"], event["object"]["code"]) == ("ERROR", 410)


def test_a_user_has_no_rights_until_granted(admin, user, namespace, new_kubeconfig, kubectl):
    kubeconfig = new_kubeconfig(user=user)
    assert "forbidden" in kubectl(kubeconfig, "get", "configmaps").stderr
    admin.grant(user, namespace, "configmaps", ["list"])
    assert kubectl(kubeconfig, "get", "configmaps").returncode == 0


def test_the_request_log_shows_clients_but_not_the_admin(
    requests, configmaps, namespace, proxied_kubeconfig, kubectl
):
    configmaps.create(configmap("a", {"app": "web"}))
    listed = kubectl(proxied_kubeconfig, "get", "configmaps", "-lapp=web", "-ojson")
    assert len(json.loads(listed.stdout)["items"]) == 1
    [request] = requests.all("configmaps")
    assert (request.verb, request.namespace, request.user) == ("list", namespace, "admin")
    assert request.query["labelSelector"] == "app=web"
    eventually_blocking(lambda: requests.listings("configmaps")[0].status == 200)


def test_the_server_accepts_every_manifest(admin, namespace, pods, widgets):
    pods.create(pod("a", node="node-1"))
    pods.delete("a")
    assert pods.names() == []
    widgets.create(widget("a"))
    admin.resource("deployments", namespace, "apps/v1").create(deployment("a"))


def test_a_program_that_fails_is_reported_with_its_output(tmp_path):
    command = [sys.executable, "-c", "raise SystemExit('broken')"]
    with launch(command, tmp_path) as program, pytest.raises(AssertionError, match="broken"):
        program.finish()


def test_code_blocks_are_found_with_their_marks(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```sh\nls\n```\n```python\na\n```\n"
        "<!-- runs until stopped -->\n\n  ```python\n  b\n  ```\n"
    )
    found = [(block.line, block.code, block.runs_until_stopped) for block in code_blocks(page)]
    assert found == [(2, "ls\n", False), (5, "a\n", False), (10, "b\n", True)]
