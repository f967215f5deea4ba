"""The smallest bodies that the server accepts."""

from collections.abc import Sequence
from typing import Any

Json = dict[str, Any]
Labels = dict[str, str] | None

CRD_HEAD = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}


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


def database_crd() -> Json:
    """The kind that the `databases` fixture installs."""

    def of(**properties: Json) -> Json:
        return {"type": "object", "properties": properties}

    text, number = {"type": "string"}, {"type": "integer"}
    condition = of(type=text, status=text, reason=text, message=text, observedGeneration=number)
    condition["properties"]["lastTransitionTime"] = text | {"format": "date-time"}
    conditions = {"type": "array", "items": condition}
    status = of(
        readyReplicas=number,
        podIP=text,
        error=text,
        phase=text,
        sizes={"type": "object", "additionalProperties": number},
        conditions=conditions,
    )
    schema = of(spec=of(replicas=number, image=text), status=status)
    definition = crd("example.com", "Database")
    [version] = definition["spec"]["versions"]
    version |= {"schema": {"openAPIV3Schema": schema}, "subresources": {"status": {}}}
    return definition


def database(name: str, **spec: Any) -> Json:
    return widget(name, **spec) | {"kind": "Database"}


def secret(name: str, **plain: str) -> Json:
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": plain}
