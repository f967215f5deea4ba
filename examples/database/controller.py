"""Runs PostgreSQL for each Database, checks it, and lists it at CATALOG_URL or http://catalog."""

import os
import secrets
from dataclasses import dataclass
from typing import Annotated, Any

import httpx

from deckwatch import Cluster, Context, Error, Permanent, Schema, kind

# A data folder fits one major version, and a StatefulSet's claims cannot change.
FIXED = {"rule": "self == oldSelf", "message": "the version and the storage cannot be changed"}


@dataclass
class Spec:
    version: int
    storage: str


@dataclass
class Status:
    """Has the conditions Ready and Healthy."""


@kind("example.com/v1")
@dataclass
class Database:
    metadata: dict[str, Any]
    spec: Annotated[Spec, Schema(rules=[FIXED])]
    status: Status | None = None


async def operate(cluster: Cluster, client: httpx.AsyncClient | None = None) -> None:
    catalog = client or httpx.AsyncClient(base_url=os.getenv("CATALOG_URL", "http://catalog"))
    databases = cluster.watch(Database)
    controller = cluster.controller(databases, name="database", ready="Ready", timeout=60)
    controller.needs("pods/exec", "create")
    controller.owns(logins := cluster.watch("secrets", labels="example.com/database"))
    for owned in ("services", "statefulsets.apps"):
        controller.owns(cluster.watch(owned, labels="example.com/database"))

    @controller.reconcile
    async def reconcile(db: Database, ctx: Context) -> None:
        if (version := db.spec.version) < 14:
            raise Permanent("Unsupported", f"PostgreSQL {version} is past its end of life")
        name = db.metadata["name"]
        labels = {"example.com/database": name}
        base = {"apiVersion": "v1", "metadata": {"name": name, "labels": labels}}
        if logins.get(ctx.key) is None:
            password = {"POSTGRES_PASSWORD": secrets.token_urlsafe()}
            # Like the volume, it outlives the Database, so that the data can be opened again.
            await ctx.create(base | {"kind": "Secret", "stringData": password}, owned=False)
        service = {"clusterIP": "None", "selector": labels, "ports": [{"port": 5432}]}
        await ctx.apply(base | {"kind": "Service", "spec": service})
        container = {
            "name": "postgres",
            "image": f"postgres:{version}",
            "env": [{"name": "PGDATA", "value": "/data/postgres"}],
            "envFrom": [{"secretRef": {"name": name}}],
            "volumeMounts": [{"name": "data", "mountPath": "/data"}],
        }
        resources = {"requests": {"storage": db.spec.storage}}
        claim = {"accessModes": ["ReadWriteOnce"], "resources": resources}
        spec = {
            "serviceName": name,
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
            "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}],
        }
        await ctx.apply(base | {"apiVersion": "apps/v1", "kind": "StatefulSet", "spec": spec})
        entry = {"host": f"{name}.{db.metadata['namespace']}.svc", "version": version}
        (await catalog.put(f"/databases/{db.metadata['uid']}", json=entry)).raise_for_status()

    @controller.every(float(os.getenv("PING_SECONDS", "60")))
    async def ping(db: Database, ctx: Context) -> None:
        try:
            done = await cluster.resource("pods").exec(f"{ctx.key}-0", ["pg_isready"], timeout=10)
            await ctx.condition("Healthy", done.code == 0, message=done.stdout.strip())
        except Error:
            await ctx.condition("Healthy", None, reason="Unreachable")

    @controller.finalize("example.com/catalog")
    async def unlist(db: Database, ctx: Context) -> None:
        if (reply := await catalog.delete(f"/databases/{db.metadata['uid']}")).status_code != 404:
            reply.raise_for_status()

    await cluster.run(controller, lease="database")
