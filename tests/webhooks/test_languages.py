"""The real API server calls the same webhooks, written in each language.

/mutate copies `spec.big` to `spec.copy` and warns "copied". /validate warns with what it saw, as
[operation, user, dry run, size, old size, kind, resource, the options' kind]; it denies the name
"denied" and throws on "broken".
/convert sets `spec.to` to the version that is wanted, and throws on the name "broken".
/hang, on a second server with a time-out of 200 ms, never answers.
"""

import asyncio
import json
import shutil
import signal
import sys
from pathlib import Path

import pytest

from tests.support import maven, npm, nuget
from tests.support.manifests import widget
from tests.support.program import launch
from tests.support.waiting import TIMEOUT, eventually_blocking
from tests.webhooks.caller import Caller, write
from tools.apiserver import ADMIN, free_ports

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(__file__).parent / "programs"
BIG = 2**63 - 1
WIDGETS = {"apiGroups": ["example.com"], "apiVersions": ["v1"], "resources": ["widgets"]}


def node(scratch):
    npm.link(folder := npm.new_folder(scratch), "deckwatch", npm.PACKAGE)
    return [npm.NODE, shutil.copy(PROGRAMS / "node.mjs", folder)]


COMMANDS = {
    "python": lambda _: [sys.executable, PROGRAMS / "python.py"],
    "rust": lambda _: [ROOT / "target/debug/examples/webhook-program"],
    "node": node,
    "kotlin": lambda scratch: maven.java(scratch, "hooks.HooksKt"),
    "csharp": lambda scratch: nuget.command(scratch, "Hooks.Script"),
}


@pytest.fixture(params=COMMANDS)
def program(request, certificates, files, kubeconfig, monkeypatch, register, tmp_path_factory):
    command = COMMANDS[request.param](tmp_path_factory.getbasetemp())
    main, hasty = (Caller(port, certificates / "ca.crt") for port in free_ports(2))
    for name, value in (files | {"address": main.address, "hasty": hasty.address}).items():
        monkeypatch.setenv(name.upper(), str(value))

    def on(*operations):
        return {"rules": [WIDGETS | {"operations": operations}], "timeoutSeconds": 30}

    slow = on("CREATE") | {"objectSelector": {"matchLabels": {"slow": "yes"}}}
    with launch(command, kubeconfig) as running:
        eventually_blocking(lambda: main.connects() and hasty.connects(), 3 * TIMEOUT)
        register("mutating", {(main.port, "mutate"): on("CREATE")})
        register("validating", {(main.port, "validate"): on("*"), (hasty.port, "hang"): slow})
        yield running, main


def test_the_server_obeys_webhooks_in_each_language(program, server, widgets):
    program, caller = program
    path = f"/apis/example.com/v1/namespaces/{widgets.namespace}/widgets"
    spec = {"size": 1, "big": BIG, "unknown": [{"é": None, "ratio": 0.1}, {}, []]}

    def create(query="", **metadata):
        return write(server, "POST", path + query, widget("", **spec) | {"metadata": metadata})

    def seen(answer):
        *fields, kind, resource, options = json.loads(answer.warnings[-1])
        assert (kind, resource, options) == ("Widget", "widgets", f"{fields[0].title()}Options")
        return fields

    # The server learns of each configuration a little later.
    eventually_blocking(lambda: len(create("?dryRun=All", name="trial").warnings) == 2)
    trial = create("?dryRun=All", generateName="trial-")
    assert (trial.status, seen(trial)) == (201, ["CREATE", ADMIN, True, 1, 0])

    created = create(name="a")
    assert (created.warnings[0], seen(created)) == ("copied", ["CREATE", ADMIN, False, 1, 0])
    assert widgets.get("a")["spec"] == spec | {"copy": BIG}
    updated = write(server, "PATCH", f"{path}/a", {"spec": {"size": 3}})
    assert seen(updated) == ["UPDATE", ADMIN, False, 3, 1]
    assert seen(write(server, "DELETE", f"{path}/a")) == ["DELETE", ADMIN, False, 0, 3]

    denied = create(name="denied")
    assert (denied.status, seen(denied)[0]) == (422, "CREATE")
    assert denied.body["message"].endswith('denied the request: size must be "odd"')

    broken = create(name="broken")
    assert broken.status == 500
    assert broken.body["message"].endswith("handler failed; see the operator's log")
    eventually_blocking(lambda: "private-matter" in program.stderr)

    late = create(name="late", labels={"slow": "yes"})
    assert late.status == 500
    assert late.body["message"].endswith("handler took longer than 200ms")

    [converted] = asyncio.run(caller.convert("/convert", widget("a", **spec)))["convertedObjects"]
    assert converted == widget("a", **spec, to="example.com/v2") | {"apiVersion": "example.com/v2"}
    failed = asyncio.run(caller.convert("/convert", widget("broken")))["result"]
    assert failed["message"].endswith("handler failed; see the operator's log")
    eventually_blocking(lambda: "cannot-convert" in program.stderr)

    assert widgets.names() == []
    program.send(signal.SIGTERM)
    program.finish()
