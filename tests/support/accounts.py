"""Runs an operator with no rights but those of its manifests, on a server that checks the most."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

from tests.support.kubectl import kubectl_in
from tests.support.manifests import CRD_HEAD, crd
from tests.support.request_log import Request, RequestLog
from tools import apiserver
from tools.apiserver import ApiServer

_kubectl = kubectl_in(Path(__file__).parent)


@contextlib.contextmanager
def strict_server(*kinds: str, flags: tuple[str, ...] = ()) -> Iterator[ApiServer]:
    """A server that checks owner references. Pod Security is on by default.

    Once it is in use, the plugin learns of new kinds only every 30 s. So each of `kinds` gets a
    loose CRD in example.com now, for an operator's manifests to replace.
    """
    plugin = "--enable-admission-plugins=OwnerReferencesPermissionEnforcement"
    with apiserver.running([plugin, *flags]) as server:
        if kinds:
            definitions = [json.dumps(CRD_HEAD | crd("example.com", it)) for it in kinds]
            apply(server, "\n".join(definitions))
        yield server


def apply(server: ApiServer, manifests: str) -> None:
    """Returns once any CRDs among them are served. A warning is an error."""
    done = _kubectl(server, "apply", "--warnings-as-errors", "-oname", "-f-", stdin=manifests)
    if definitions := [it for it in done.split() if it.startswith("customresourcedefinition")]:
        _kubectl(server, "wait", "--for=condition=Established", *definitions)


def deploy(server: ApiServer, manifests: str, name: str, namespace: str) -> Path:
    """Applies them in a new restricted namespace, and gives a kubeconfig for their account."""
    # A Deployment whose pods would be refused gets a warning.
    labels = {f"pod-security.kubernetes.io/{it}": "restricted" for it in ("enforce", "warn")}
    metadata = {"name": namespace, "labels": labels}
    apply(server, json.dumps({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}))
    apply(server, manifests)
    return kubeconfig_of(server, name, namespace)


def kubeconfig_of(server: ApiServer, name: str, namespace: str) -> Path:
    """What a pod with this ServiceAccount would connect with."""
    token = _kubectl(server, "create", "token", name, "-n", namespace)
    path = server.directory / f"account-{namespace}-{name}"
    return server.write_kubeconfig(path, namespace=namespace, token=token)


def refusals(requests: RequestLog, name: str, namespace: str) -> list[Request]:
    """The account's requests that got a 403. It must have made some."""
    user = f"system:serviceaccount:{namespace}:{name}"
    ours = [it for it in requests.all() if it.user == user]
    assert ours, f"{user} made no request"
    return [it for it in ours if it.status == 403]
