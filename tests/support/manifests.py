"""The smallest bodies that the server accepts."""

from collections.abc import Sequence
from typing import Any

Json = dict[str, Any]
Labels = dict[str, str] | None


def configmap(name: str, labels: Labels = None, **data: str) -> Json:
    return {"metadata": {"name": name, "labels": labels}, "data": data}


def pod(
    name: str, labels: Labels = None, node: str | None = None, images: Sequence[str] = ("web:1",)
) -> Json:
    containers = [{"name": f"c{at}", "image": image} for at, image in enumerate(images)]
    return {
        "metadata": {"name": name, "labels": labels},
        "spec": {"nodeName": node, "containers": containers},
    }


def deployment(name: str) -> Json:
    labels = {"app": name}
    spec = {"selector": {"matchLabels": labels}, "template": pod(name, labels)}
    return {"metadata": {"name": name}, "spec": spec}


def crd(
    group: str, kind: str, versions: Sequence[str] = ("v1",), short_names: Sequence[str] = ()
) -> Json:
    """A namespaced kind that takes any fields. The first version is the stored one."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural, "shortNames": list(short_names)},
            "versions": [
                {"name": name, "served": True, "storage": name == versions[0], "schema": schema}
                for name in versions
            ],
        },
    }


def widget(name: str, **spec: Any) -> Json:
    """An object of the kind that the `widgets` fixture installs."""
    return {
        "apiVersion": "example.com/v1",
        "kind": "Widget",
        "metadata": {"name": name},
        "spec": spec,
    }
