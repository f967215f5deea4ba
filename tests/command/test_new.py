"""From `deckwatch new` to an operator at work."""

import signal
import sys

import pytest

from tests.command.support import DECKWATCH, call, kubectl, naming
from tests.support import npm
from tests.support.admin import Admin
from tests.support.program import launch
from tests.support.request_log import RequestLog
from tests.support.waiting import eventually_blocking


def python_project(scratch):
    folder = npm.new_folder(scratch) / "My_Greeter"
    return folder, DECKWATCH, "controller.py", [sys.executable, "-m", "pytest"]


def node_project(scratch):
    parent = npm.project_with_tarball(scratch)
    command = parent / "node_modules/.bin/deckwatch"
    return parent / "My_Greeter", command, "controller.mjs", ["npm", "test"]


PROJECTS = {"python": python_project, "node": node_project}


@pytest.mark.parametrize("language", PROJECTS)
def test_a_new_project_passes_its_test_and_deploys(language, strict, deploy, tmp_path_factory):
    folder, deckwatch, file, test = PROJECTS[language](tmp_path_factory.getbasetemp())
    assert "my-greeter" in call(deckwatch, "new", folder).stdout
    call(*test, cwd=folder)

    example = folder / "example.yaml"
    with launch([deckwatch, "run", folder / file, "--fake", example], folder / "none") as operator:
        eventually_blocking(lambda: "reconciled" in operator.stderr)
        assert "WARN" not in operator.stderr

    home = f"new-{language}"
    printed = call(deckwatch, "manifests", file, *naming("greeter", home), cwd=folder).stdout
    account = deploy(printed, "greeter", home)
    kubectl(strict.kubeconfig, "wait", "--for=condition=Established", "crd/greetings.example.com")
    kubectl(strict.kubeconfig, "apply", "-n", home, "-f", example)
    greetings = Admin(strict).resource("greetings", home, "example.com/v1")
    requests = RequestLog(strict.audit_log)
    with launch([deckwatch, "run", folder / file], account) as operator:
        eventually_blocking(lambda: greetings.get("hello").get("status", {}).get("conditions"))
        operator.send(signal.SIGTERM)
        operator.finish()
    assert greetings.get("hello")["status"]["message"] == "Hello, world!"
    assert [it for it in requests.all() if it.status == 403] == []


def test_new_overwrites_nothing(tmp_path):
    (tmp_path / "mine").mkdir()
    (own := tmp_path / "mine/controller.py").write_text("mine")
    assert "it is not empty" in call(DECKWATCH, "new", tmp_path / "mine", code=1).stderr
    assert own.read_text() == "mine"
