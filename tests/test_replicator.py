"""The Secret replicator on a real server, with no rights but those of its own manifest."""

import signal
import sys
from pathlib import Path

from tests.support.admin import Admin
from tests.support.kubectl import kubectl_in
from tests.support.manifests import secret
from tests.support.program import launch
from tests.support.request_log import RequestLog
from tests.support.waiting import eventually_blocking
from tools import apiserver

EXAMPLE = Path(__file__).resolve().parent.parent / "examples/replicator"
HOME, NAME, LABEL = "replicator-system", "replicator", "example.com/share"


kubectl = kubectl_in(EXAMPLE)


def test_the_replicator_keeps_copies_for_the_life_of_their_source(tmp_path):
    # A server of its own, as it watches every namespace.
    with apiserver.running() as server:
        admin, requests = Admin(server), RequestLog(server.audit_log)
        kubectl(server, "apply", "-f", "rbac.yaml")
        token = kubectl(server, "create", "token", NAME, "-n", HOME)
        kubeconfig = server.write_kubeconfig(tmp_path / "kubeconfig", namespace=HOME, token=token)
        command = [sys.executable, EXAMPLE / "controller.py"]
        sources = admin.resource("secrets", admin.ensure_namespace("vault"))

        def share(namespace, value):
            admin.resource("namespaces").label(admin.ensure_namespace(namespace), **{LABEL: value})

        def copies():
            found = admin.request("GET", "/api/v1/secrets?labelSelector=deckwatch/owner-uid")
            return {it["metadata"]["namespace"]: it["data"]["key"] for it in found["items"]}

        share("a", "shop")
        sources.create(secret("login", key="1"))
        sources.label("login", **{LABEL: "shop"})
        with launch(command, kubeconfig) as replicator:
            eventually_blocking(lambda: copies() == {"a": "MQ=="})
            share("b", "shop")
            sources.patch("login", {"stringData": {"key": "2"}})
            eventually_blocking(lambda: copies() == {"a": "Mg==", "b": "Mg=="})
            share("a", None)
            eventually_blocking(lambda: copies() == {"b": "Mg=="})
            replicator.send(signal.SIGTERM)
            replicator.finish(timeout=5)

        sources.delete("login")
        with launch(command, kubeconfig):
            eventually_blocking(lambda: not copies())
        ours = [it for it in requests.all() if it.user == f"system:serviceaccount:{HOME}:{NAME}"]
        assert ours and [it for it in ours if it.status == 403] == []


def test_the_replicator_is_at_most_25_lines():
    assert len((EXAMPLE / "controller.py").read_text().splitlines()) <= 25
