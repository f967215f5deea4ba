"""The Secret replicator on a real server, with no rights but those of its generated manifests."""

import signal
from pathlib import Path

from tests.command.support import DECKWATCH, call, naming
from tests.support import accounts
from tests.support.admin import Admin
from tests.support.manifests import secret
from tests.support.program import launch
from tests.support.request_log import RequestLog
from tests.support.waiting import eventually_blocking

EXAMPLE = Path(__file__).resolve().parent.parent / "examples/replicator"
HOME, NAME, LABEL = "replicator-system", "replicator", "example.com/share"


def test_the_replicator_keeps_copies_for_the_life_of_their_source():
    # A server of its own, as it watches every namespace.
    with accounts.strict_server() as server:
        admin, requests = Admin(server), RequestLog(server.audit_log)
        printed = call(DECKWATCH, "manifests", EXAMPLE / "controller.py", *naming(NAME, HOME))
        kubeconfig = accounts.deploy(server, printed.stdout, NAME, HOME)
        command = [DECKWATCH, "run", EXAMPLE / "controller.py"]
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
        assert accounts.refusals(requests, NAME, HOME) == []


def test_the_replicator_is_at_most_25_lines():
    assert len((EXAMPLE / "controller.py").read_text().splitlines()) <= 25
