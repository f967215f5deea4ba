"""The manifests in examples/webhooks, and the manual's programs behind them."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import npm
from tests.support.manifests import configmap
from tests.support.markdown import code_blocks
from tests.support.program import launch
from tests.support.waiting import eventually_blocking
from tests.webhooks.caller import write

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples/webhooks"
INTERPRETERS = {
    "python": ([sys.executable, ROOT / "tests/support/run_block.py"], "block.py"),
    "js": ([npm.NODE], "block.mjs"),
}


def documents(name):
    return list(yaml.safe_load_all((EXAMPLES / name).read_text()))


def test_the_server_accepts_the_manifests(admin, server, tmp_path):
    admin.ensure_namespace("foo-system")
    options = [f"--kubeconfig={server.kubeconfig}", f"--cache-dir={tmp_path}", "--dry-run=server"]
    files = ["-f", "service.yaml", "-f", "configurations.yaml", "--validate=strict"]
    subprocess.run(
        [server.binaries / "kubectl", "create", *options, *files], cwd=EXAMPLES, check=True
    )


def test_the_manifests_name_each_other():
    [service], [issuer, certificate] = documents("service.yaml"), documents("certificate.yaml")
    name, namespace = (service["metadata"][it] for it in ("name", "namespace"))
    assert certificate["spec"]["dnsNames"] == [f"{name}.{namespace}.svc"]
    assert certificate["spec"]["issuerRef"]["name"] == issuer["metadata"]["name"]
    for configuration in documents("configurations.yaml"):
        source = configuration["metadata"]["annotations"]["cert-manager.io/inject-ca-from"]
        assert source == "{namespace}/{name}".format(**certificate["metadata"])
        target = configuration["webhooks"][0]["clientConfig"]["service"]
        assert (target["name"], target["namespace"]) == (name, namespace)


@pytest.mark.parametrize("language", INTERPRETERS)
def test_the_manuals_program_serves_the_configurations(
    language, caller, files, kubeconfig, monkeypatch, namespace, register, server, tmp_path
):
    [block] = (it for it in code_blocks(ROOT / "docs/webhooks.md") if it.language == language)
    command, name = INTERPRETERS[language]
    (tmp_path / name).write_text(block.code)
    npm.link(tmp_path, "deckwatch", npm.PACKAGE)
    for option, value in (files | {"address": caller.address}).items():
        monkeypatch.setenv(option.upper(), str(value))

    def create(**data):
        path = f"/api/v1/namespaces/{namespace}/configmaps?dryRun=All"
        return write(server, "POST", path, configmap("a", {"example.com/checked": "yes"}, **data))

    with launch([*command, tmp_path / name], kubeconfig):
        eventually_blocking(caller.connects)
        for configuration in documents("configurations.yaml"):
            [hook] = configuration["webhooks"]
            path = hook["clientConfig"]["service"]["path"].removeprefix("/")
            role = configuration["kind"].removesuffix("WebhookConfiguration").lower()
            register(role, {(caller.port, path): hook})
        eventually_blocking(lambda: create().body.get("data") == {"mode": "safe"})
        eventually_blocking(lambda: "must be safe or fast" in str(create(mode="odd").body))
        assert create(mode="fast").warnings == ["fast mode skips backups"]
