"""exec, logs and forward, through a real API server to a stand-in kubelet.

A driver in `drivers/` speaks the line protocol of the scenarios, with these steps:

| `op` | Fields | Value or effect |
| --- | --- | --- |
| `connect` | `kubeconfig`, `kind` | Makes the resource |
| `exec` | `name`, `command`, `container?`, `stdin?`, `output_bytes?` | See `cases.yaml` |
| `begin`; `cancel` | `name`, `command`; none | Starts an exec in the background; gives it up |
| `logs` | `name`, `container?`, `follow?`, `take?` | The lines, or the first `take` |
| `forward`; `close` | `name`, `port`; none | The address; ends it |
"""

import asyncio
import contextlib
import logging
import random
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import deckwatch
from deckwatch.testing import FakeCluster
from tests.pods import kubelet as stand_in
from tests.scenarios.driver import Driver
from tests.scenarios.matching import mismatches
from tests.support import maven, nuget
from tests.support.admin import Admin
from tests.support.manifests import pod
from tests.support.program import launch
from tests.support.waiting import TIMEOUT, eventually, eventually_blocking
from tools import apiserver

HERE = Path(__file__).parent
CASES = yaml.safe_load((HERE / "cases.yaml").read_bytes())
NAMESPACE = "reach"
LANGUAGES = {
    "rust": lambda _: [HERE.parents[1] / "target/debug/examples/pods-driver"],
    "python": lambda _: [sys.executable, HERE / "drivers/python.py"],
    "python-blocking": lambda _: [sys.executable, HERE / "drivers/python.py", "blocking"],
    "node": lambda _: ["node", HERE / "drivers/node.mjs"],
    "kotlin": lambda scratch: maven.java(scratch, "pods.PodsKt"),
    "java": lambda scratch: maven.java(scratch, "pods.PodsFromJava"),
    "csharp": lambda scratch: nuget.command(scratch, "Pods.Script"),
}


@pytest.fixture(scope="module")
def servers(server):
    with apiserver.running(["--feature-gates=TranslateStreamCloseWebsocketRequests=false"]) as v4:
        yield {"v5": server, "v4": v4}


@pytest.fixture(scope="module")
def kubelet(servers, tmp_path_factory):
    admins = [Admin(it) for it in servers.values()]
    with contextlib.ExitStack() as stack:
        for admin in admins:
            pods = admin.resource("pods", admin.ensure_namespace(NAMESPACE))
            stack.callback(lambda pods=pods: [pods.delete(it) for it in pods.names()])
            pods.create(pod("unscheduled"))
            for name in ("one", "flood", "long", "quiet", "query"):
                pods.create(pod(name, node="stand-in"))
            pods.patch("one", {"status": {"phase": "Running"}}, "status")
            for name, default in {"two": None, "annotated": "c1", "misannotated": "c9"}.items():
                pods.create(pod(name, node="stand-in", images=["a", "b"]))
                annotations = {"kubectl.kubernetes.io/default-container": default}
                pods.patch(name, {"metadata": {"annotations": annotations}})
        yield stack.enter_context(
            stand_in.running(tmp_path_factory.mktemp("kubelet"), "stand-in", *admins)
        )


@pytest.fixture(scope="module")
def configs(servers, kubelet, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubeconfigs")
    return {
        name: str(it.write_kubeconfig(folder / name, namespace=NAMESPACE))
        for name, it in servers.items()
    }


@pytest.fixture(scope="module", params=LANGUAGES)
def driver(request, tmp_path_factory):
    running = Driver(LANGUAGES[request.param](tmp_path_factory.getbasetemp()))
    yield running
    running.close()


@pytest.fixture
async def pods(configs):
    async with deckwatch.connect(configs["v5"]) as cluster:
        yield cluster.resource("pods")


@pytest.fixture(scope="module")
def kubectl(server, tmp_path_factory):
    return [server.binaries / "kubectl", f"--cache-dir={tmp_path_factory.mktemp('cache')}"]


def connect(driver, kubeconfig, kind="pods"):
    assert driver.ask({"op": "connect", "kubeconfig": kubeconfig, "kind": kind}) == {"value": None}


def dial(address):
    host, port = address.split(":")
    assert host == "127.0.0.1"
    return socket.create_connection((host, int(port)), TIMEOUT)


def read(connection, size=-1):
    with connection.makefile("rb") as file:
        return file.read(size)


def await_no_connection(kubelet):
    eventually_blocking(lambda: kubelet.open[NAMESPACE] == 0)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(driver, configs, kubelet, case):
    connect(driver, configs[case.get("server", "v5")], case.get("kind", "pods"))
    expected = {"error": case["error"]} if "error" in case else {"value": case["expect"]}
    reply = driver.ask(case["call"])
    assert list(mismatches(expected, reply)) == [], reply
    await_no_connection(kubelet)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.get("kubectl")])
def test_kubectl_agrees(kubectl, configs, name):
    case = CASES[name]
    call = case["call"]
    command = [*kubectl, f"--kubeconfig={configs[case.get('server', 'v5')]}", call["op"]]
    command += [f"--{it}={call[it]}" for it in ("container", "follow") if it in call]
    command += ["--stdin"] * ("stdin" in call) + [call["name"]]
    command += ["--quiet", "--", *call["command"]] if "command" in call else []
    stdin = bytes.fromhex(call.get("stdin", ""))
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=TIMEOUT, check=False)
    stdout = done.stdout.decode(errors="replace")
    if "error" in case:
        assert (done.returncode, stdout) == (1, "")
    elif call["op"] == "logs":
        assert stdout.split("\n") == case["expect"]
    else:
        stderr = re.sub(r"command terminated with exit code \d+\n", "", done.stderr.decode())
        seen = {"code": done.returncode, "stdout": stdout, "stderr": stderr}
        assert list(mismatches(case["expect"], seen | {"bytes": done.stdout.hex()})) == []


def test_cancelling_closes_the_connection(driver, configs, kubelet):
    connect(driver, configs["v4"])
    before = kubelet.commands[NAMESPACE]
    driver.ask({"op": "begin", "name": "one", "command": ["sleep"]})
    eventually_blocking(lambda: kubelet.commands[NAMESPACE] > before)
    assert kubelet.open[NAMESPACE] == 1
    driver.ask({"op": "cancel"})
    await_no_connection(kubelet)


def test_a_forward_serves_many_connections_until_it_ends(driver, configs, kubelet):
    connect(driver, configs["v5"])
    address = driver.ask({"op": "forward", "name": "one", "port": 7})["value"]
    assert kubelet.open[NAMESPACE] == 0
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(dial(address)) for _ in range(8)]
        sent = [random.Random(seed).randbytes(50_000) for seed in range(8)]
        for connection, data in zip(connections, sent, strict=True):
            connection.sendall(data)
        assert [read(it, 50_000) for it in connections] == sent
        driver.ask({"op": "close"})
        with pytest.raises(ConnectionRefusedError):
            dial(address)
        assert [read(it) for it in connections] == [b""] * 8
    await_no_connection(kubelet)


def test_kubectl_forwards_the_same(kubectl, configs):
    command = [*kubectl, "port-forward", "--address=127.0.0.1", "one", ":7"]
    with launch(command, configs["v5"]) as program:
        program.expect("-> 7")
        with dial(re.search(r"from (\S+)", program.stdout)[1]) as connection:
            connection.sendall(sent := random.Random(0).randbytes(50_000))
            assert read(connection, 50_000) == sent


@pytest.mark.parametrize("driver", ["python", "python-blocking", "node"], indirect=True)
def test_one_string_is_no_command(driver, configs):
    connect(driver, configs["v5"])
    error = driver.ask({"op": "exec", "name": "one", "command": "ls -l"})["error"]
    assert error["kind"] == "invalid"
    assert "no shell splits it" in error["message"]


async def test_input_and_output_flow_at_once(pods):
    data = random.Random(0).randbytes(12 << 20)
    assert (await pods.exec("one", ["cat"], stdin=data)).stdout_bytes == data


async def test_input_may_be_text_or_go_unread(pods):
    assert (await pods.exec(f"{NAMESPACE}/one", ["cat"], stdin="é")).stdout == "é"
    for _ in range(5):
        assert (await pods.exec("one", ["exit", "3"], stdin=bytes(20 << 20))).code == 3


async def test_output_has_a_cap_by_default(configs):
    async with deckwatch.connect(configs["v4"]) as cluster:
        with pytest.raises(deckwatch.InvalidError, match=r"`output_bytes`.*more than 16777216"):
            await cluster.resource("pods").exec("one", ["yes", str(17 << 20)])


async def test_a_command_does_not_start_without_its_input(configs, kubelet):
    before = kubelet.commands[NAMESPACE]
    async with deckwatch.connect(configs["v4"]) as cluster:
        with pytest.raises(deckwatch.InvalidError, match="v5"):
            await cluster.resource("pods").exec("one", ["cat"], stdin="a")
    assert kubelet.commands[NAMESPACE] == before


async def test_a_translating_server_calls_a_lost_node_a_success(pods):
    """docs/pods.md warns of this. It can go from there when this fails."""
    done = await pods.exec("one", ["vanish"])
    assert done.code == 0


async def test_a_node_that_is_down_gives_no_argument_away(pods, server, tmp_path):
    admin = Admin(server)
    with stand_in.running(tmp_path, "down", admin):
        status = admin.resource("nodes").get("down")["status"]
    admin.resource("nodes").create({"metadata": {"name": "down"}, "status": status})
    admin.resource("pods", NAMESPACE).create(pod("stranded", node="down"))
    try:
        with pytest.raises(deckwatch.UnavailableError, match="refused") as raised:
            await pods.exec("stranded", ["psql", "hunter2"])
    finally:
        admin.resource("nodes").delete("down")
    assert "hunter2" not in str(raised.value)


async def test_a_command_can_time_out(configs, kubelet):
    async with deckwatch.connect(configs["v4"]) as cluster:
        with pytest.raises(deckwatch.TimeoutError, match="did not end within 200ms"):
            await cluster.resource("pods").exec("one", ["sleep"], timeout=0.2)
        await_no_connection(kubelet)


async def test_closing_the_cluster_ends_everything(configs, kubelet):
    async with contextlib.AsyncExitStack() as stack:
        async with deckwatch.connect(configs["v4"]) as cluster:
            pods = cluster.resource("pods")
            command = asyncio.create_task(pods.exec("one", ["sleep"]))
            lines = pods.logs("one", follow=True)
            address = await stack.enter_async_context(pods.forward("one", 7))
            stack.enter_context(dial(address))
            await eventually(lambda: kubelet.open[NAMESPACE] == 3)
        with pytest.raises(deckwatch.ClosedError):
            await command
        with pytest.raises(deckwatch.ClosedError):
            [it async for it in lines]
        await_no_connection(kubelet)


async def test_the_options_of_a_log_reach_the_node(pods):
    lines = pods.logs("query", previous=True, tail_lines=0, since=1.5, timestamps=True)
    expected = {"previous=true", "sinceSeconds=2", "tailLines=0", "timestamps=true"}
    assert {it async for it in lines} >= expected


async def test_a_long_line_comes_in_pieces(pods):
    *pieces, last = [it async for it in pods.logs("long")]
    assert ("".join(pieces), last) == ("€" * 800_000, "end")
    assert [len(it.encode()) <= 1 << 20 for it in pieces] == [True] * 3


async def test_a_followed_log_outlasts_the_request_timeout_and_a_cancelled_wait(configs, kubelet):
    async with deckwatch.connect(configs["v5"], request_timeout=2) as cluster:
        lines = cluster.resource("pods").logs("quiet", follow=True)
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(anext(lines), 3)
        kubelet.speak.set()
        assert [it async for it in lines] == ["at last"]


async def test_an_unread_log_holds_up_the_node_and_nothing_else(pods, kubelet):
    kubelet.is_held_up = False
    with pods.logs("flood") as lines:
        await anext(lines)
        await eventually(lambda: kubelet.is_held_up)
        held_at = kubelet.flooded
        assert held_at < stand_in.FLOOD / 2
        assert (await pods.get("one"))["kind"] == "Pod"
        while kubelet.flooded == held_at:
            assert len(await anext(lines)) == stand_in.CHUNK - 1
    await_no_connection(kubelet)


async def test_an_unread_connection_holds_up_the_node(pods, kubelet):
    kubelet.is_held_up = False
    async with pods.forward("one", 19) as address:
        with dial(address) as connection:
            assert read(connection, 1) == b"x"
            await eventually(lambda: kubelet.is_held_up)
            assert kubelet.flooded < stand_in.FLOOD / 2
        await_no_connection(kubelet)


async def test_either_end_of_a_connection_may_finish_first(pods, kubelet):
    async with pods.forward("one", 13) as daytime, pods.forward("one", 7) as echo:
        with dial(daytime) as connection:
            assert read(connection) == b"noon\n"
        with dial(echo) as connection:
            connection.sendall(b"last words")
            connection.shutdown(socket.SHUT_WR)
            assert read(connection) == b"last words"
        await_no_connection(kubelet)


async def test_a_refused_connection_is_reset_and_logged_and_the_forward_goes_on(pods, logs):
    async with pods.forward("one", 9) as address:
        for _ in range(2):
            with pytest.raises(ConnectionResetError), dial(address) as connection:
                read(connection)
        await eventually(lambda: '"reach/one": connection refused' in logs(logging.WARNING))


async def test_only_a_pod_with_several_containers_is_read(admin, server, kubelet, user, tmp_path):
    config = server.write_kubeconfig(tmp_path / "config", user=user, namespace=NAMESPACE)
    async with deckwatch.connect(str(config)) as cluster:
        pods = cluster.resource("pods")
        with pytest.raises(deckwatch.ForbiddenError, match="grant get and create on pods/exec"):
            await pods.exec("one", ["hostname"])
        with pytest.raises(deckwatch.ForbiddenError, match="grant get on pods/log"):
            await anext(pods.logs("one"))
        with pytest.raises(deckwatch.ForbiddenError, match="get and create on pods/portforward"):
            await pods.forward("one", 13).__aenter__()
        admin.grant(user, NAMESPACE, "pods/exec", ["get", "create"])
        admin.grant(user, NAMESPACE, "pods/log", ["get"])
        admin.grant(user, NAMESPACE, "pods/portforward", ["get", "create"])
        assert (await pods.exec("one", ["hostname"])).stdout == "c0"
        assert await anext(pods.logs("one")) == "c0"
        async with pods.forward("one", 13) as address:
            with dial(address) as connection:
                assert read(connection) == b"noon\n"
        with pytest.raises(deckwatch.InvalidError, match="pass `container`, or grant get on pods"):
            await pods.exec("two", ["hostname"])


async def test_the_fake_says_that_it_has_none_of_them():
    async with FakeCluster() as fake, fake.connect() as cluster:
        pods = cluster.resource("pods")
        await pods.create(pod("one"))
        forward = pods.forward("one", 7)
        for call in (pods.exec("one", ["ls"]), anext(pods.logs("one")), forward.__aenter__()):
            with pytest.raises(deckwatch.Error, match="does not implement"):
                await call
