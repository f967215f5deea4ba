"""`run` and `manifests` in every language, and what the core decides for all, through Python."""

import json
import signal
import sys
from pathlib import Path

import pytest

from tests.command.support import (
    DECKWATCH,
    call,
    kubectl,
    naming,
    objects_in,
    records_in,
    rights_in,
)
from tests.support import maven, npm, nuget
from tests.support.accounts import refusals
from tests.support.admin import Admin
from tests.support.manifests import configmap
from tests.support.program import launch
from tests.support.request_log import RequestLog
from tests.support.waiting import eventually_blocking
from tools.apiserver import free_ports

PROGRAMS = Path(__file__).parent / "programs"
SOURCE = {"apiVersion": "v1", "kind": "ConfigMap", **configmap("web", {"app": "web"})}


def node_command(scratch):
    return [npm.project_with_tarball(scratch) / "node_modules/.bin/deckwatch"]


# What starts the command, and what then names the program.
COMMANDS = {
    "python": lambda _: ([DECKWATCH], [f"{PROGRAMS}/copier.py:operate"]),
    "node": lambda scratch: (node_command(scratch), [PROGRAMS / "copier.mjs"]),
    "kotlin": lambda scratch: (maven.java(scratch, "command.CopierKt"), []),
    "java": lambda scratch: (maven.java(scratch, "command.CopierFromJava"), []),
    "csharp": lambda scratch: (nuget.command(scratch, "Copier.Script"), []),
}


@pytest.fixture
def command(language, tmp_path_factory):
    start, program = COMMANDS[language](tmp_path_factory.getbasetemp())
    return lambda action, *arguments: [*start, action, *program, *arguments]


@pytest.fixture
def program(tmp_path):
    """Writes a Python program from the body of its `operate`."""

    def write(body, before=""):
        path = tmp_path / "operator.py"
        lines = "".join(f"    {line.strip()}\n" for line in body.strip().splitlines())
        head = f"import asyncio, deckwatch\n{before}\nasync def idle(*_): pass\n"
        path.write_text(f"{head}async def operate(cluster):\n{lines}")
        return path

    return write


def manifests_of(path, *more, code=0):
    return call(DECKWATCH, "manifests", path, *naming("db", "ops"), *more, code=code)


@pytest.mark.parametrize("language", COMMANDS)
def test_manifests_hold_the_rights_that_a_program_declares(language, command):
    printed = call(*command("manifests", *naming("copier", language)))
    assert printed.stderr == "setting up\n"
    assert rights_in(printed.stdout) == {
        "default pods/exec: create get",
        f"{language} configmaps: list watch",
        f"{language} configmaps/finalizers: update",
        f"{language} configmaps/status: patch",
        f"{language} events: create patch",
        f"{language} leases.coordination.k8s.io: create",
        f"{language} leases.coordination.k8s.io copier: get update",
        f"{language} secrets: create delete list patch watch",
        f"{language} services: get",
    }
    # The tests of `new` show this for the others.
    assert ("name: receipts.example.com" in printed.stdout) == (language not in ("python", "node"))


# tests/test_sample.py shows this for the others.
@pytest.mark.parametrize("language", ["java"])
def test_an_operator_works_with_the_rights_of_its_manifests(language, command, strict, deploy):
    printed = call(*command("manifests", *naming("copier", language)))
    account = deploy(printed.stdout, "copier", language)
    admin, requests = Admin(strict), RequestLog(strict.audit_log)
    admin.resource("configmaps", language).create(SOURCE)

    with launch(command("run", "--log-format=json"), account) as operator:
        eventually_blocking(lambda: "copied" in operator.stderr and " leads " in operator.stderr)
        operator.send(signal.SIGTERM)
        operator.finish()
        records = records_in(operator.stderr)

    copied = next(it for it in records if it["message"] == "copied")
    assert (copied["level"], copied["key"]) == ("info", f"{language}/web")
    assert admin.resource("secrets", language).names() == ["copy"]
    lease = admin.resource("leases", language, "coordination.k8s.io/v1").get("copier")
    assert not lease["spec"]["holderIdentity"]
    assert refusals(requests, "copier", language) == []


@pytest.mark.parametrize("language", COMMANDS)
def test_help_succeeds_and_a_missing_argument_does_not(command):
    assert "--fake" in call(*command("run", "--help")).stdout
    assert "--image" in call(*command("manifests"), code=2).stderr


def test_a_second_replica_says_that_it_stands_by(strict):
    command = [DECKWATCH, "run", PROGRAMS / "copier.py"]
    with launch(command, strict.kubeconfig) as leader:
        eventually_blocking(lambda: " leads " in leader.stderr)
        with launch(command, strict.kubeconfig) as standby:
            eventually_blocking(lambda: "so this replica stands by" in standby.stderr)


def test_shards_claims_and_far_children_work_with_their_rights(strict, deploy, program):
    copying = """
async def copy(source, ctx):
    metadata = {"name": "far", "namespace": "default"}
    await ctx.apply({"apiVersion": "v1", "kind": "Secret", "metadata": metadata})
    await ctx.event("Copied", "to default")
"""
    body = """
        maps = cluster.watch("configmaps", namespace_labels="kubernetes.io/metadata.name=far")
        controller = cluster.controller(maps, name="far")
        controller.owns(cluster.watch("secrets", namespace="default"))
        controller.reconcile(copy)
        controller.finalize("example.com/far")(idle)
        await cluster.run(controller, lease="far", shards=2, election={"retry_period": 0.2})
    """
    path = program(body, copying)
    printed = call(DECKWATCH, "manifests", path, *naming("far", "far")).stdout
    assert rights_in(printed) == {
        "* configmaps: list patch watch",
        "* configmaps/finalizers: update",
        "* configmaps/status: patch",
        "* events: create patch",
        "* namespaces: list watch",
        "default secrets: create delete list patch watch",
        "far leases.coordination.k8s.io: create delete get list update",
    }
    account = deploy(printed, "far", "far")
    admin, requests = Admin(strict), RequestLog(strict.audit_log)
    maps, secrets = admin.resource("configmaps", "far"), admin.resource("secrets", "default")
    maps.create(SOURCE)
    with launch([DECKWATCH, "run", path], account) as operator:
        eventually_blocking(lambda: secrets.names() and admin.resource("events", "far").names())
        maps.delete("web")
        eventually_blocking(lambda: not maps.names() and not secrets.names())
        operator.interrupt()
    assert refusals(requests, "far", "far") == []


def test_a_refusal_names_the_line_to_add(strict, deploy, program):
    applying = """
async def make(source, ctx):
    metadata = {"name": "x", "namespace": "default"}
    await ctx.apply({"apiVersion": "v1", "kind": "Secret", "metadata": metadata}, owned=False)
"""
    body = """
        controller = cluster.controller(cluster.watch("cm", namespace="lacking"), name="lacking")
        controller.needs("secrets", "patch", namespace="*").reconcile(make)
        await cluster.run(controller)
    """
    path = program(body, applying)
    printed = call(DECKWATCH, "manifests", path, *naming("lacking", "lacking")).stdout
    account = deploy(printed, "lacking", "lacking")
    Admin(strict).resource("configmaps", "lacking").create(SOURCE)
    advice = 'controller.needs("secrets", "create"); give `needs` the namespace "default"'
    with launch([DECKWATCH, "run", path], account) as operator:
        eventually_blocking(lambda: "Forbidden" in operator.stderr)
        assert advice in operator.stderr


@pytest.mark.parametrize(("name", "namespace"), [("on", "1e3"), ("0o7", "null"), ("y", "0x1f")])
def test_text_stays_text_for_kubectl(strict, deploy, program, name, namespace):
    path = program("await cluster.run(lease='123')")
    image = "1_000:30"
    arguments = ["--name", name, "--namespace", namespace, "--image", image]
    deploy(call(DECKWATCH, "manifests", path, *arguments).stdout, name, namespace)
    pod = Admin(strict).resource("deployments", namespace, "apps/v1").get(name)["spec"]["template"]
    assert pod["spec"]["containers"][0]["image"] == image


def test_manifests_are_stable_and_run_no_handler(program, tmp_path):
    body = """
        nodes = cluster.controller(cluster.watch("namespaces"), name="namespaces")
        nodes.reconcile(lambda *_: print("reconciled"))
        nodes.needs("pc", "get").needs("widgets.v1.example.com/scale", "patch", namespace="shop")
        cluster.watch("pods", namespace=["b", "a"]), cluster.watch("po"), cluster.watch("svc", namespace="a")
        await cluster.run(nodes, serve="127.0.0.1:9090", drain_timeout=50)
    """  # noqa: E501
    printed = manifests_of(program(body))
    assert (printed.stdout, printed.stderr) == (manifests_of(program(body)).stdout, "")
    assert rights_in(printed.stdout) == {
        "* namespaces: list watch",
        "* namespaces/status: patch",
        "* pods: list watch",
        "* priorityclasses.scheduling.k8s.io: get",
        "a services: list watch",
        "default events: create patch",
        "shop widgets/scale.example.com: patch",
    }
    [deployment] = objects_in(printed.stdout, "Deployment")
    spec, pod = deployment["spec"], deployment["spec"]["template"]["spec"]
    assert (spec["replicas"], spec["strategy"]["type"]) == (1, "Recreate")
    assert pod["terminationGracePeriodSeconds"] == 60
    target = f"{tmp_path}/operator.py:operate"
    assert pod["containers"][0]["args"] == ["run", "--serve=:9090", "--log-format=json", target]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("pass", "did not call `cluster.run`"),
        ("cluster.watch('widgets'); await cluster.run()", 'which resource "widgets" is'),
        ("cluster.controller(cluster.watch('cm')).needs('pods', '*')", '"*" is not a verb'),
        ("cluster.controller(cluster.watch('cm')).needs('*', 'get')", '"*" is not a resource'),
        ("cluster.controller(cluster.watch('cm')).needs('pods')", "has no verb"),
        ("deckwatch.connect()", "cannot connect to a cluster under `manifests`"),
        ("raise KeyError('mine')", "Traceback"),
    ],
)
def test_a_failure_prints_its_cause_and_no_manifests(program, line, cause):
    failed = manifests_of(program(line), code=1)
    assert cause in failed.stderr and failed.stdout == ""


def test_a_controller_of_another_source_needs_rights_only_at_home(program):
    body = """
        rows = deckwatch.poll(lambda: [], key="id", every=60)
        controller = cluster.controller(rows, name="rows").needs("secrets", "get")
        controller.reconcile(idle)
        await cluster.run(controller)
    """
    assert rights_in(manifests_of(program(body)).stdout) == {"ops secrets: get"}


def test_two_replicas_refuse_to_run_without_the_lease_of_their_manifests(program, monkeypatch):
    body = """
        controller = cluster.controller(cluster.watch("configmaps"), name="db")
        controller.reconcile(idle)
        await cluster.run(controller, lease=os.getenv("LEASE"))
    """
    path = program(body, before="import os")
    monkeypatch.setenv("LEASE", "db")
    [deployment] = objects_in(manifests_of(path).stdout, "Deployment")
    assert deployment["spec"]["replicas"] == 2
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    command = [DECKWATCH, *(it for it in container["args"] if "--serve" not in it), "--fake"]
    with launch(command, path.parent / "none") as operator:
        eventually_blocking(lambda: " leads " in operator.stderr)
    monkeypatch.delenv("LEASE")
    assert "cannot run controllers with no Lease" in call(*command, code=1).stderr


def test_a_missing_program_is_named(program):
    assert "no such file" in manifests_of("absent.py", code=1).stderr
    assert "no function `other`" in manifests_of(f"{program('pass')}:other", code=1).stderr


def test_a_fake_run_serves_kubectl_and_probes(tmp_path):
    source = tmp_path / "source.json"
    source.write_text(json.dumps(SOURCE))
    [port] = free_ports(1)
    command = [sys.executable, "-m", "deckwatch", "run", PROGRAMS / "copier.py", "--fake", source]
    with launch([*command, "--serve", f"127.0.0.1:{port}"], tmp_path / "none") as operator:
        eventually_blocking(lambda: 'INFO  copied controller="copier"' in operator.stderr)
        kubeconfig = Path(operator.stdout.splitlines()[0])
        copy = tmp_path / "kubeconfig"
        copy.write_bytes(kubeconfig.read_bytes())
        assert kubectl(copy, "get", "secrets", "-oname") == "secret/copy\n"
        kubectl(copy, f"--server=http://127.0.0.1:{port}", "get", "--raw=/readyz")
        operator.send(signal.SIGINT)
        operator.finish()
    assert not kubeconfig.exists()


def test_a_signal_ends_a_program_that_is_still_setting_up(program, tmp_path):
    path = program("print('waiting'); await asyncio.Event().wait()")
    with launch([DECKWATCH, "run", path, "--fake"], tmp_path / "none") as operator:
        operator.expect("waiting")
        operator.send(signal.SIGTERM)
        operator.finish()


def test_webhooks_work_with_the_rights_of_their_manifests(strict, deploy, program):
    [port] = free_ports(1)
    body = f"""
        hooks = deckwatch.Webhooks(service="hooks", address="127.0.0.1:{port}")
        hooks.validate("/check", kind="gadgets.example.com")(idle)
        await cluster.run(hooks)
    """
    path = program(body)
    printed = call(DECKWATCH, "manifests", path, *naming("hooks", "hooks")).stdout
    [service], [deployment] = objects_in(printed, "Service"), objects_in(printed, "Deployment")
    assert service["spec"]["selector"] == deployment["spec"]["template"]["metadata"]["labels"]
    assert "deckwatch/operator" in service["spec"]["selector"]
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    assert container["readinessProbe"]["httpGet"]["path"] == "/readyz"
    assert (service["spec"]["ports"][0]["targetPort"], deployment["spec"]["replicas"]) == (port, 2)
    [configuration] = objects_in(printed, "ValidatingWebhookConfiguration")
    account = deploy(printed, "hooks", "hooks")
    requests = RequestLog(strict.audit_log)
    stored = f"validatingwebhookconfigurations/{configuration['metadata']['name']}"
    with launch([DECKWATCH, "run", path], account) as operator:
        eventually_blocking(
            lambda: "caBundle" in kubectl(strict.kubeconfig, "get", stored, "-oyaml")
        )
        operator.interrupt()
    assert refusals(requests, "hooks", "hooks") == []
