"""Seeded running pods from templates: a few large workloads, and a long tail of small ones."""

import copy
import json
import random
import statistics
from dataclasses import dataclass

from .replay.pods import (
    DAY,
    NAMESPACES,
    PODS_PER_NODE,
    YEAR_START,
    Json,
    random_suffix,
    random_uid,
    random_word,
    timestamp,
)
from .templates import Template, containers

PODS_PER_WORKLOAD = 16
STAMP = "example.com/written"
"""The annotation that a write changes. Every pod has it, so that no run finds larger pods."""
# These name objects that the server lacks, or are not allowed on a new pod that has a node.
_LEFT_OUT = (
    "ephemeralContainers",
    "overhead",
    "preemptionPolicy",
    "priority",
    "priorityClassName",
    "runtimeClassName",
    "schedulingGates",
)
_TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"
_NAMESPACE_FILE = {"path": "namespace", "fieldRef": {"fieldPath": "metadata.namespace"}}
_TOKEN_SOURCES = [
    {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
    {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
    {"downwardAPI": {"items": [_NAMESPACE_FILE]}},
]
_CONDITIONS = "PodReadyToStartContainers Initialized Ready ContainersReady PodScheduled".split()  # noqa: SIM905


@dataclass(frozen=True)
class Pod:
    namespace: str
    name: str
    template: Template
    body: Json
    """What its controller creates."""
    status: Json
    """What its kubelet then reports."""


@dataclass(frozen=True)
class _Workload:
    template: Template
    metadata: Json
    digests: dict[str, str]
    rollout: int


def render(templates: list[Template], count: int, seed: int = 1) -> list[Pod]:
    """The workload of rank N has about 1/N of the pods of the largest. The order is random."""
    rng = random.Random(seed)
    namespaces = [random_word(rng) for _ in range(NAMESPACES)]
    # The largest workloads get the most ordinary templates, so that no outlier sets the figures.
    median = statistics.median(map(_size, templates))
    ordered = sorted(templates, key=lambda it: abs(_size(it) - median))
    ranks = range(min(count, max(count // PODS_PER_WORKLOAD, len(templates), NAMESPACES)))
    workloads = [
        _workload(rng, ordered[rank % len(ordered)], namespaces[rank % NAMESPACES])
        for rank in ranks
    ]
    owners = workloads + rng.choices(
        workloads, [1 / (it + 1) for it in ranks], k=count - len(ranks)
    )
    rng.shuffle(owners)
    pods: dict[str, Pod] = {}
    while (index := len(pods)) < count:
        pod = _pod(rng, owners[index], index, rng.randrange(count // PODS_PER_NODE + 1))
        pods.setdefault(pod.name, pod)
    return list(pods.values())


def _size(template: Template) -> int:
    return len(json.dumps([template.labels, template.annotations, template.spec]))


def _workload(rng: random.Random, template: Template, namespace: str) -> _Workload:
    app, revision = random_word(rng), random_suffix(rng, 10)
    owner = {
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "name": f"{app}-{revision}",
        "uid": random_uid(rng),
        "controller": True,
        "blockOwnerDeletion": True,
    }
    metadata = {
        "namespace": namespace,
        "generateName": f"{app}-{revision}-",
        "labels": template.labels | {"pod-template-hash": revision},
        "annotations": template.annotations | {STAMP: "0" * 19},
        "ownerReferences": [owner],
    }
    digests = {it["name"]: rng.randbytes(32).hex() for it in containers(template.spec)}
    return _Workload(template, metadata, digests, YEAR_START + rng.randrange(300 * DAY))


def _pod(rng: random.Random, workload: _Workload, index: int, node: int) -> Pod:
    name = workload.metadata["generateName"] + random_suffix(rng, 5)
    spec = _spec(rng, workload.template) | {"nodeName": f"worker-{node:04}"}
    host = f"10.20.{node // 250}.{node % 250 + 2}"
    own = f"10.{128 + index // 64_000}.{index // 250 % 256}.{index % 250 + 2}"
    status = _status(rng, workload, spec, host, host if spec.get("hostNetwork") else own)
    body = {"metadata": workload.metadata | {"name": name}, "spec": spec}
    return Pod(workload.metadata["namespace"], name, workload.template, body, status)


def _spec(rng: random.Random, template: Template) -> Json:
    """Adds what a StatefulSet and the ServiceAccount admission plugin would."""
    spec = copy.deepcopy({k: v for k, v in template.spec.items() if k not in _LEFT_OUT})
    spec["serviceAccountName"] = spec.get("serviceAccountName") or "default"
    volumes = spec["volumes"] = spec.get("volumes") or []
    token = f"kube-api-access-{random_suffix(rng, 5)}"
    for container in containers(spec):
        mounts = container["volumeMounts"] = container.get("volumeMounts") or []
        wanted = spec.get("automountServiceAccountToken") is not False
        if wanted and all(it.get("mountPath") != _TOKEN_PATH for it in mounts):
            mounts.append({"name": token, "readOnly": True, "mountPath": _TOKEN_PATH})
        for name in (it.get("name") for it in mounts + (container.get("volumeDevices") or [])):
            if any(it["name"] == name for it in volumes):
                continue
            if name == token:
                volumes.append({"name": name, "projected": {"sources": _TOKEN_SOURCES}})
            else:
                claim = {"claimName": f"{name}-{random_suffix(rng, 5)}"}
                volumes.append({"name": name, "persistentVolumeClaim": claim})
    return spec


def _status(rng: random.Random, workload: _Workload, spec: Json, host: str, address: str) -> Json:
    created = workload.rollout + rng.randrange(7 * DAY)
    started = created + rng.randrange(1, 30)
    ready = started + rng.randrange(5, 60)

    def container_status(container: Json, running: bool) -> Json:
        identity = f"containerd://{rng.randbytes(32).hex()}"
        since = {"startedAt": timestamp(started)}
        ended = {"exitCode": 0, "reason": "Completed", "finishedAt": timestamp(started + 1)}
        repository = container["image"].partition("@")[0].rsplit(":", 1)[0]
        return {
            "name": container["name"],
            "state": {"running": since}
            if running
            else {"terminated": since | ended | {"containerID": identity}},
            "ready": True,
            "started": running,
            "restartCount": 0,
            "image": container["image"],
            "imageID": f"{repository}@sha256:{workload.digests[container['name']]}",
            "containerID": identity,
        }

    times = (started, created, ready, ready, created)
    return {
        "phase": "Running",
        "conditions": [
            {"type": kind, "status": "True", "lastTransitionTime": timestamp(at)}
            for kind, at in zip(_CONDITIONS, times, strict=True)
        ],
        "hostIP": host,
        "hostIPs": [{"ip": host}],
        "podIP": address,
        "podIPs": [{"ip": address}],
        "startTime": timestamp(created),
        "initContainerStatuses": [
            container_status(it, running=it.get("restartPolicy") == "Always")
            for it in spec.get("initContainers") or []
        ],
        "containerStatuses": [container_status(it, running=True) for it in spec["containers"]],
    }
