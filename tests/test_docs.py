"""Each code block in the READMEs and docs is a program that works.

It finds pods web-0 and web-1 (app=web, tier=api, on node-1) in "shop", the context's namespace.
It also finds the ConfigMap "settings" (app=web) there, and the sample's Foo if it names that kind.
A block that serves webhooks finds CERT, KEY and a loopback ADDRESS in its environment.
A block after `<!-- runs until stopped -->` must print a line, and then end on Ctrl-C.
The tutorial's blocks make one project, which test_tutorial.py follows.
"""

import functools
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from controller import Foo

import deckwatch
from tests.kubeconfig import pki
from tests.pods import kubelet
from tests.support import frameworks, maven, npm, nuget
from tests.support.manifests import pod
from tests.support.markdown import code_blocks
from tests.support.program import launch

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "node/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES.remove(ROOT / "docs/tutorial.md")
NOT_PROGRAMS = {"sh", "text"}
# tests/kotlin/test_frameworks.py runs the applications of that page.
RUN_HERE = [page for page in PAGES if page != frameworks.PAGE]
BLOCKS = [it for page in RUN_HERE for it in code_blocks(page) if it.language not in NOT_PROGRAMS]
RUN_BLOCK = ROOT / "tests" / "support" / "run_block.py"
SAMPLE = ROOT / "examples" / "sample"
LEFT_BY_BLOCKS = {
    "pods": "v1",
    "configmaps": "v1",
    "secrets": "v1",
    "deployments": "apps/v1",
    "leases": "coordination.k8s.io/v1",
}


def name_of(block):
    return f"{block.page.relative_to(ROOT)}:{block.line}"


def write(block, folder, suffix):
    script = folder / (re.sub(r"\W", "_", name_of(block)) + suffix)
    # The padding makes an error's line numbers those of the page.
    script.write_text("\n" * (block.line - 1) + block.code, encoding="utf-8")
    return script


def python_commands(blocks, folder):
    return [[sys.executable, RUN_BLOCK, write(block, folder, ".py")] for block in blocks]


def javascript_commands(blocks, folder):
    npm.link(folder, "deckwatch", npm.PACKAGE)
    return [[npm.NODE, write(block, folder, ".mjs")] for block in blocks]


def typescript_commands(blocks, folder):
    npm.link(folder, "deckwatch", npm.PACKAGE)
    npm.add_typed_libraries(folder)
    scripts = [write(block, folder, ".mts") for block in blocks]
    assert npm.tsc(folder, "--skipLibCheck", "--sourceMap", *scripts) == ""
    return [[npm.NODE, "--enable-source-maps", it.with_suffix(".mjs")] for it in scripts]


def jvm_commands(blocks, folder):
    return [maven.java(folder.parent, maven.main_of(block)) for block in blocks]


def csharp_commands(blocks, folder):
    return [nuget.block_command(folder.parent, block) for block in blocks]


# For each fence: what turns all its blocks into commands, and how a logged exception shows.
LANGUAGES = {
    "python": (python_commands, "Traceback"),
    "js": (javascript_commands, "\n    at "),
    "ts": (typescript_commands, "\n    at "),
    "kotlin": (jvm_commands, "\n\tat "),
    "java": (jvm_commands, "\n\tat "),
    "csharp": (csharp_commands, "\n   at "),
}


@functools.cache
def commands(language, scratch):
    """Builds a language's blocks together, as starting a compiler is slow."""
    blocks = [block for block in BLOCKS if block.language == language]
    build, _ = LANGUAGES[language]
    return dict(zip(blocks, build(blocks, npm.new_folder(scratch)), strict=True))


@pytest.fixture
def namespace(admin):
    pods = admin.resource("pods", admin.ensure_namespace("shop"))
    for name in ("web-0", "web-1"):
        pods.create(pod(name, {"app": "web", "tier": "api"}, node="node-1"))
    settings = {"metadata": {"name": "settings", "labels": {"app": "web"}}, "data": {"mode": "a"}}
    admin.resource("configmaps", "shop").create(settings)
    yield "shop"
    for plural, api_version in LEFT_BY_BLOCKS.items():
        resource = admin.resource(plural, "shop", api_version)
        for name in resource.names():
            metadata = resource.patch(name, {"metadata": {"finalizers": None}})["metadata"]
            if "deletionTimestamp" not in metadata:
                resource.delete(name)


@pytest.fixture
def sample_foo(admin, namespace):
    example = yaml.safe_load((SAMPLE / "foo.yaml").read_text())
    admin.install_crd(deckwatch.crd(Foo))
    try:
        admin.resource("foos", namespace, "example.com/v1").create(example)
        yield
    finally:
        admin.remove_crd("foos.example.com")


@pytest.fixture
def node_1(admin, tmp_path):
    with kubelet.running(tmp_path, "node-1", admin):
        yield


@pytest.fixture
def webhook_settings(monkeypatch, tmp_path):
    pki.create(tmp_path)
    monkeypatch.setenv("CERT", str(tmp_path / "serving.crt"))
    monkeypatch.setenv("KEY", str(tmp_path / "serving.key"))
    monkeypatch.setenv("ADDRESS", "127.0.0.1:0")


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: f"{block.language}-{name_of(block)}")
def test_a_code_block_runs(block, kubeconfig, request, tmp_path_factory):
    if "foos.example.com" in block.code:
        request.getfixturevalue("sample_foo")
    if block.page.name == "pods.md":
        request.getfixturevalue("node_1")
    if "Webhooks(" in block.code:
        request.getfixturevalue("webhook_settings")
    _, stack_trace = LANGUAGES[block.language]
    command = commands(block.language, tmp_path_factory.getbasetemp())[block]
    with launch(command, kubeconfig) as program:
        if block.runs_until_stopped:
            program.expect()
            program.interrupt()
        else:
            program.finish()
            assert stack_trace not in program.stderr


def test_the_kubectl_commands_work_as_typed(server, kubeconfig, tmp_path):
    # Those of webhooks.md need cert-manager. tests/webhooks checks their manifests.
    pages = [page for page in PAGES if page.name != "webhooks.md"]
    shell = "".join(it.code for page in pages for it in code_blocks(page) if it.language == "sh")
    lines = [line for line in shell.splitlines() if line.startswith("kubectl ")]
    assert lines
    options = [f"--kubeconfig={kubeconfig}", f"--cache-dir={tmp_path / 'cache'}"]
    for line in lines:
        command = [server.binaries / "kubectl", *options, *shlex.split(line, comments=True)[1:]]
        subprocess.run(command, cwd=ROOT, check=True, timeout=60)


def test_the_demo_repairs_a_deployment_without_a_server(tmp_path):
    with launch([sys.executable, SAMPLE / "demo.py"], tmp_path / "no-kubeconfig") as program:
        program.finish()
        made, lost, repaired, collected = re.findall(r"^   (.+)", program.stdout, re.MULTILINE)
        assert program.stderr == ""
    assert lost == collected == "no Deployment"
    assert all("default/example-web: 2 replicas" in line for line in (made, repaired))
    assert made != repaired
