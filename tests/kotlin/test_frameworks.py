"""A stock Spring Boot application and a stock Micronaut one, on the real server.

Each start takes seconds, so `make test` has one of each, and `make test-release` the rest.
"""

import re
import signal

import pytest
import yaml

from tests.support import frameworks
from tests.support.manifests import configmap
from tests.support.program import launch
from tests.support.waiting import eventually_blocking


@pytest.fixture(params=frameworks.NAMES)
def application(request, kubeconfig, namespace, tmp_path_factory):
    def start(main, properties, *arguments, web=False):
        watches = {f"watches.{it}.namespace": namespace for it in ("settings", "copier", "sources")}
        scratch = tmp_path_factory.getbasetemp()
        command = frameworks.java(scratch, request.param, main, watches | properties, web)
        return launch([*command, *arguments], kubeconfig)

    return start


def events(program):
    return [it for it in program.stdout.splitlines() if it in ("gained copies", "lost copies")]


def test_beans_reconcile_hear_of_the_lease_and_drain(
    application, admin, namespace, configmaps, monkeypatch
):
    leases = admin.resource("leases", namespace, "coordination.k8s.io/v1")
    configmaps.create(configmap("source", {"app": "source"}, text="hello"))
    configmaps.create(configmap("quick", {"app": "copy"}, a="b"))
    configmaps.create(configmap("settings", {"app": "web"}, mode="a"))
    monkeypatch.setenv("DECKWATCH_RUN_LEASE", "copies")
    properties = {
        "run.election.retry-period": "100ms",
        "watches.sources.labels": "app=source",
        "controllers.copier.timeout": "20s",
    }
    with application("Checks", properties) as program:
        eventually_blocking(lambda: "read" in configmaps.get("quick")["data"])
        assert configmaps.get("quick")["data"]["cached"] == "[Values[data={text=hello}]]"
        # That is the bean in the docs.
        eventually_blocking(lambda: "seen" in configmaps.get("settings")["data"])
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


@pytest.mark.release
def test_a_failed_run_ends_the_application(application):
    with application("Checks", {"run.lease": "missing/copies"}) as program:
        program.fail()
        assert "the run has failed" in program.stdout
        assert "missing" in program.stdout


@pytest.mark.release
@pytest.mark.parametrize("key", ["run.leese", "auto-start", "exit-on-failure"])
def test_the_command_names_a_property_that_cannot_work(application, key):
    with application("Example", {key: "false"}, "run") as program:
        program.fail()
        output = program.stdout + program.stderr
        assert re.search(f"no property deckwatch.{key}|{key} cannot be false", output)


@pytest.mark.release
def test_a_failed_run_ends_a_web_application_under_the_command(application):
    with application("Example", {"run.lease": "missing/copies"}, "run", web=True) as program:
        program.fail()
        assert "missing" in program.stdout + program.stderr


@pytest.mark.release
def test_the_documented_application_runs_under_the_command(application, configmaps):
    configmaps.create(configmap("settings", {"app": "web"}, mode="a"))
    with application("Example", {}, "run", web=True) as program:
        eventually_blocking(lambda: "seen" in configmaps.get("settings")["data"])
        program.send(signal.SIGTERM)
        program.finish()


@pytest.mark.release
def test_the_documented_application_prints_its_manifests(application):
    arguments = ["manifests", "--name=shop", "--namespace=ops", "--image=example.com/shop:1"]
    with application("Example", {"run.lease": "shop"}, *arguments, web=True) as program:
        program.finish()
        objects = list(yaml.safe_load_all(program.stdout))
    [deployment] = [it for it in objects if it["kind"] == "Deployment"]
    assert deployment["spec"]["replicas"] == 2
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    assert container["args"] == ["run", "--serve=:8081", "--log-format=json", "--require-lease"]
    rules = [rule for it in objects for rule in it.get("rules", [])]
    granted = {(it, verb) for rule in rules for it in rule["resources"] for verb in rule["verbs"]}
    assert {("configmaps", "patch"), ("secrets", "watch"), ("leases", "update")} <= granted
