"""The operator of the `operator` scenario in kopf, with aiohttp as the lightest client for writes.

kopf cannot wake a primary for a change to its child, so this one neither watches nor repairs them.
"""

# ruff: noqa: E402

import asyncio
import logging
import sys
from typing import Any

# kopf loads these if it finds them. They are installed for other peers, and would count as its own.
sys.modules.update(dict.fromkeys(["kubernetes", "kubernetes_asyncio"]))

import aiohttp
import kopf

from . import app_children as children
from .operator_probe import Reconciled, run

APPS = ("bench.example.com", "v1", "apps")


async def operate(workers: int, reconciled: Reconciled) -> None:
    login = kopf.login_with_kubeconfig(logger=logging.getLogger(), settings=kopf.OperatorSettings())
    assert login
    session = aiohttp.ClientSession(
        login.server,
        connector=aiohttp.TCPConnector(ssl=login.as_ssl_context()),
        headers=login.as_http_headers() | {"Content-Type": "application/apply-patch+yaml"},
        raise_for_status=True,
    )
    # kopf's own `worker_limit` would hold a slot while an object's worker idles.
    slots = asyncio.Semaphore(workers)

    async def apply(owner: kopf.Body, group: str, plural: str, child: children.Json) -> Any:
        kopf.append_owner_reference(child, owner)
        path = f"/{group}/namespaces/{owner.meta.namespace}/{plural}/{owner.meta.name}"
        options = {"fieldManager": children.MANAGER, "force": "true"}
        async with session.patch(path, params=options, json=child) as response:
            return await response.json()

    @kopf.on.login()
    async def log_in(**_: Any) -> kopf.ConnectionInfo:
        return login

    @kopf.on.resume(*APPS)
    @kopf.on.update(*APPS)
    @kopf.on.create(*APPS)
    async def reconcile(body: kopf.Body, name: str, patch: kopf.Patch, **_: Any) -> None:
        async with slots:
            await apply(body, "api/v1", "configmaps", children.config_map(name, body.spec))
            await apply(body, "api/v1", "services", children.service(name))
            wanted = children.deployment(name, body.spec)
            deployed = await apply(body, "apis/apps/v1", "deployments", wanted)
        status = children.status(body.meta, deployed)
        if status != dict(body.status):
            patch.status.update(status)
        reconciled(f"{body.meta.namespace}/{name}")

    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    settings.scanning.disabled = True
    async with session:
        await kopf.operator(clusterwide=True, standalone=True, settings=settings)


if __name__ == "__main__":
    run(operate, "kopf")
