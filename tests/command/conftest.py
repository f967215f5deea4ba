import json
from pathlib import Path

import pytest

from tests.command.support import kubectl
from tests.support.manifests import crd
from tools import apiserver

FOOS = Path(__file__).parents[2] / "examples/sample/crd.yaml"


@pytest.fixture(scope="session")
def strict():
    """A server that checks owner references. Pod Security is on by default."""
    plugin = "--enable-admission-plugins=OwnerReferencesPermissionEnforcement"
    with apiserver.running([plugin]) as server:
        # Once it is in use, the plugin learns of new kinds only every 30 s.
        head = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
        greetings = json.dumps(head | crd("example.com", "Greeting"))
        kubectl(server.kubeconfig, "apply", "-f", FOOS, "-f", "-", stdin=greetings)
        kubectl(server.kubeconfig, "wait", "--for=condition=Established", "crd", "--all")
        yield server


@pytest.fixture
def deploy(strict, tmp_path):
    """Applies manifests in a restricted namespace, and gives a kubeconfig for their account."""

    def apply(manifests, name, namespace):
        admin = strict.kubeconfig
        kubectl(admin, "create", "namespace", namespace)
        # A Deployment whose pods would be refused gets a warning, which is an error here.
        levels = [f"pod-security.kubernetes.io/{it}=restricted" for it in ("enforce", "warn")]
        kubectl(admin, "label", "namespace", namespace, *levels)
        kubectl(admin, "apply", "-f", "-", stdin=manifests)
        token = kubectl(admin, "create", "token", name, "-n", namespace).strip()
        return strict.write_kubeconfig(tmp_path / "account", namespace=namespace, token=token)

    return apply
