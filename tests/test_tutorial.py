"""Follows the tutorial in each language: writes its files, and types its commands."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import accounts, npm
from tests.support.admin import Admin
from tests.support.markdown import code_blocks
from tests.support.program import launch
from tests.support.request_log import RequestLog
from tests.support.waiting import eventually_blocking
from tools.apiserver import HOST

PAGE = Path(__file__).parents[1] / "docs/tutorial.md"
NAME = "foo-controller"


def blocks_for(language):
    """A folded block is Node's, and takes the place of the one before it."""
    lines, chosen = PAGE.read_text().splitlines(), []
    for block in code_blocks(PAGE):
        before = "".join(lines[: block.line])
        if before.count("<details>") == before.count("</details>"):
            chosen.append(block)
        elif language == "node":
            chosen[-1] = block
    return chosen


class Reader:
    def __init__(self, server, folder, home):
        self.server, self.folder, self.home = server, folder, home
        Admin(server).ensure_namespace(f"{home}-user")
        self.kubeconfig = server.write_kubeconfig(folder / "kubeconfig", namespace=f"{home}-user")

    def follow(self, block):
        if block.language != "sh":
            name = re.match(r"(?:#|//) (\S+)\n", block.code)[1]
            (self.folder / name).write_text(block.code)
            return
        for line in block.code.replace("foo-system", self.home).splitlines():
            self.type(line)

    def type(self, line):
        if line.startswith("cd "):
            self.folder /= line.removeprefix("cd ")
        elif line.startswith("npm install"):
            installed = self.folder.parent / "node_modules"
            shutil.copytree(installed, self.folder / "node_modules", True, copy_function=os.link)
        elif "deckwatch run" in line:
            # npx takes time, and passes no signal on.
            self.operate(shlex.split(line.replace("npx ", "node_modules/.bin/")), self.kubeconfig)
        elif not line.startswith(("pip install", "docker ")):
            if "--for=create" in line:
                self.start_a_pod()
            command = ["bash", "-o", "pipefail", "-c", line]
            environment = os.environ | {"KUBECONFIG": str(self.kubeconfig)}
            subprocess.run(command, cwd=self.folder, env=environment, check=True, timeout=60)

    def start_a_pod(self):
        """Stands in for the kubelet."""
        deployment = Admin(self.server).resource("deployments", self.home, "apps/v1").get(NAME)
        [container] = deployment["spec"]["template"]["spec"]["containers"]
        arguments = [re.sub("^--serve=.*", f"--serve={HOST}:0", it) for it in container["args"]]
        account = accounts.kubeconfig_of(self.server, NAME, self.home)
        self.operate([*container["command"], *arguments], account, f"{self.home}-user/example")

    def operate(self, command, kubeconfig, key="default/example"):
        in_folder = [shutil.which("sh"), "-c", 'cd "$0" && exec "$@"', self.folder, *command]
        with launch(in_folder, kubeconfig) as operator:
            eventually_blocking(lambda: re.search(f"(?m)^(?=.*reconciled).*{key}", operator.stderr))
            operator.send(signal.SIGTERM)
            operator.finish()


@pytest.fixture(scope="module")
def site():
    with accounts.strict_server() as server:
        yield server


@pytest.mark.parametrize("language", ["python", "node"])
def test_the_tutorial_ends_with_a_deployed_operator(language, site, monkeypatch, tmp_path_factory):
    scratch = tmp_path_factory.getbasetemp()
    folder = npm.project_with_tarball(scratch) if language == "node" else npm.new_folder(scratch)
    tools = [str(Path(sys.executable).parent), str(site.binaries), os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(tools))
    monkeypatch.setenv("IMAGE", "example.com/foo-controller:1")
    monkeypatch.setenv("KUBECACHEDIR", str(site.directory / "cache"))
    monkeypatch.setenv("npm_config_offline", "true")
    reader, requests = Reader(site, folder, f"foo-{language}"), RequestLog(site.audit_log)

    for block in blocks_for(language):
        reader.follow(block)

    foos = Admin(site).resource("foos", f"{reader.home}-user", "example.com/v1")
    assert foos.get("example")["status"] == {"availableReplicas": 0}
    assert accounts.refusals(requests, NAME, reader.home) == []
