"""kopf's reconciler: an async handler for creation and resumption, which writes nothing itself.

kopf then stores what it has handled in an annotation. Its Events are off, which saves it work.
"""

from typing import Any

import kopf

from .kopf_handler import operate
from .probe import Probe, run


async def reconcile(probe: Probe) -> None:
    seen: set[str] = set()
    probe.cache = seen

    @kopf.on.resume("v1", "pods")
    @kopf.on.create("v1", "pods")
    async def handle(uid: str, name: str, status: kopf.Status, **_: Any) -> None:
        seen.add(uid)
        probe.handle(name, status["phase"])

    await operate(probe)


if __name__ == "__main__":
    run(reconcile, "kopf")
