"""Derives seeded pods from `pod.json`, by replacing what differs between real ones."""

import json
import random
import re
import time
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

WORKLOADS = 200
NAMESPACES = 20
ROLES = ["api", "web", "worker", "sync", "gateway"]
TEAMS = 100
PODS_PER_NODE = 30
FIRST_VERSION = 48_000_000
YEAR_START = 1_735_689_600
DAY = 86_400


@dataclass(frozen=True)
class State:
    """A pod at one version. The JSON lacks `kind` and `apiVersion`, as a list item does."""

    version: int
    phase: str
    json: bytes


@dataclass(frozen=True)
class Pod:
    namespace: str
    name: str
    labels: dict[str, str]
    listed: State
    modified_version: int

    def modified(self) -> State:
        """Made when asked for, as a second copy of every pod would double the server's memory."""
        versions = (self.listed.version, self.modified_version)
        old, new = (b'"resourceVersion":"%d"' % version for version in versions)
        body = self.listed.json.replace(old, new, 1)
        body = body.replace(b'"phase":"Running"', b'"phase":"Succeeded"', 1)
        return State(self.modified_version, "Succeeded", body)


def first_change(count: int) -> int:
    """The version of the first change. The one before it is kept free for an expiry."""
    return FIRST_VERSION + count + 2


def render(count: int, seed: int = 1) -> list[Pod]:
    """Returns pods in key order, as a server lists them. Their changes come in random order.

    Listed versions end at `FIRST_VERSION + count`, and modified ones begin at `first_change`.
    """
    rng = random.Random(seed)
    sample = json.loads(Path(__file__).with_name("pod.json").read_text())
    del sample["kind"], sample["apiVersion"]
    namespaces = [random_word(rng) for _ in range(NAMESPACES)]
    workloads = [_workload(rng, sample, rng.choice(namespaces)) for _ in range(WORKLOADS)]
    listed_order, modified_order = (rng.sample(range(1, count + 1), count) for _ in range(2))

    pods: dict[str, Pod] = {}
    pieces: list[str] = []
    while (index := len(pods)) < count:
        shared, rollout = workloads[index % WORKLOADS]
        own = _replica(rng, sample, index, rollout, nodes=count // PODS_PER_NODE + 1)
        values = shared | own | {"t-of-100": f"t{index % TEAMS}"}
        app, revision = values["basket-api"], values["6d8f7c9b54"]
        namespace, name = values["storefront"], f"{app}-{revision}-{values['x4kzp']}"
        if f"{namespace}/{name}" in pods:
            continue
        pieces = pieces or _split(sample, [*values, "48211937", "Running"])
        labels = {key: values.get(text, text) for key, text in sample["metadata"]["labels"].items()}
        pods[f"{namespace}/{name}"] = Pod(
            namespace,
            name,
            labels,
            _state(pieces, values, FIRST_VERSION + listed_order[index], "Running"),
            first_change(count) + modified_order[index] - 1,
        )
    return [pods[key] for key in sorted(pods)]


def _workload(rng: random.Random, sample: Json, namespace: str) -> tuple[dict[str, str], int]:
    """Maps text in the sample to what one workload has there; also gives its time of rollout."""
    metadata = sample["metadata"]
    values = {
        "storefront": namespace,
        "basket-api": f"{random_word(rng)}-{rng.choice(ROLES)}",
        "6d8f7c9b54": random_suffix(rng, 10),
        "quillmart": random_word(rng),
        "stat-relay": random_word(rng),
        ":2.14.3": _tag(rng),
        ":0.9.1": _tag(rng),
        "e41b7a09c3d2": rng.randbytes(6).hex(),
        "250m": f"{rng.randrange(1, 20) * 50}m",
        "256Mi": f"{rng.randrange(1, 8) * 64}Mi",
        "512Mi": f"{rng.randrange(8, 15) * 64}Mi",
        metadata["annotations"]["checksum/config"]: rng.randbytes(32).hex(),
        metadata["ownerReferences"][0]["uid"]: random_uid(rng),
    }
    for container in sample["status"]["containerStatuses"]:
        values[container["imageID"][-64:]] = rng.randbytes(32).hex()
    return values, YEAR_START + rng.randrange(300 * DAY)


def _replica(
    rng: random.Random, sample: Json, index: int, rollout: int, nodes: int
) -> dict[str, str]:
    """Maps text in the sample to what one pod has there."""
    node = rng.randrange(nodes)
    created = rollout + rng.randrange(7 * DAY)
    started = created + rng.randrange(1, 30)
    values = {
        "x4kzp": random_suffix(rng, 5),
        "q7m2x": random_suffix(rng, 5),
        "worker-0417": f"worker-{node:04}",
        "10.20.1.161": f"10.20.{node // 250}.{node % 250 + 2}",
        "10.132.7.43": f"10.{128 + index // 64_000}.{index // 250 % 256}.{index % 250 + 2}",
        "2025-03-11T08:14:07Z": timestamp(created),
        "2025-03-11T08:14:09Z": timestamp(started),
        "2025-03-11T08:14:21Z": timestamp(started + rng.randrange(5, 60)),
        sample["metadata"]["uid"]: random_uid(rng),
    }
    for container in sample["status"]["containerStatuses"]:
        values[container["containerID"][-64:]] = rng.randbytes(32).hex()
    return values


def _split(sample: Json, variables: list[str]) -> list[str]:
    """Cuts the sample's text so that the variables are at the odd positions."""
    text = json.dumps(sample, separators=(",", ":"))
    pieces = re.split(f"({'|'.join(map(re.escape, variables))})", text)
    if absent := set(variables) - set(pieces[1::2]):
        raise ValueError(f"pod.json lacks {sorted(absent)}, so the pods would vary too little")
    return pieces


def _state(pieces: list[str], values: dict[str, str], version: int, phase: str) -> State:
    values = values | {"48211937": str(version), "Running": phase}
    filled = pieces.copy()
    filled[1::2] = [values[variable] for variable in pieces[1::2]]
    return State(version, phase, "".join(filled).encode())


def random_word(rng: random.Random) -> str:
    syllables = range(rng.randrange(3, 6))
    return "".join(rng.choice("bcdfghklmnprstvz") + rng.choice("aeiou") for _ in syllables)


def random_suffix(rng: random.Random, length: int) -> str:
    return "".join(rng.choices("bcdfghjklmnpqrstvwxz2456789", k=length))


def _tag(rng: random.Random) -> str:
    return f":{rng.randrange(10)}.{rng.randrange(40)}.{rng.randrange(10)}"


def random_uid(rng: random.Random) -> str:
    return str(uuid.UUID(bytes=rng.randbytes(16), version=4))


def timestamp(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
