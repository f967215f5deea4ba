import pytest

from tests.command.support import kubectl
from tools import apiserver


@pytest.fixture(scope="session")
def strict():
    """A server that checks owner references. Pod Security is on by default."""
    plugin = "--enable-admission-plugins=OwnerReferencesPermissionEnforcement"
    with apiserver.running([plugin]) as server:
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
