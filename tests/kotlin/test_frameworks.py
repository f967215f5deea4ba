"""A stock Spring Boot application and a stock Micronaut one, on the real server."""

import signal

import pytest
import yaml

from tests.support import frameworks
from tests.support.manifests import configmap
from tests.support.program import launch
from tests.support.waiting import eventually_blocking


@pytest.fixture(params=frameworks.NAMES)
def application(request, kubeconfig, namespace, tmp_path_factory):
    def start(main, properties, *arguments):
        watches = {f"watches.{it}.namespace": namespace for it in ("settings", "copier", "sources")}
        scratch = tmp_path_factory.getbasetemp()
        command = frameworks.java(scratch, request.param, main, watches | properties)
        return launch([*command, *arguments], kubeconfig)

    return start


def events(program):
    return [it for it in program.stdout.splitlines() if it in ("gained copies", "lost copies")]


def test_beans_reconcile_hear_of_the_lease_and_drain(application, admin, namespace, configmaps):
    leases = admin.resource("leases", namespace, "coordination.k8s.io/v1")
    configmaps.create(configmap("source", {"app": "source"}, text="hello"))
    configmaps.create(configmap("quick", {"app": "copy"}, a="b"))
    properties = {
        "run.lease": "copies",
        "run.election.retry-period": "100ms",
        "watches.sources.labels": "app=source",
        "controllers.copier.timeout": "20s",
    }
    with application("Checks", properties) as program:
        eventually_blocking(lambda: "read" in configmaps.get("quick")["data"])
        assert configmaps.get("quick")["data"]["cached"] == "[Values[data={text=hello}]]"
        configmaps.delete("quick")
        program.expect(f"finalized {namespace}/quick\n")

        leases.patch("copies", {"spec": {"holderIdentity": "another"}})
        program.expect("lost copies\n")
        leases.patch("copies", {"spec": {"holderIdentity": ""}})

        configmaps.create(configmap("slow", {"app": "copy"}, slow="yes"))
        program.expect("working, live UP, ready UP\n")
        program.interrupt()
        assert configmaps.get("slow")["data"]["read"] == "hello"
        assert not leases.get("copies")["spec"].get("holderIdentity")
        assert events(program) == ["gained copies", "lost copies"] * 2
    configmaps.patch("slow", {"metadata": {"finalizers": None}})


def test_a_failed_run_ends_the_application(application):
    with application("Checks", {"run.lease": "missing/copies"}) as program:
        program.fail()
        assert "the run has failed" in program.stdout
        assert "missing" in program.stdout


def test_the_documented_application_runs_under_the_command(application, configmaps):
    configmaps.create(configmap("settings", {"app": "web"}, mode="a"))
    with application("Example", {}, "run") as program:
        eventually_blocking(lambda: "seen" in configmaps.get("settings")["data"])
        program.send(signal.SIGTERM)
        program.finish()


def test_the_documented_application_prints_its_manifests(application):
    arguments = ["manifests", "--name=shop", "--namespace=ops", "--image=example.com/shop:1"]
    with application("Example", {"run.lease": "shop"}, *arguments) as program:
        program.finish()
        objects = list(yaml.safe_load_all(program.stdout))
    [deployment] = [it for it in objects if it["kind"] == "Deployment"]
    assert deployment["spec"]["replicas"] == 2
    rules = [rule for it in objects for rule in it.get("rules", [])]
    granted = {(it, verb) for rule in rules for it in rule["resources"] for verb in rule["verbs"]}
    assert {("configmaps", "patch"), ("secrets", "watch"), ("leases", "update")} <= granted
