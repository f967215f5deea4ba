import functools
import json

import pytest

from tests.kubeconfig import pki
from tests.support import accounts
from tools.apiserver import HOST, free_ports


@pytest.fixture(scope="session")
def known_webhook(tmp_path_factory):
    """A folder of certificates, and the port to which `strict` shows p256.crt among them."""
    pki.create(folder := tmp_path_factory.mktemp("admission"))
    return folder, *free_ports(1)


def admission_configuration(folder, port):
    # https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/#authenticate-apiservers
    user = {"client-certificate": f"{folder}/p256.crt", "client-key": f"{folder}/p256.key"}
    users = [{"name": f"{HOST}:{port}", "user": user}]
    (folder / "users").write_text(
        json.dumps({"apiVersion": "v1", "kind": "Config", "users": users})
    )
    head = {"apiVersion": "apiserver.config.k8s.io/v1"}
    settings = head | {"kind": "WebhookAdmissionConfiguration", "kubeConfigFile": f"{folder}/users"}
    plugins = [{"name": "ValidatingAdmissionWebhook", "configuration": settings}]
    path = folder / "admission.json"
    path.write_text(json.dumps(head | {"kind": "AdmissionConfiguration", "plugins": plugins}))
    return path


@pytest.fixture(scope="session")
def strict(known_webhook):
    flag = f"--admission-control-config-file={admission_configuration(*known_webhook)}"
    with accounts.strict_server("Greeting", flags=(flag,)) as server:
        yield server


@pytest.fixture
def deploy(strict):
    """Takes manifests, a name and a namespace, and gives a kubeconfig for their account."""
    return functools.partial(accounts.deploy, strict)
