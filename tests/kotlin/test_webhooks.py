"""The real API server calls a Kotlin webhook that answers through a model."""

from tests.support import maven
from tests.support.manifests import widget
from tests.support.program import launch
from tests.support.waiting import TIMEOUT, eventually_blocking
from tests.webhooks import conftest
from tests.webhooks.caller import write

certificates = conftest.certificates
files = conftest.files
caller = conftest.caller
register = conftest.register

RULE = {"apiGroups": ["example.com"], "apiVersions": ["v1"], "resources": ["widgets"]}


def test_the_fields_that_the_model_lacks_survive(
    caller, files, kubeconfig, monkeypatch, register, server, tmp_path_factory, widgets
):
    for name, value in (files | {"address": caller.address}).items():
        monkeypatch.setenv(name.upper(), str(value))
    path = f"/apis/example.com/v1/namespaces/{widgets.namespace}/widgets"
    parts = [{"name": "a", "colour": "red"}, {"name": "b", "colour": "blue"}]

    def create(name, query=""):
        body = widget(name, size=2, hidden=2**63 - 1, parts=parts)
        body["metadata"]["labels"] = {"team": "x"}
        return write(server, "POST", path + query, body)

    command = maven.java(tmp_path_factory.getbasetemp(), "checks.MutatorKt", jackson=False)
    with launch(command, kubeconfig):
        eventually_blocking(caller.connects, 3 * TIMEOUT)
        hook = {"rules": [RULE | {"operations": ["CREATE"]}], "timeoutSeconds": 30}
        register("mutating", {(caller.port, "mutate"): hook})
        # The server learns of the configuration a little later.
        eventually_blocking(lambda: create("trial", "?dryRun=All").warnings)
        for name in ["whole", "bare", "part"]:
            stored = create(name).body
            assert stored["spec"] == {"size": 4, "hidden": 2**63 - 1, "parts": parts[::-1]}
            assert stored["metadata"]["labels"] == {"team": "x"}
