"""The generated manifests of webhooks, on a real server."""

import yaml

from tests.command.support import DECKWATCH, call, naming, objects_in
from tests.support.admin import Admin
from tests.support.program import launch
from tests.support.request_log import RequestLog
from tests.support.waiting import eventually_blocking
from tests.webhooks.caller import write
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
    hooks = deckwatch.Webhooks(service="guard/hooks", address="{address}")
    hooks.mutate("/a/b", kind="podtemplates")(print)
    hooks.mutate("/a-b", kind="{name}")(print)
    hooks.convert("/convert", kind="{name}")(print)
    await cluster.run(hooks)
"""


def test_the_rules_spare_the_operator_and_its_rights_reach_its_crd(strict, deploy, tmp_path):
    [port] = free_ports(1)
    (program := tmp_path / "guard.py").write_text(
        PROGRAM.format(address=f"{HOST}:{port}", name=NAME)
    )
    printed = call(DECKWATCH, "manifests", program, *naming("guard", "guard")).stdout
    [service] = objects_in(printed, "Service")
    assert service["spec"]["publishNotReadyAddresses"]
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
    with launch([DECKWATCH, "run", program], account) as operator:
        eventually_blocking(lambda: "caBundle" in str(definitions.get(NAME)["spec"]["conversion"]))
        operator.interrupt()
    ours = [it.status for it in requests.all() if it.user == "system:serviceaccount:guard:guard"]
    assert ours
    assert 403 not in ours


def test_a_converted_kind_needs_all_its_versions(tmp_path):
    text = PROGRAM.format(address=":9443", name=NAME).replace("cluster.resource(Old), ", "")
    (program := tmp_path / "guard.py").write_text(text)
    failed = call(DECKWATCH, "manifests", program, *naming("guard", "guard"), code=1)
    assert f"{NAME} is converted, but the program uses one version" in failed.stderr
