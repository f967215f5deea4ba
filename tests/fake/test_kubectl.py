"""kubectl works against the fake's kubeconfig."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support.program import launch
from tests.support.waiting import TIMEOUT, eventually_blocking
from tools.kube_assets import binary

MANIFESTS = Path(__file__).parent / "manifests"
FOO = Path(__file__).parents[2] / "examples/sample/foo.yaml"


class Kubectl:
    def __init__(self, program, kubeconfig, cache):
        self._kubeconfig = kubeconfig
        self._command = [program, f"--kubeconfig={kubeconfig}", f"--cache-dir={cache}"]

    def __call__(self, *arguments, body=None, fails=False):
        """What it prints; its errors, if it is meant to fail."""
        command = [*self._command, *arguments, *(["-f", "-"] if body else [])]
        text = json.dumps(body) if body else ""
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=TIMEOUT)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        assert fails or not done.stderr
        return done.stderr if fails else done.stdout

    def read(self, *arguments):
        return json.loads(self("get", *arguments, "-ojson"))

    def start(self, *arguments):
        return launch([*self._command, *arguments], self._kubeconfig)


@pytest.fixture(scope="module")
def program():
    return binary("kubectl")


@pytest.fixture
def kubectl(program, fake_cluster, tmp_path):
    return Kubectl(program, fake_cluster.kubeconfig, tmp_path / "cache")


@pytest.fixture
async def sample(fake_cluster):
    await fake_cluster.load(MANIFESTS, FOO)


def settings(name="settings", **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def wait_for_a_watch(fake):
    eventually_blocking(lambda: any(it.verb == "watch" for it in fake.requests))


def test_get_lists_selects_and_reads(kubectl, sample):
    header, row = kubectl("get", "deploy", "-A").splitlines()
    assert header.split()[:2] == ["NAMESPACE", "NAME"]
    assert row.split()[:2] == ["foo-system", "foo-controller"]
    assert kubectl("get", "foos", "-l", "absent", "-oname") == ""
    assert kubectl("get", "ns", "--chunk-size=1", "-oname").count("namespace/") > 2
    assert kubectl.read("foo", "example")["spec"]["replicas"] == 2
    assert 'foos.example.com "other" not found' in kubectl("get", "foo", "other", fails=True)


def test_get_with_watch_prints_each_change(kubectl, fake_cluster):
    kubectl("create", body=settings("first"))
    with kubectl.start("get", "cm", "-w", "--output-watch-events") as watching:
        wait_for_a_watch(fake_cluster)
        kubectl("create", body=settings("second"))
        kubectl("label", "cm", "second", "a=b")
        kubectl("delete", "cm", "first")
        watching.expect("DELETED")
        assert [line.split()[:2] for line in watching.stdout.splitlines()[1:]] == [
            ["ADDED", "first"],
            ["ADDED", "second"],
            ["MODIFIED", "second"],
            ["DELETED", "first"],
        ]


def test_create_takes_files_with_built_in_and_custom_kinds(kubectl):
    assert kubectl("create", "-f", MANIFESTS / "rbac.yaml").count(" created\n") == 6
    kubectl("create", "-f", MANIFESTS / "crd.yaml")
    kubectl("wait", "--for=condition=Established", "crd/foos.example.com", "--timeout=10s")
    assert kubectl("create", "-f", FOO) == "foo.example.com/example created\n"
    assert "AlreadyExists" in kubectl("create", "-f", FOO, fails=True)


def test_create_is_refused_for_a_field_that_the_schema_lacks(kubectl, sample):
    spec = {"deploymentName": "web", "replicas": 1, "replica": 2}
    body = {"apiVersion": "example.com/v1", "kind": "Foo", "metadata": {"name": "a"}, "spec": spec}
    assert 'unknown field "spec.replica"' in kubectl("create", body=body, fails=True)


def test_label_adds_and_removes(kubectl, sample):
    kubectl("label", "foo", "example", "tier=api", "env=dev")
    kubectl("label", "foo", "example", "env-")
    assert kubectl.read("foo", "example")["metadata"]["labels"] == {"tier": "api"}


def test_patch_takes_each_type(kubectl, sample):
    target = ["-n", "foo-system", "deploy", "foo-controller"]
    containers = [{"name": "controller", "image": "new"}]
    patches = {
        "strategic": {"spec": {"template": {"spec": {"containers": containers}}}},
        "merge": {"spec": {"replicas": 7}},
        "json": [{"op": "add", "path": "/spec/paused", "value": True}],
    }
    for kind, patch in patches.items():
        kubectl("patch", *target, f"--type={kind}", "-p", json.dumps(patch))
    spec = kubectl.read(*target)["spec"]
    [container] = spec["template"]["spec"]["containers"]
    assert (container["image"], container["command"]) == ("new", ["python", "controller.py"])
    assert (spec["replicas"], spec["paused"]) == (7, True)


def test_server_side_apply_removes_fields_and_reports_conflicts(kubectl):
    apply = ["apply", "--server-side"]
    kubectl(*apply, body=settings(a="1", b="2"))
    kubectl(*apply, body=settings(a="1"))
    assert kubectl.read("cm", "settings")["data"] == {"a": "1"}
    rival = [*apply, "--field-manager=rival"]
    assert 'conflict with "kubectl"' in kubectl(*rival, body=settings(a="3"), fails=True)
    kubectl(*rival, "--force-conflicts", body=settings(a="3"))
    assert kubectl.read("cm", "settings")["data"] == {"a": "3"}


def test_client_side_apply_removes_fields(kubectl):
    kubectl("apply", body=settings(a="1", b="2"))
    kubectl("apply", body=settings(a="3"))
    assert kubectl.read("cm", "settings")["data"] == {"a": "3"}


def test_client_side_apply_reorders_removes_and_replaces_in_lists(kubectl):
    def template(names, volume):
        containers = [{"name": it, "image": it} for it in names]
        spec = {"containers": containers, "volumes": [{"name": "data"} | volume]}
        head = {"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": "a"}}
        return head | {"template": {"spec": spec}}

    kubectl("apply", body=template("abc", {"emptyDir": {}}))
    kubectl("apply", body=template("cda", {"secret": {"secretName": "a"}}))
    spec = kubectl.read("podtemplate", "a")["template"]["spec"]
    assert [it["name"] for it in spec["containers"]] == ["c", "d", "a"]
    assert [sorted(it) for it in spec["volumes"]] == [["name", "secret"]]


def test_wait_ends_when_its_condition_comes_true(kubectl, fake_cluster, sample):
    condition = "--for=jsonpath={.status.availableReplicas}=2"
    with kubectl.start("wait", "foo/example", condition) as waiting:
        wait_for_a_watch(fake_cluster)
        assert waiting.stdout == ""
        status = json.dumps({"status": {"availableReplicas": 2}})
        kubectl("patch", "foo/example", "--subresource=status", "--type=merge", "-p", status)
        waiting.finish()
        assert "condition met" in waiting.stdout


def test_delete_waits_for_a_finalizer(kubectl, fake_cluster):
    body = settings()
    body["metadata"]["finalizers"] = ["example.com/hold"]
    kubectl("create", body=body)
    with kubectl.start("delete", "cm", "settings") as deleting:
        wait_for_a_watch(fake_cluster)
        assert "deletionTimestamp" in kubectl.read("cm", "settings")["metadata"]
        kubectl("patch", "cm", "settings", "--type=merge", "-p", '{"metadata":{"finalizers":null}}')
        deleting.finish()
    assert kubectl.read("cm")["items"] == []


def test_a_protobuf_body_is_refused_by_name(kubectl):
    assert "protobuf" in kubectl("create", "configmap", "settings", fails=True)
    assert kubectl.read("cm")["items"] == []
