"""The sample controller in each language, with no rights but those of its own manifest."""

import re
import signal
import sys
from pathlib import Path

import pytest

from tests.support import maven, npm, nuget
from tests.support.admin import Admin
from tests.support.controller_manager import controller_manager
from tests.support.kubectl import kubectl_in
from tests.support.program import launch
from tests.support.request_log import RequestLog
from tests.support.waiting import eventually_blocking
from tools import apiserver

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "examples/sample"
HOME, NAME = "foo-system", "foo-controller"


def on_the_tarball(scratch, name, code):
    script = npm.project_with_tarball(scratch) / name
    script.write_text(code)
    return [*npm.node_alone(scratch), "node", script]


def node_import(scratch):
    return on_the_tarball(scratch, "controller.mjs", (SAMPLE / "controller.mjs").read_text())


def node_require(scratch):
    module = (SAMPLE / "controller.mjs").read_text()
    code = re.sub(r'import (.+) from ("deckwatch")', r"const \1 = require(\2)", module)
    return on_the_tarball(scratch, "controller.cjs", code)


COMMANDS = {
    "python": lambda _: [sys.executable, SAMPLE / "controller.py"],
    "rust": lambda _: [ROOT / "target/debug/examples/sample"],
    "node-import": node_import,
    "node-require": node_require,
    "kotlin": lambda scratch: maven.java(scratch, "sample.ControllerKt"),
    "csharp": nuget.sample_command,
}


kubectl = kubectl_in(SAMPLE)


@pytest.fixture(scope="module")
def site():
    """A server of its own, as a garbage collector would remove other tests' objects."""
    with apiserver.running() as server:
        kubectl(server, "apply", "-f", "crd.yaml", "-f", "rbac.yaml")
        kubectl(server, "wait", "--for=condition=Established", "-f", "crd.yaml")
        flags = ["--controllers=garbagecollector", "--leader-elect=false"]
        with controller_manager(server.kubeconfig, *flags):
            yield server


@pytest.fixture
def command(language, tmp_path_factory):
    return COMMANDS[language](tmp_path_factory.getbasetemp())


@pytest.mark.parametrize("language", COMMANDS)
def test_the_sample_keeps_a_deployment_for_the_life_of_a_foo(site, language, command, tmp_path):
    admin, requests = Admin(site), RequestLog(site.audit_log)
    foos = admin.resource("foos", admin.ensure_namespace(language), "example.com/v1")
    deployments = admin.resource("deployments", language, "apps/v1")
    token = kubectl(site, "create", "token", NAME, "-n", HOME)
    kubeconfig = site.write_kubeconfig(tmp_path / "kubeconfig", namespace=HOME, token=token)

    def replicas():
        return deployments.names() and deployments.get("example-web")["spec"]["replicas"]

    def available():
        return foos.get("example").get("status", {}).get("availableReplicas")

    with launch(command, kubeconfig) as sample:
        kubectl(site, "apply", "-f", "foo.yaml", "-n", language)
        eventually_blocking(lambda: replicas() == 2 and available() == 0)

        foos.patch("example", {"spec": {"replicas": 3}})
        eventually_blocking(lambda: replicas() == 3)

        deployments.delete("example-web")
        eventually_blocking(lambda: replicas() == 3)

        status = {"replicas": 3, "readyReplicas": 2, "availableReplicas": 2}
        deployments.patch("example-web", {"status": status}, "status")
        eventually_blocking(lambda: available() == 2)

        foos.patch("example", {"spec": {"deploymentName": "renamed"}})
        eventually_blocking(lambda: deployments.names() == ["renamed"])

        foos.delete("example")
        eventually_blocking(lambda: not deployments.names())

        sample.send(signal.SIGTERM)
        sample.finish(timeout=5)

    lease = admin.resource("leases", HOME, "coordination.k8s.io/v1").get(NAME)
    assert not lease["spec"]["holderIdentity"]
    ours = [each for each in requests.all() if each.user == f"system:serviceaccount:{HOME}:{NAME}"]
    assert ours and [each for each in ours if each.status == 403] == []


def test_the_server_accepts_the_deployment_manifest(site):
    kubectl(site, "apply", "--dry-run=server", "--validate=strict", "-f", "deployment.yaml")


def test_the_python_sample_is_at_most_35_lines():
    assert len((SAMPLE / "controller.py").read_text().splitlines()) <= 35
