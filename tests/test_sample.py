"""The sample controller in each language, with no rights but those of its generated manifests."""

import json
import re
import signal
from pathlib import Path

import pytest
import yaml

from tests.command.support import DECKWATCH, call, naming, records_in
from tests.support import accounts, maven, npm, nuget
from tests.support.admin import Admin
from tests.support.controller_manager import controller_manager
from tests.support.kubectl import kubectl_in
from tests.support.program import launch
from tests.support.request_log import RequestLog
from tests.support.source import lines_beside_types
from tests.support.waiting import eventually_blocking

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "examples/sample"
NAME = "foo-controller"
RUST = ROOT / "target/debug/examples/sample"


def on_the_tarball(scratch, name, code):
    script = npm.project_with_tarball(scratch) / name
    script.write_text(code)
    return [*npm.node_alone(scratch), script.parent / "node_modules/.bin/deckwatch"], [script]


def node_import(scratch):
    return on_the_tarball(scratch, "controller.mjs", (SAMPLE / "controller.mjs").read_text())


def node_require(scratch):
    module = (SAMPLE / "controller.mjs").read_text()
    code = re.sub(r'import (.+) from ("deckwatch")', r"const \1 = require(\2)", module)
    code = code.replace("export async function", "exports.operate = async function")
    code = code.replace("export const", "const")
    return on_the_tarball(scratch, "controller.cjs", code)


# What starts the command, and what then names the program.
COMMANDS = {
    "python": lambda _: ([DECKWATCH], [SAMPLE / "controller.py"]),
    "node-import": node_import,
    "node-require": node_require,
    "kotlin": lambda scratch: (maven.java(scratch, "sample.ControllerKt"), []),
    "csharp": lambda scratch: (nuget.sample_command(scratch), []),
}


kubectl = kubectl_in(SAMPLE)


@pytest.fixture(scope="module")
def site():
    """A server of its own, as a garbage collector would remove other tests' objects."""
    flags = ["--controllers=garbagecollector", "--leader-elect=false"]
    with accounts.strict_server("Foo") as server, controller_manager(server.kubeconfig, *flags):
        yield server


@pytest.fixture
def command(language, tmp_path_factory):
    start, program = COMMANDS[language](tmp_path_factory.getbasetemp())
    return lambda action, *arguments: [*start, action, *program, *arguments]


@pytest.mark.parametrize("language", COMMANDS)
def test_the_sample_works_with_its_generated_manifests(site, language, command):
    printed = call(*command("manifests", *naming(NAME, f"{language}-system"))).stdout
    logs = keep_a_foo(site, language, printed, command("run", "--log-format=json"))

    records = records_in(logs)
    assert any(" leads " in it["message"] for it in records)
    reconciled = next(it for it in records if it["message"] == "reconciled")
    assert (reconciled["level"], reconciled["key"]) == ("info", f"{language}/example")


def test_the_rust_sample_works_with_its_crd_and_the_same_rights(site):
    printed = call(DECKWATCH, "manifests", SAMPLE / "controller.py", *naming(NAME, "rust-system"))
    _, *rest = yaml.safe_load_all(printed.stdout)
    manifests = yaml.safe_dump_all([json.loads(call(RUST, "crd").stdout), *rest])
    keep_a_foo(site, "rust", manifests, [RUST])


def keep_a_foo(site, language, manifests, command):
    """Checks that the sample keeps a Deployment for the life of a Foo, and gives its logs."""
    admin, requests, home = Admin(site), RequestLog(site.audit_log), f"{language}-system"
    assert "name: foos.example.com" in manifests
    kubeconfig = accounts.deploy(site, manifests, NAME, home)
    foos = admin.resource("foos", admin.ensure_namespace(language), "example.com/v1")
    deployments = admin.resource("deployments", language, "apps/v1")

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
        logs = sample.stderr

    lease = admin.resource("leases", home, "coordination.k8s.io/v1").get(NAME)
    assert not lease["spec"]["holderIdentity"]
    assert accounts.refusals(requests, NAME, home) == []
    return logs


def test_the_python_sample_is_at_most_35_lines_beside_its_types():
    assert lines_beside_types(SAMPLE / "controller.py") <= 35
