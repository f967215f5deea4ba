"""The command of a .NET host. The programs are in tests/csharp/HostedProgram.cs."""

import json
import signal

import pytest

from tests.command.support import call, naming, objects_in, records_in, rights_in
from tests.support import nuget
from tests.support.program import launch
from tests.support.waiting import eventually_blocking

MANIFESTS = ["manifests", *naming("tickets", "ops")]


@pytest.fixture
def host(tmp_path_factory, tmp_path, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "none"))
    # A host watches its working folder for settings.
    monkeypatch.chdir(tmp_path)
    return lambda name: nuget.command(tmp_path_factory.getbasetemp(), "HostedProgram", name)


@pytest.mark.parametrize(("name", "port"), [("Generic", 8080), ("Web", 8081)])
def test_manifests_describes_a_host_and_starts_none_of_its_services(host, name, port):
    done = call(*host(name), *MANIFESTS)
    assert "neighbour" not in done.stdout + done.stderr
    assert "setting up" not in done.stdout
    [definition] = objects_in(done.stdout, "CustomResourceDefinition")
    assert definition["metadata"]["name"] == "tickets.example.com"
    assert rights_in(done.stdout) >= {
        "* tickets.example.com: list watch",
        "* services: get",
        "shop secrets: list watch",
        "ops leases.coordination.k8s.io tickets: get update",
    }
    [deployment] = objects_in(done.stdout, "Deployment")
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    assert container["args"] == ["run", f"--serve=:{port}", "--log-format=json", "--require-lease"]


@pytest.mark.parametrize("log_options", [[], ["--log-format=json"]])
def test_run_runs_the_whole_host_until_a_signal(host, log_options, tmp_path):
    ticket = {"apiVersion": "example.com/v1", "kind": "Ticket", "metadata": {"name": "a"}}
    (file := tmp_path / "ticket.json").write_text(json.dumps(ticket | {"seat": 7}))
    command = [*host("Generic"), "run", "--serve=127.0.0.1:0", *log_options, "--fake", file]
    with launch(command, tmp_path / "none") as program:
        eventually_blocking(lambda: "reconciled seat 7" in program.stdout + program.stderr)
        program.send(signal.SIGTERM)
        program.finish()
        assert "the neighbour starts" in program.stdout and "the neighbour stops" in program.stdout
        assert ("reconciled seat 7" in program.stdout) == (not log_options)
        if log_options:
            assert "reconciled seat 7" in [it["message"] for it in records_in(program.stderr)]


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("Named", MANIFESTS, "Connect may set only Serializer"),
        ("Connected", MANIFESTS, "cannot connect to a cluster under `manifests`"),
        ("Faked", ["run", "--fake"], "the host has a Cluster already"),
        ("Failing", ["run", "--fake"], "nothings.example.com"),
    ],
)
def test_a_host_that_cannot_work_fails_with_the_cause(host, name, arguments, cause):
    done = call(*host(name), *arguments, code=1)
    assert cause in done.stdout + done.stderr
