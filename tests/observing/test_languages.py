"""The same operator in each language, with its own OpenTelemetry, logger and metrics library.

It prints each ended span and each log line as JSON, and starts its run inside a span "run".

The controller "seen" has the ConfigMaps labelled `speed=quick`, a timer, and a daemon that returns.
Its handler logs "hello", and makes a span "own" after a wait. It then raises for the names
"broken", "retry" and "permanent". For any other it gets "absent", patches its object, and returns
a mapping. The controller "hasty" has the others, and its handler always runs out of time.

Its readiness checks "fine", "database", "queue" and "cache" pass, say no, raise and hang. One
metrics function gives `orders_total` and `process_start_time_seconds`, and another raises.
"""

import json
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support import maven, npm, nuget
from tests.support.endpoints import Endpoints
from tests.support.manifests import configmap
from tests.support.program import launch
from tests.support.waiting import TIMEOUT, eventually_blocking
from tools.apiserver import HOST

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(__file__).parent / "programs"
QUICK = ["fine", "other", "broken", "retry", "permanent"]


def node(scratch):
    npm.link(folder := npm.new_folder(scratch), "deckwatch", npm.PACKAGE)
    for name in ("@opentelemetry/api", "@opentelemetry/sdk-trace-node", "prom-client"):
        npm.link(folder, name, npm.PACKAGE / "node_modules" / name)
    return [npm.NODE, shutil.copy(PROGRAMS / "node.mjs", folder)]


def jvm(scratch, handler):
    return [*maven.java(scratch, "observed.ObservedKt", observed=True), handler]


COMMANDS = {
    "python": lambda _: [sys.executable, PROGRAMS / "python.py", "async"],
    "python-thread": lambda _: [sys.executable, PROGRAMS / "python.py", "thread"],
    "node": node,
    "kotlin": lambda scratch: jvm(scratch, "kotlin"),
    "java": lambda scratch: jvm(scratch, "java"),
    "csharp": lambda scratch: nuget.command(scratch, "Observed.Script"),
    "rust": lambda _: [ROOT / "target/debug/examples/observed-program"],
}


@pytest.fixture
def endpoints(monkeypatch):
    monkeypatch.setenv("SERVE", (made := Endpoints()).address)
    return made


@pytest.fixture
def program(language, configmaps, endpoints, kubeconfig, tmp_path_factory):
    for name in QUICK:
        configmaps.create(configmap(name, {"speed": "quick"}))
    configmaps.create(configmap("slow", {"speed": "slow"}))
    with launch(COMMANDS[language](tmp_path_factory.getbasetemp()), kubeconfig) as running:
        eventually_blocking(lambda: endpoints.get("/healthz") or running.stderr, 3 * TIMEOUT)
        assert running.stderr == ""
        yield running


def printed(program, field, value):
    whole_lines = program.stdout.rpartition("\n")[0].splitlines()
    return [it for it in map(json.loads, whole_lines) if it.get(field) == value]


def check_endpoints(endpoints):
    reasons = [
        'the readiness check "database" does not pass',
        'the readiness check "queue" failed; see the operator\'s log',
        'the readiness check "cache" took longer than 300ms',
    ]
    eventually_blocking(lambda: endpoints.get("/readyz") == (503, "\n".join(reasons) + "\n"))
    assert endpoints.get("/healthz")[0] == 200

    status, text = endpoints.get("/metrics")
    declared = re.findall(r"^# TYPE (\S+)", text, re.MULTILINE)
    assert status == 200 and len(declared) == len(set(declared))
    samples = [it for family in text_string_to_metric_families(text) for it in family.samples]
    assert [it.name for it in samples].count("process_start_time_seconds") == 1
    values = {it.name: it.value for it in samples}
    assert (values["orders_total"], values["deckwatch_metrics_functions_up"]) == (3, 0)
    assert "controller_runtime_reconcile_total" in values


@pytest.mark.parametrize("language", [it for it in COMMANDS if it != "rust"])
def test_an_operator_shows_what_it_does(language, program, endpoints, namespace, server):
    def first(span, name):
        def find():
            spans = printed(program, "span", span)
            return [
                it for it in spans if it["attributes"]["deckwatch.key"] == f"{namespace}/{name}"
            ]

        return eventually_blocking(find)[0]

    spans = {name: first("reconcile seen", name) for name in QUICK}
    timer, slow = first("timer seen", "fine"), first("reconcile hasty", "slow")
    check_endpoints(endpoints)
    program.send(signal.SIGTERM)
    program.finish()

    fine, key = spans["fine"], f"{namespace}/fine"
    assert (fine["parent"], fine["error"]) == (None, None)
    reconcile_id = fine["attributes"]["deckwatch.reconcile_id"]
    assert fine["attributes"] == {
        "deckwatch.controller": "seen",
        "deckwatch.kind": "configmaps",
        "deckwatch.key": key,
        "deckwatch.attempt": 1,
        "deckwatch.reconcile_id": reconcile_id,
        "deckwatch.causes": [f"added configmaps {key}"],
    }
    own, get, patch = printed(program, "parent", fine["id"])
    template = "/api/v1/namespaces/{namespace}/configmaps/{name}"
    assert [it["span"] for it in (own, get, patch)] == [
        "own",
        f"GET {template}",
        f"PATCH {template}",
    ]
    assert (get["kind"].lower(), get["error"]) == ("client", None)
    assert get["attributes"] == {
        "http.request.method": "GET",
        "http.response.status_code": 404,
        "url.full": f"https://{HOST}:{server.port}/api/v1/namespaces/{namespace}/configmaps/absent",
        "url.template": template,
        "server.address": HOST,
        "server.port": server.port,
    }
    assert get["start"] < get["end"] <= patch["start"] < patch["end"]
    # In whole seconds, since each library has a clock of its own.
    assert fine["start"] - 1 < get["start"] and patch["end"] < fine["end"] + 1

    def failure(span):
        return span["attributes"]["error.type"], span["error"]

    assert failure(spans["retry"]) == ("Retry", "starting")
    assert failure(spans["permanent"]) == ("Permanent", "size must be odd")
    assert failure(spans["broken"]) == ("Broken", "the reconcile failed; see the operator's log")
    assert failure(slow) == ("timeout", "the reconcile ran out of time")
    assert (timer["parent"], timer["attributes"]["deckwatch.causes"]) == (None, ["timer"])
    assert printed(program, "span", "daemon seen") == []

    fields = {"controller": "seen", "key": key, "id": reconcile_id}
    assert fields in [it["fields"] for it in printed(program, "log", "hello")]
    [failed] = printed(
        program, "log", f'controller "seen" on {namespace}/broken failed on attempt 1'
    )
    assert failed["fields"]["id"] == spans["broken"]["attributes"]["deckwatch.reconcile_id"]
    output = program.stdout
    assert not any("private-matter" in it for it in output.splitlines() if '"span"' in it)
    assert output.count("/retry will be tried again in 3600s: starting") == 1
    assert output.count("/permanent gives up until something changes: InvalidSpec: size") == 1
    assert output.count("failed on attempt 1") == 1
    # Their handlers' types leave no room for a result.
    assert output.count("which is not used") == (0 if language in ("java", "csharp") else 1)
    assert re.search(r'queue\\" failed: .*private-matter', output)


@pytest.mark.parametrize("language", ["rust"])
def test_a_rust_operator_shows_it_to_tracing(program, endpoints, namespace):
    def closed(name, *parts):
        """The line of a span's end, which starts with the spans that it is in."""
        ending = re.compile(
            ".*".join([f'key="{namespace}/{name}', *map(re.escape, parts), "close"])
        )
        return eventually_blocking(lambda: ending.search(program.stdout))[0]

    causes = f'causes="added configmaps {namespace}/fine"'
    path = f'url.path="/api/v1/namespaces/{namespace}/configmaps/absent"'
    assert "error" not in closed("fine", causes, "}:request{", path, "status_code=404")
    closed(
        "fine",
        '" attempt=1 reconcile_id=',
        '}:request{http.request.method="PATCH"',
        "status_code=200",
    )
    failed = closed("broken", 'error.type="ReconcileFailed" otel.status_code="error"')
    assert "private-matter" not in failed
    check_endpoints(endpoints)
