"""What is particular to the JVM. Most checks are written in checks/, and share one process."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.support import maven
from tests.support.manifests import configmap
from tests.support.program import launch

CHECKS = [
    name
    for path in sorted(Path(__file__).parent.glob("checks/*.kt"))
    for name in re.findall(r'^ +test\("(.+)"\)', path.read_text(), re.MULTILINE)
]
SLOW = ["a million calls leak no native memory"]
# A heap that is resident from the start leaves native memory as all that can grow.
FIXED_HEAP = ["-Xms256m", "-Xmx256m", "-Xmn16m", "-XX:+AlwaysPreTouch"]


@pytest.fixture(scope="module")
def checker(tmp_path_factory, admin):
    pipe = subprocess.PIPE
    command = maven.java(tmp_path_factory.getbasetemp(), "checks.RunnerKt", *FIXED_HEAP)
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        yield process
        process.kill()
    # Their plurals would be ambiguous to later tests on this server.
    for name in admin.resource(
        "customresourcedefinitions", None, "apiextensions.k8s.io/v1"
    ).names():
        if name.endswith(".jvm.example.com"):
            admin.remove_crd(name)


@pytest.fixture
def program(kubeconfig, tmp_path_factory):
    scratch = tmp_path_factory.getbasetemp()
    return lambda main: launch(maven.java(scratch, main, jackson=False), kubeconfig)


@pytest.mark.parametrize(
    "name", [pytest.param(it, marks=[pytest.mark.release] * (it in SLOW)) for it in CHECKS]
)
def test_check(checker, kubeconfig, name):
    print(kubeconfig, name, sep="\t", file=checker.stdin, flush=True)
    assert checker.stdout.readline() == f"passed: {name}\n"


def test_a_check_that_does_not_exist_fails(checker, kubeconfig):
    print(kubeconfig, "nothing", sep="\t", file=checker.stdin, flush=True)
    assert checker.stdout.readline() == "failed: nothing\n"


def test_a_plain_java_program_lists_and_watches(program, configmaps):
    configmaps.create(configmap("first"))
    with program("checks.ListAndWatch") as running:
        running.expect("listed first\n")
        configmaps.create(configmap("second"))
        running.finish()
        assert running.stdout.splitlines() == ["listed first", "ADDED second"]


def test_a_program_that_closes_nothing_exits_quietly_while_events_flow(program):
    with program("checks.CarelessKt") as running:
        running.finish()
        assert running.stdout == "leaving\n"
        assert not re.search("WARN|ERROR|Exception|panic", running.stderr)
