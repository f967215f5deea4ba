"""kopf at its lightest: one async event handler, which stores nothing on the server.

kopf has no cache of whole objects, so the handler puts each into a dict.
"""

from typing import Any

import kopf

from .probe import Probe, run


async def watch(probe: Probe) -> None:
    cache: dict[str, Any] = {}
    probe.cache = cache

    @kopf.on.event("v1", "pods")
    async def handle(event: kopf.RawEvent, **_: Any) -> None:
        pod: Any = event["object"]
        metadata = pod["metadata"]
        cache[f"{metadata['namespace']}/{metadata['name']}"] = pod
        probe.handle(metadata["name"], pod["status"]["phase"])

    await operate(probe)


async def operate(probe: Probe) -> None:
    """Runs the registered handlers, without peering, Events or scanning for new kinds."""

    @kopf.on.login()
    async def login(**_: Any) -> kopf.ConnectionInfo:
        return kopf.ConnectionInfo(server=probe.url)

    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    settings.scanning.disabled = True
    await kopf.operator(clusterwide=True, standalone=True, settings=settings)


if __name__ == "__main__":
    run(watch, "kopf")
