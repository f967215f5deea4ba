"""Reads the probes and metrics of a run."""

import asyncio
import contextlib
import http.client

from tests.support.waiting import TIMEOUT, eventually
from tools.apiserver import HOST, free_ports


class Endpoints:
    def __init__(self):
        [self.port] = free_ports(1)
        self.address = f"{HOST}:{self.port}"

    def get(self, path):
        """The status and the text, or None if nothing listens."""
        connection = http.client.HTTPConnection(HOST, self.port, timeout=TIMEOUT)
        with contextlib.closing(connection), contextlib.suppress(ConnectionError):
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def metric(self, name, /, **labels):
        """The sum of the series that have these labels, or None if there is none."""
        values = [
            float(line.rpartition(" ")[2])
            for line in self.get("/metrics")[1].splitlines()
            if line.startswith(name + "{") and all(f'{k}="{v}"' in line for k, v in labels.items())
        ]
        return sum(values) if values else None


@contextlib.asynccontextmanager
async def serving(cluster, *controllers, **options):
    endpoints = Endpoints()
    running = asyncio.create_task(cluster.run(*controllers, serve=endpoints.address, **options))
    try:
        await eventually(lambda: endpoints.get("/healthz"))
        yield endpoints
    finally:
        running.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await running
