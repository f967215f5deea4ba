"""What the Python operators make of an App, in the form that the server stores."""

from collections.abc import Mapping
from typing import Any

Json = dict[str, Any]

MANAGER = "bench"
MANAGED = {"app.kubernetes.io/managed-by": MANAGER}


def config_map(name: str, spec: Mapping[str, Any]) -> Json:
    return _child("v1", "ConfigMap", name, data={"app.conf": spec["config"]})


def service(name: str) -> Json:
    """Headless, so that the server's range of addresses sets no limit."""
    port = {"name": "http", "port": 80, "protocol": "TCP", "targetPort": "http"}
    spec = {"clusterIP": "None", "selector": _selector(name), "ports": [port]}
    return _child("v1", "Service", name, spec=spec)


def deployment(name: str, spec: Mapping[str, Any]) -> Json:
    container = {
        "name": "app",
        "image": spec["image"],
        "ports": [{"name": "http", "containerPort": spec["port"], "protocol": "TCP"}],
        "env": [{"name": "CONFIG", "value": "/etc/app/app.conf"}],
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}},
        "volumeMounts": [{"name": "config", "mountPath": "/etc/app"}],
    }
    volume = {"name": "config", "configMap": {"name": name}}
    wanted = {
        "replicas": spec["replicas"],
        "selector": {"matchLabels": _selector(name)},
        "template": {
            "metadata": {"labels": _selector(name) | MANAGED},
            "spec": {"containers": [container], "volumes": [volume]},
        },
    }
    return _child("apps/v1", "Deployment", name, spec=wanted)


def status(metadata: Mapping[str, Any], deployed: Mapping[str, Any]) -> Json:
    return {
        "observedGeneration": metadata["generation"],
        "readyReplicas": deployed["status"].get("readyReplicas", 0),
        "address": f"{metadata['name']}.{metadata['namespace']}.svc",
    }


def _selector(name: str) -> dict[str, str]:
    return {"app.kubernetes.io/name": name}


def _child(version: str, kind: str, name: str, **fields: Json) -> Json:
    metadata = {"name": name, "labels": _selector(name) | MANAGED}
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}
