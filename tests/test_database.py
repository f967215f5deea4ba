"""The database operator on a real server, with no rights but those of its generated manifests."""

import contextlib
import json
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.command.support import DECKWATCH, call, naming
from tests.pods import kubelet
from tests.support import accounts
from tests.support.admin import Admin
from tests.support.kubectl import kubectl_in
from tests.support.manifests import pod
from tests.support.program import launch
from tests.support.request_log import RequestLog
from tests.support.source import lines_beside_types
from tests.support.waiting import eventually_blocking
from tools import apiserver

EXAMPLE = Path(__file__).resolve().parent.parent / "examples/database"
HOME, NAME = "database-system", "database"


kubectl = kubectl_in(EXAMPLE)


@contextlib.contextmanager
def catalog(entries):
    class Handler(BaseHTTPRequestHandler):
        def do_PUT(self):
            entries[self.path] = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(204)
            self.end_headers()

        def do_DELETE(self):
            self.send_response(204 if entries.pop(self.path, None) else 404)
            self.end_headers()

    with ThreadingHTTPServer((apiserver.HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{apiserver.HOST}:{server.server_port}"
        finally:
            server.shutdown()


def test_the_operator_keeps_a_database_for_its_whole_life(tmp_path, monkeypatch):
    entries = {}
    # A server of its own, as it watches every namespace.
    with accounts.strict_server() as server, catalog(entries) as url:
        admin, requests = Admin(server), RequestLog(server.audit_log)
        printed = call(DECKWATCH, "manifests", EXAMPLE / "controller.py", *naming(NAME, HOME))
        kubeconfig = accounts.deploy(server, printed.stdout, NAME, HOME)
        command = [DECKWATCH, "run", EXAMPLE / "controller.py"]
        for name, value in {"CATALOG_URL": url, "PING_SECONDS": "0.3", "no_proxy": "*"}.items():
            monkeypatch.setenv(name, value)
        shop = admin.ensure_namespace("shop")
        databases = admin.resource("databases", shop, "example.com/v1")

        def condition(name):
            found = databases.get("orders").get("status", {}).get("conditions", [])
            return next((it["status"] for it in found if it["type"] == name), None)

        kubectl(server, "apply", "-f", "database.yaml", "-n", shop)
        with launch(command, kubeconfig) as operator, kubelet.running(tmp_path, "node", admin):
            eventually_blocking(lambda: condition("Ready") == "False")
            eventually_blocking(lambda: condition("Healthy") == "Unknown")
            assert list(entries.values()) == [{"host": "orders.shop.svc", "version": 17}]
            password = admin.resource("secrets", shop).get("orders")["data"]

            admin.resource("pods", shop).create(pod("orders-0", node="node"))
            counts = ("replicas", "readyReplicas", "currentReplicas", "updatedReplicas")
            status = {"status": dict.fromkeys((*counts, "observedGeneration"), 1)}
            admin.resource("statefulsets", shop, "apps/v1").patch("orders", status, "status")
            eventually_blocking(lambda: condition("Ready") == condition("Healthy") == "True")
            operator.send(signal.SIGTERM)
            operator.finish(timeout=5)

        entries.clear()
        with launch(command, kubeconfig):
            eventually_blocking(lambda: entries)
            assert admin.resource("secrets", shop).get("orders")["data"] == password
            databases.delete("orders")
            eventually_blocking(lambda: not databases.names())
            assert not entries
        assert accounts.refusals(requests, NAME, HOME) == []


def test_the_operator_is_at_most_70_lines_beside_its_types():
    assert lines_beside_types(EXAMPLE / "controller.py") <= 70
