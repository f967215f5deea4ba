"""A real server that takes client certificates and OIDC tokens, and the gateways in front of it."""

import base64
import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.kubeconfig import pki
from tests.kubeconfig.form import ALICE, BOB
from tests.kubeconfig.gateway import Gateway
from tests.kubeconfig.issuer import CLIENT, Issuer
from tests.support.admin import RBAC, Admin
from tests.support.waiting import eventually_blocking
from tools import apiserver


@dataclass
class Site:
    server: apiserver.ApiServer
    admin: Admin
    pki: Path
    issuer: Issuer
    gateways: dict[str, Gateway]
    values: dict[str, object]


@contextlib.contextmanager
def running(folder: Path) -> Iterator[Site]:
    pki.create(folder)
    with contextlib.ExitStack() as stack:
        stack.callback((issuer := Issuer(folder)).close)
        flags = [
            f"--client-ca-file={folder / 'ca.crt'}",
            f"--oidc-ca-file={folder / 'ca.crt'}",
            f"--oidc-issuer-url={issuer.url}",
            f"--oidc-client-id={CLIENT}",
            "--oidc-username-prefix=-",
        ]
        server = stack.enter_context(apiserver.running(flags))
        gateways = {
            "proxy": Gateway(server),
            "other_proxy": Gateway(server),
            "plain": Gateway(server),
            "fallback": Gateway(server),
            "tls": Gateway(server, folder / "serving.crt"),
            "prefixed": Gateway(server, folder / "serving.crt", "/k8s/clusters/one"),
            "self_signed": Gateway(server, folder / "self-signed.crt"),
            "p521": Gateway(server, folder / "serving-p521.crt"),
            "rsa1024": Gateway(server, folder / "serving-rsa1024.crt"),
            "marked": Gateway(server, folder / "serving-marked.crt"),
        }
        for gateway in gateways.values():
            stack.callback(gateway.close)
        admin = Admin(server)
        _grant_rights(admin)
        ports = {name: gateway.port for name, gateway in gateways.items()}
        yield Site(server, admin, folder, issuer, gateways, ports | _values(server, folder))


def _values(server: apiserver.ApiServer, folder: Path) -> dict[str, object]:
    def data(path: Path) -> str:
        return base64.b64encode(path.read_bytes()).decode()

    def quoted(path: Path) -> str:
        return json.dumps(path.read_text())[1:-1]

    end = "-----END CERTIFICATE-----\n"
    return {
        "port": server.port,
        "alice": server.token(ALICE),
        "bob": server.token(BOB),
        "pki": folder,
        "ca": server.certificate,
        "ca_pem": server.certificate.read_text(),
        "ca_data": data(server.certificate),
        "leaf_pem": server.certificate.read_text().partition(end)[0] + end,
        "client_ca_pem": (folder / "ca.crt").read_text(),
        "certificate_data": data(folder / "p256.crt"),
        "key_data": data(folder / "p256.key"),
        "certificate_quoted": quoted(folder / "p256.crt"),
        "key_quoted": quoted(folder / "p256.key"),
        "certificate_pem": (folder / "p256.crt").read_text(),
        "key_pem": (folder / "p256.key").read_text(),
    }


def _grant_rights(admin: Admin) -> None:
    """Alice may impersonate, and even anonymous users get past discovery to be refused."""
    rule = {"apiGroups": ["*"], "resources": ["*"], "verbs": ["impersonate"]}
    role = {"metadata": {"name": "impersonate"}, "rules": [rule]}
    admin.resource("clusterroles", None, RBAC).create(role)
    for name, subject in [
        ("impersonate", {"kind": "User", "name": ALICE}),
        ("system:discovery", {"kind": "Group", "name": "system:unauthenticated"}),
    ]:
        admin.resource("clusterrolebindings", None, RBAC).create(
            {
                "metadata": {"name": f"test:{name}"},
                "roleRef": {"kind": "ClusterRole", "name": name},
                "subjects": [subject],
            }
        )
    discovery = {"path": "/api", "verb": "get"}
    review = {"spec": {"groups": ["system:unauthenticated"], "nonResourceAttributes": discovery}}
    reviews = admin.resource("subjectaccessreviews", None, "authorization.k8s.io/v1")
    eventually_blocking(lambda: reviews.create(review)["status"]["allowed"])
