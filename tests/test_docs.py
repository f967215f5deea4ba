"""Each Python block in the README and docs is a program that works.

It finds pods web-0 and web-1 (app=web, tier=api, on node-1) in "shop", the context's namespace.
It also finds the ConfigMap "settings" (app=web) there, and in the tutorial, the sample's Foo.
A block after `<!-- runs until stopped -->` must print a line, and then end on Ctrl-C.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.manifests import pod
from tests.support.markdown import python_blocks
from tests.support.program import launch

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))]
BLOCKS = [block for page in PAGES for block in python_blocks(page)]
RUN_BLOCK = ROOT / "tests" / "support" / "run_block.py"
SAMPLE = ROOT / "examples" / "sample"
LEFT_BY_BLOCKS = {
    "pods": "v1",
    "configmaps": "v1",
    "secrets": "v1",
    "deployments": "apps/v1",
    "leases": "coordination.k8s.io/v1",
}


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
def sample_foo(admin, kubeconfig, namespace, server, tmp_path):
    def read(name):
        command = [server.binaries / "kubectl", "create", "--dry-run=client", "--validate=false"]
        options = [f"--kubeconfig={kubeconfig}", f"--cache-dir={tmp_path / name}", "-ojson"]
        return json.loads(subprocess.check_output([*command, *options, "-f", SAMPLE / name]))

    admin.install_crd(read("crd.yaml"))
    try:
        admin.resource("foos", namespace, "example.com/v1").create(read("foo.yaml"))
        yield
    finally:
        admin.remove_crd("foos.example.com")


@pytest.mark.parametrize(
    "block", BLOCKS, ids=[f"{block.page.relative_to(ROOT)}:{block.line}" for block in BLOCKS]
)
def test_a_code_block_runs(block, kubeconfig, request, tmp_path):
    if block.page.name == "tutorial.md":
        request.getfixturevalue("sample_foo")
    script = tmp_path / block.page.name
    # The padding makes a traceback's line numbers those of the page.
    script.write_text("\n" * (block.line - 1) + block.code, encoding="utf-8")
    with launch([sys.executable, RUN_BLOCK, script], kubeconfig) as program:
        if block.runs_until_stopped:
            program.expect()
            program.interrupt()
        else:
            program.finish()
            assert "Traceback" not in program.stderr


def test_the_demo_repairs_a_deployment_without_a_server(tmp_path):
    with launch([sys.executable, SAMPLE / "demo.py"], tmp_path / "no-kubeconfig") as program:
        program.finish()
        made, lost, repaired, collected = re.findall(r"^   (.+)", program.stdout, re.MULTILINE)
        assert program.stderr == ""
    assert lost == collected == "no Deployment"
    assert all("default/example-web: 2 replicas" in line for line in (made, repaired))
    assert made != repaired
