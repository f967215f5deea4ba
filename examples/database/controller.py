"""Runs PostgreSQL for each Database, checks its health, and lists it in an outside catalog."""

import asyncio
import os
import secrets

import httpx

from deckwatch import Cluster, Context, Error, Object, Permanent, connect


async def operate(cluster: Cluster, catalog: httpx.AsyncClient) -> None:
    databases = cluster.watch("databases.example.com")
    controller = cluster.controller(databases, name="database", ready="Ready", timeout=60)
    controller.owns(logins := cluster.watch("secrets", labels="example.com/database"))
    for kind in ("services", "statefulsets.apps"):
        controller.owns(cluster.watch(kind, labels="example.com/database"))

    @controller.reconcile
    async def reconcile(db: Object, ctx: Context) -> None:
        if (version := db["spec"]["version"]) < 14:
            raise Permanent("Unsupported", f"PostgreSQL {version} is past its end of life")
        labels = {"example.com/database": db.name}
        base = {"apiVersion": "v1", "metadata": {"name": db.name, "labels": labels}}
        if logins.get(db.key) is None:
            password = {"POSTGRES_PASSWORD": secrets.token_urlsafe()}
            # Like the volume, it outlives the Database, so that the data can be opened again.
            await ctx.create(base | {"kind": "Secret", "stringData": password}, owned=False)
        service = {"clusterIP": "None", "selector": labels, "ports": [{"port": 5432}]}
        await ctx.apply(base | {"kind": "Service", "spec": service})
        container = {
            "name": "postgres",
            "image": f"postgres:{version}",
            "env": [{"name": "PGDATA", "value": "/data/postgres"}],
            "envFrom": [{"secretRef": {"name": db.name}}],
            "volumeMounts": [{"name": "data", "mountPath": "/data"}],
        }
        resources = {"requests": {"storage": db["spec"]["storage"]}}
        claim = {"accessModes": ["ReadWriteOnce"], "resources": resources}
        spec = {
            "serviceName": db.name,
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
            "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}],
        }
        await ctx.apply(base | {"apiVersion": "apps/v1", "kind": "StatefulSet", "spec": spec})
        entry = {"host": f"{db.name}.{db.namespace}.svc", "version": version}
        (await catalog.put(f"/databases/{db.uid}", json=entry)).raise_for_status()

    @controller.every(float(os.getenv("PING_SECONDS", "60")))
    async def ping(db: Object, ctx: Context) -> None:
        try:
            done = await cluster.resource("pods").exec(f"{db.key}-0", ["pg_isready"], timeout=10)
            await ctx.condition("Healthy", done.code == 0, message=done.stdout.strip())
        except Error:
            await ctx.condition("Healthy", None, reason="Unreachable")

    @controller.finalize("example.com/catalog")
    async def unlist(db: Object, ctx: Context) -> None:
        if (reply := await catalog.delete(f"/databases/{db.uid}")).status_code != 404:
            reply.raise_for_status()

    await cluster.run(controller, lease="database", signals=True)


if __name__ == "__main__":
    asyncio.run(operate(connect(), httpx.AsyncClient(base_url=os.environ["CATALOG_URL"])))
