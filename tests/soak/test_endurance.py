"""An operator under churn and faults on the real server, for `SOAK_SECONDS`: see `make soak`."""

import base64
import itertools
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.waiting import eventually_blocking

SECONDS = float(os.environ.get("SOAK_SECONDS", "300"))
OBJECTS = 500
WRITES_PER_STEP = 150
# What each may rise by, from the middle of the run to its end.
SLACK = {"memory": 4 << 20, "threads": 2, "descriptors": 3}


def usage(pid):
    process = Path("/proc", str(pid))
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    return {
        "memory": int(status["RssAnon"].split()[0]) << 10,
        "threads": int(status["Threads"]),
        "descriptors": len(list((process / "fd").iterdir())),
    }


class Churn:
    """Seeded creations, changes and deletions. The filler is random, since the cache compresses."""

    def __init__(self, configmaps):
        self.configmaps, self.random, self.versions = configmaps, random.Random(0), {}

    def write(self, count):
        for _ in range(count):
            name = f"o{self.random.randrange(OBJECTS)}"
            filler = base64.b64encode(self.random.randbytes(3000)).decode()
            labels = {"team": f"t{self.random.randrange(5)}"}
            body = {"metadata": {"name": name, "labels": labels}, "data": {"n": filler}}
            if name not in self.versions:
                self.versions[name] = self.configmaps.create(body)["metadata"]["resourceVersion"]
            elif self.random.random() < 0.2:
                self.configmaps.delete(name)
                del self.versions[name]
            else:
                stored = self.configmaps.patch(name, body)
                self.versions[name] = stored["metadata"]["resourceVersion"]


@pytest.mark.timeout(SECONDS + 600)
def test_an_operator_stays_flat_and_ends_with_what_the_server_holds(
    server, proxy, proxied_kubeconfig, configmaps, namespace, tmp_path
):
    churn = Churn(configmaps)
    churn.write(OBJECTS * 3)

    def lose_history():
        with proxy.outage():
            churn.write(WRITES_PER_STEP)
            server.compact()

    def go_silent():
        proxy.stall(new_connections=False)

    def crash():
        server.crash()
        server.start()

    def current():
        operator.stdin.write("\n")
        operator.stdin.flush()
        stored = {f"{namespace}/{name}": version for name, version in churn.versions.items()}
        return json.loads(operator.stdout.readline()) == {"cached": stored, "folded": stored}

    command = [sys.executable, Path(__file__).with_name("busy_operator.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"KUBECONFIG": proxied_kubeconfig}
    samples, end = [], time.monotonic() + SECONDS
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, env=environment, stderr=log, **pipes) as operator,
    ):
        try:
            faults = itertools.cycle([proxy.reset, lose_history, go_silent, proxy.reset, crash])
            while time.monotonic() < end:
                next(faults)()
                churn.write(WRITES_PER_STEP * 10)
                eventually_blocking(current, timeout=90)
                samples.append(usage(operator.pid))
            assert sorted(churn.versions) == sorted(configmaps.names())
        finally:
            operator.kill()

    quarter = len(samples) // 4
    assert quarter >= 2, f"only {len(samples)} faults fit into SOAK_SECONDS"
    middle, last = samples[quarter : 2 * quarter], samples[-quarter:]
    peaks = {name: [max(it[name] for it in part) for part in (middle, last)] for name in SLACK}
    print(f"{len(samples)} faults; peaks in the second and last quarters: {peaks}")
    assert [name for name, (then, now) in peaks.items() if now > then + SLACK[name]] == []
