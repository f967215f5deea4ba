"""The official client's informer, which runs its handlers on a thread of its own."""

import asyncio
from collections import defaultdict
from typing import Any

from kubernetes import config
from kubernetes.client import CoreV1Api
from kubernetes.informer import ADDED, MODIFIED, SharedInformer

from .probe import ON_CLUSTER, Probe, run


class CacheSize:
    def __init__(self, informer: SharedInformer) -> None:
        self._informer = informer

    def __len__(self) -> int:
        return len(self._informer.cache.list_keys())


async def watch(probe: Probe) -> None:
    # The informer has no indexes. No pod here moves or goes.
    by_node: defaultdict[str, set[str]] = defaultdict(set)

    def read(pod: Any) -> None:
        letters = 0
        for container in pod.spec.containers:
            letters += len(container.image)
        for condition in pod.status.conditions:
            letters += len(condition.status)
        for key, value in pod.metadata.labels.items():
            letters += len(key) + len(value)
        probe.handle(pod.metadata.name, letters)

    def read_all() -> None:
        for pod in informer.cache.list():
            read(pod)

    def handle(pod: Any) -> None:
        if ON_CLUSTER:
            by_node[pod.spec.node_name].add(f"{pod.metadata.namespace}/{pod.metadata.name}")
            read(pod)
        else:
            probe.handle(pod.metadata.name, pod.status.phase)

    config.load_kube_config()
    informer = SharedInformer(CoreV1Api().list_pod_for_all_namespaces)
    probe.cache = CacheSize(informer)
    probe.read_all = read_all
    informer.add_event_handler(ADDED, handle)
    informer.add_event_handler(MODIFIED, handle)
    informer.start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    run(watch, "kubernetes", threads=True)
