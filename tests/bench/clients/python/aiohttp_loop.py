"""The baseline: a paged list and a watch into a dict, written by hand on aiohttp and orjson."""

from typing import Any

import aiohttp
import orjson

from .probe import Probe, run


async def watch(probe: Probe) -> None:
    cache: dict[str, Any] = {}
    probe.cache = cache
    url = f"{probe.url}/api/v1/pods"

    def put(pod: Any) -> None:
        metadata = pod["metadata"]
        cache[f"{metadata['namespace']}/{metadata['name']}"] = pod
        probe.handle(metadata["name"], pod["status"]["phase"])

    async def list_page(token: str) -> Any:
        async with http.get(url, params={"limit": "500", "continue": token}) as response:
            page = orjson.loads(await response.read())
        for pod in page["items"]:
            put(pod)
        return page["metadata"]

    timeout = aiohttp.ClientTimeout(total=None)
    async with aiohttp.ClientSession(timeout=timeout, raise_for_status=True) as http:
        listing = await list_page("")
        while token := listing.get("continue"):
            listing = await list_page(token)

        params = {"watch": "true", "resourceVersion": listing["resourceVersion"]}
        async with http.get(url, params=params) as response:
            async for line in response.content:
                event = orjson.loads(line)
                if event["type"] in ("ADDED", "MODIFIED"):
                    put(event["object"])


if __name__ == "__main__":
    run(watch, "aiohttp", "orjson")
