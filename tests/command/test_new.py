"""From `deckwatch new` to an operator at work, on packages installed outside the checkout."""

import functools
import shutil
import signal
import sysconfig
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.command.support import DECKWATCH, call, kubectl, naming
from tests.support import maven, npm, nuget
from tests.support.admin import Admin
from tests.support.packages import built, python_with
from tests.support.program import launch
from tests.support.request_log import RequestLog
from tests.support.waiting import eventually_blocking
from tools import dotnet

NAME = "My_Greeter"


class Project(NamedTuple):
    """A new project whose own test has passed."""

    folder: Path
    command: list[str | Path]
    program: list[Path]


def new(deckwatch, folder, *options):
    assert "my-greeter" in call(*deckwatch, "new", folder, *options).stdout
    return folder


def files_in(folder):
    return {it.relative_to(folder): it.read_text() for it in folder.rglob("*") if it.is_file()}


def python_project(scratch):
    parent = npm.new_folder(scratch)
    python = python_with(built("deckwatch-{}-*.whl"), parent, "--no-index")
    # For pytest. It comes after the wheel in the path.
    [packages] = parent.glob("environment/lib/*/site-packages")
    (packages / "tools.pth").write_text(sysconfig.get_path("purelib"))
    command = [python.with_name("deckwatch")]
    folder = new(command, parent / NAME)
    call(python, "-m", "pytest", cwd=folder)
    return Project(folder, command, [folder / "controller.py"])


def node_project(scratch):
    parent = npm.project_with_tarball(scratch)
    command = [parent / "node_modules/.bin/deckwatch"]
    folder = new(command, parent / NAME)
    call("npm", "test", cwd=folder)
    return Project(folder, command, [folder / "controller.mjs"])


def jvm_project(language, scratch):
    folder = new([DECKWATCH], npm.new_folder(scratch) / NAME, "--language", language)
    options = ["-Ddeckwatch.version=test", f"-DargLine={' '.join(maven.QUICK_START)}"]
    log = call("mvn", "--batch-mode", *options, "package", cwd=folder, timeout=300).stdout
    assert "Tests run: 2, Failures: 0, Errors: 0, Skipped: 0" in log
    java = [shutil.which("java"), *maven.QUICK_START]
    return Project(folder, [*java, "-jar", folder / "target/operator.jar"], [])


def csharp_project(scratch):
    folder = new([DECKWATCH], npm.new_folder(scratch) / NAME, "--language", "csharp")
    shutil.copy(nuget.PACKAGE, folder)
    sdk = functools.partial(
        call, dotnet.program(), cwd=folder, env=nuget.environment(folder), timeout=300
    )
    assert "Passed" in sdk("run", "--project", "tests").stdout
    sdk("publish", "src", "--output", "out")
    return Project(folder, [dotnet.program(), folder / "out/Operator.dll"], [])


PROJECTS = {
    "python": python_project,
    "node": node_project,
    "kotlin": functools.partial(jvm_project, "kotlin"),
    "java": functools.partial(jvm_project, "java"),
    "csharp": csharp_project,
}
# Their compilers are too slow for `make test`.
MARKS = {"kotlin": pytest.mark.release, "csharp": pytest.mark.release}


@pytest.mark.timeout(400)
@pytest.mark.parametrize("language", [pytest.param(it, marks=MARKS.get(it, ())) for it in PROJECTS])
def test_a_new_project_passes_its_test_and_deploys(
    language, strict, deploy, tmp_path, tmp_path_factory
):
    folder, deckwatch, program = PROJECTS[language](tmp_path_factory.getbasetemp())
    own = new(deckwatch, tmp_path / "own" / NAME)
    named = new([DECKWATCH], tmp_path / "named" / NAME, "--language", language)
    assert files_in(own) == files_in(named)

    example = folder / "example.yaml"
    with launch([*deckwatch, "run", *program, "--fake", example], folder / "none") as operator:
        eventually_blocking(lambda: "reconciled" in operator.stderr)
        assert "WARN" not in operator.stderr and "SLF4J" not in operator.stderr

    home = f"new-{language}"
    printed = call(*deckwatch, "manifests", *program, *naming("greeter", home)).stdout
    account = deploy(printed, "greeter", home)
    kubectl(strict.kubeconfig, "wait", "--for=condition=Established", "crd/greetings.example.com")
    kubectl(strict.kubeconfig, "apply", "-n", home, "-f", example)
    greetings = Admin(strict).resource("greetings", home, "example.com/v1")
    requests = RequestLog(strict.audit_log)
    with launch([*deckwatch, "run", *program], account) as operator:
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


def test_new_names_the_languages_that_it_has(tmp_path):
    refusal = call(DECKWATCH, "new", tmp_path / "mine", "--language", "cobol", code=2).stderr
    assert ", ".join(PROJECTS) in refusal
    assert not (tmp_path / "mine").exists()
