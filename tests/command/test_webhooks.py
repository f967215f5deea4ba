"""The generated manifests of webhooks, on a real server."""

import base64
import json
import signal

import httpx
import yaml

from tests.command.support import DECKWATCH, call, naming, objects_in
from tests.support.accounts import refusals
from tests.support.admin import Admin
from tests.support.manifests import CRD_HEAD, configmap, crd
from tests.support.program import launch
from tests.support.request_log import RequestLog
from tests.support.waiting import eventually_blocking
from tests.webhooks.caller import Caller, write
from tools.apiserver import HOST, free_ports

NAME = "gizmos.example.com"
PROGRAM = """
from dataclasses import dataclass
import deckwatch

@deckwatch.kind("example.com/v1", kind="Gizmo", storage=True)
@dataclass
class Old:
    size: int

@deckwatch.kind("example.com/v2", kind="Gizmo")
@dataclass
class New:
    replicas: int

async def operate(cluster):
    cluster.resource(Old), cluster.resource(New)
    never_synced = cluster.watch("nothings.example.com")
    hooks = deckwatch.Webhooks(service="guard/hooks", address="{address}")
    hooks.mutate("/a/b", kind="podtemplates")(print)
    hooks.mutate("/a-b", kind="{name}")(print)
    hooks.convert("/convert", kind="{name}")(print)
    await cluster.run(hooks)
"""


def probe(get):
    """The status that the kubelet would see. It verifies no certificate."""
    url = f"{get['scheme'].lower()}://{HOST}:{get['port']}{get['path']}"
    return httpx.get(url, verify=False, trust_env=False).status_code


def test_the_rules_spare_the_operator_and_its_rights_reach_its_crd(strict, deploy, tmp_path):
    port, endpoints = free_ports(2)
    (program := tmp_path / "guard.py").write_text(
        PROGRAM.format(address=f"{HOST}:{port}", name=NAME)
    )
    printed = call(DECKWATCH, "manifests", program, *naming("guard", "guard")).stdout
    [service] = objects_in(printed, "Service")
    assert "publishNotReadyAddresses" not in service["spec"]
    [deployment] = objects_in(printed, "Deployment")
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    assert "--shutdown-delay=5" in container["args"]
    [configuration] = objects_in(printed, "MutatingWebhookConfiguration")
    assert ["namespaceSelector" in it for it in configuration["webhooks"]] == [False, True]
    # Without the Service no replica answers, and the server dials no cluster IP.
    rest = [it for it in yaml.safe_load_all(printed) if it != service]
    account = deploy(yaml.safe_dump_all(rest), "guard", "guard")

    def create(namespace):
        spec = {"containers": [{"name": "a", "image": "a"}]}
        body = {"metadata": {"name": "a"}, "template": {"spec": spec}}
        path = f"/api/v1/namespaces/{namespace}/podtemplates?dryRun=All"
        return write(strict, "POST", path, body).status

    eventually_blocking(lambda: create("default") == 500)
    assert (create("guard"), create("kube-system")) == (201, 201)

    definitions = Admin(strict).resource(
        "customresourcedefinitions", None, "apiextensions.k8s.io/v1"
    )
    requests = RequestLog(strict.audit_log)
    with launch([DECKWATCH, "run", program, f"--serve={HOST}:{endpoints}"], account) as operator:
        eventually_blocking(lambda: "caBundle" in str(definitions.get(NAME)["spec"]["conversion"]))
        assert probe(container["readinessProbe"]["httpGet"]) == 200
        assert probe({"scheme": "HTTP", "port": endpoints, "path": "/readyz"}) == 503
        operator.interrupt()
    assert refusals(requests, "guard", "guard") == []


def test_a_converted_kind_needs_all_its_versions(tmp_path):
    text = PROGRAM.format(address=":9443", name=NAME).replace("cluster.resource(Old), ", "")
    (program := tmp_path / "guard.py").write_text(text)
    failed = call(DECKWATCH, "manifests", program, *naming("guard", "guard"), code=1)
    assert f"{NAME} is converted, but the program uses one version" in failed.stderr


def test_a_converted_kind_must_be_the_name_of_a_known_crd(tmp_path):
    text = PROGRAM.format(address=":9443", name="gismos.example.com")
    (program := tmp_path / "guard.py").write_text(text)
    command = [DECKWATCH, "manifests", program, *naming("guard", "guard")]
    assert "gismos.example.com is converted, but no CRD" in call(*command, code=1).stderr

    (theirs := tmp_path / "crd.json").write_text(json.dumps(CRD_HEAD | crd("example.com", "Gismo")))
    call(*command, "--crd", theirs)


GUARDED = """
import deckwatch

async def operate(cluster):
    files = dict(cert="{folder}/serving.crt", key="{folder}/serving.key")
    hooks = deckwatch.Webhooks(**files, client_ca="{folder}/ca.crt", address="{address}")
    hooks.validate("/check")(lambda request: request.warn("checked"))
    controller = cluster.controller(cluster.watch("cm", namespace="guarded"), name="guarded")
    controller.reconcile(print)
    await cluster.run(hooks, controller, lease="guarded")
"""


def test_the_api_server_passes_client_ca_even_after_sigterm(strict, known_webhook, tmp_path):
    folder, port = known_webhook
    admin, caller = Admin(strict), Caller(port, folder / "ca.crt")
    leases = admin.resource("leases", "default", "coordination.k8s.io/v1")
    (program := tmp_path / "guarded.py").write_text(
        GUARDED.format(folder=folder, address=caller.address)
    )
    bundle = base64.b64encode(caller.authority.read_bytes()).decode()
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"]}
    webhook = {
        "name": "guarded.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"url": f"https://{caller.address}/check", "caBundle": bundle},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "guarded"}},
        "rules": [rule | {"operations": ["CREATE"]}],
    }
    path = f"/api/v1/namespaces/{admin.ensure_namespace('guarded')}/configmaps?dryRun=All"
    group = "admissionregistration.k8s.io/v1"
    configurations = admin.resource("validatingwebhookconfigurations", None, group)
    configurations.create({"metadata": {"name": "guarded"}, "webhooks": [webhook]})

    def is_checked():
        return write(strict, "POST", path, configmap("a")).warnings == ["checked"]

    with launch([DECKWATCH, "run", program, "--shutdown-delay=60"], strict.kubeconfig) as operator:
        eventually_blocking(lambda: is_checked() and " leads " in operator.stderr)
        operator.send(signal.SIGTERM)
        # The delay holds up neither the drain nor the Lease's release.
        eventually_blocking(lambda: not leases.get("guarded")["spec"]["holderIdentity"])
        assert is_checked()
