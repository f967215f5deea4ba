"""The kind that the operators under test reconcile, and what they share."""

from tests.support.manifests import crd

APPS = "apps.example.org"
TEXT = {"type": "string"}
SPEC = {
    "size": {"type": "integer", "minimum": 0, "maximum": 5, "default": 1},
    "text": TEXT | {"default": "one"},
    "tags": {"type": "object", "additionalProperties": TEXT},
}


def definition():
    found = crd("example.org", "App")
    [version] = found["spec"]["versions"]
    status = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    fields = {"spec": {"type": "object", "properties": SPEC}, "status": status}
    version["schema"] = {"openAPIV3Schema": {"type": "object", "properties": fields}}
    version["subresources"] = {"status": {}}
    return {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"} | found


def body(kind, name, **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}} | fields


def config(name, **data):
    return body("ConfigMap", name, data=data)


def status(app, field):
    return app.get("status", {}).get(field)


def scenario_of(first, *patches, deletes=False):
    """Creates the App `main`, patches its spec in turn, and perhaps deletes it."""

    async def scenario(fake, user, *_outside):
        apps = user.resource(APPS)
        await apps.create({"metadata": {"name": "main"}, "spec": first})
        await fake.settle()
        for patch in patches:
            await apps.patch("main", {"spec": patch})
            await fake.settle()
        if deletes:
            await apps.delete("main")

    return scenario
