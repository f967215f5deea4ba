"""kubernetes-asyncio has no informer, so this is its paged list and its watch into a dict."""

from typing import Any

from kubernetes_asyncio import config
from kubernetes_asyncio.client import ApiClient, CoreV1Api
from kubernetes_asyncio.watch import Watch

from .probe import Probe, run


async def watch(probe: Probe) -> None:
    cache: dict[str, Any] = {}
    probe.cache = cache

    def put(pod: Any) -> None:
        cache[f"{pod.metadata.namespace}/{pod.metadata.name}"] = pod
        probe.handle(pod.metadata.name, pod.status.phase)

    async def list_page(token: str) -> Any:
        page = await list_pods(limit=500, _continue=token)
        for pod in page.items:
            put(pod)
        return page.metadata

    await config.load_kube_config()
    async with ApiClient() as api, Watch() as events:
        list_pods = CoreV1Api(api).list_pod_for_all_namespaces
        listing = await list_page("")
        while listing._continue:
            listing = await list_page(listing._continue)

        async for event in events.stream(list_pods, resource_version=listing.resource_version):
            if event["type"] in ("ADDED", "MODIFIED"):
                put(event["object"])


if __name__ == "__main__":
    run(watch, "kubernetes-asyncio")
