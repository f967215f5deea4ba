"""The official client's informer, which runs its handlers on a thread of its own."""

import asyncio
from typing import Any

from kubernetes import config
from kubernetes.client import CoreV1Api
from kubernetes.informer import ADDED, MODIFIED, SharedInformer

from .probe import Probe, run


class CacheSize:
    def __init__(self, informer: SharedInformer) -> None:
        self._informer = informer

    def __len__(self) -> int:
        return len(self._informer.cache.list_keys())


async def watch(probe: Probe) -> None:
    def handle(pod: Any) -> None:
        probe.handle(pod.metadata.name, pod.status.phase)

    config.load_kube_config()
    informer = SharedInformer(CoreV1Api().list_pod_for_all_namespaces)
    probe.cache = CacheSize(informer)
    informer.add_event_handler(ADDED, handle)
    informer.add_event_handler(MODIFIED, handle)
    informer.start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    run(watch, "kubernetes", threads=True)
