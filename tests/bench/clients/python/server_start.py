"""Times the start of one server for the `startup` scenario: the argument is "fake" or "real"."""

import contextlib
import http.client
import importlib.metadata
import json
import subprocess
import sys
import time
from collections.abc import Iterator

from deckwatch.testing import FakeCluster
from tools import apiserver, kube_assets


@contextlib.contextmanager
def fake_server() -> Iterator[None]:
    """Ready by the same two requests as the real one."""
    with FakeCluster() as fake:
        for path in ("/readyz", "/api/v1/namespaces/default"):
            address = fake.url.removeprefix("http://")
            with contextlib.closing(http.client.HTTPConnection(address, timeout=5)) as connection:
                connection.request("GET", path)
                if (status := connection.getresponse().status) != 200:
                    raise RuntimeError(f"the fake answered {path} with {status}")
        yield


def main(which: str) -> None:
    if which == "real":
        command = [kube_assets.binaries() / "kube-apiserver", "--version"]
        versions = subprocess.check_output(command, text=True).strip()
    else:
        versions = f"deckwatch {importlib.metadata.version('deckwatch')}"
    print("ready", json.dumps(versions), flush=True)
    if not sys.stdin.readline():
        return
    began = time.perf_counter()
    with apiserver.running() if which == "real" else fake_server():
        seconds = time.perf_counter() - began
    print("report", seconds, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
