"""An operator under churn and `SOAK_FAULTS` faults on the real server: see `make soak`."""

import base64
import itertools
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.waiting import eventually_blocking

FAULTS = int(os.environ.get("SOAK_FAULTS", "20"))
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

    def __init__(self, admin, namespace):
        self.admin, self.namespace = admin, namespace
        self.random, self.versions = random.Random(0), {}

    def write(self, count):
        with self.admin.on_one_connection() as admin:
            configmaps = admin.resource("configmaps", self.namespace)
            for _ in range(count):
                self.write_one(configmaps)

    def write_one(self, configmaps):
        name = f"o{self.random.randrange(OBJECTS)}"
        filler = base64.b64encode(self.random.randbytes(3000)).decode()
        labels = {"team": f"t{self.random.randrange(5)}"}
        body = {"metadata": {"name": name, "labels": labels}, "data": {"n": filler}}
        if name not in self.versions:
            self.versions[name] = configmaps.create(body)["metadata"]["resourceVersion"]
        elif self.random.random() < 0.2:
            configmaps.delete(name)
            del self.versions[name]
        else:
            self.versions[name] = configmaps.patch(name, body)["metadata"]["resourceVersion"]


@pytest.mark.timeout(FAULTS * 180)
def test_an_operator_stays_flat_and_ends_with_what_the_server_holds(
    server, admin, proxy, proxied_kubeconfig, configmaps, namespace, tmp_path
):
    assert FAULTS >= 8, "SOAK_FAULTS must be at least 8, so that each quarter of the run has two"
    churn = Churn(admin, namespace)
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
    samples = []
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, env=environment, stderr=log, **pipes) as operator,
    ):
        try:
            faults = itertools.cycle([proxy.reset, lose_history, go_silent, proxy.reset, crash])
            for fault in itertools.islice(faults, FAULTS):
                fault()
                churn.write(WRITES_PER_STEP * 10)
                eventually_blocking(current, timeout=90)
                samples.append(usage(operator.pid))
            assert sorted(churn.versions) == sorted(configmaps.names())
        finally:
            operator.kill()

    quarter = len(samples) // 4
    middle, last = samples[quarter : 2 * quarter], samples[-quarter:]
    peaks = {name: [max(it[name] for it in part) for part in (middle, last)] for name in SLACK}
    print(f"{len(samples)} faults; peaks in the second and last quarters: {peaks}")
    assert [name for name, (then, now) in peaks.items() if now > then + SLACK[name]] == []
