"""Calls a webhook as the API server would, and reads the real one's answers."""

import asyncio
import base64
import contextlib
import http.client
import json
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path

from tests.support.waiting import TIMEOUT
from tools.apiserver import HOST

JSON = {"Content-Type": "application/json"}


def review(body=None, **fields):
    request = {"uid": "u-1", "operation": "CREATE", "object": body or {"metadata": {"name": "a"}}}
    envelope = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview"}
    return json.dumps(envelope | {"request": request | fields}).encode()


def patch_of(response):
    assert response["patchType"] == "JSONPatch"
    return json.loads(base64.b64decode(response["patch"]))


@dataclass(frozen=True)
class Caller:
    port: int
    authority: Path

    @property
    def address(self):
        return f"{HOST}:{self.port}"

    def connects(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0

    def connection(self):
        context = ssl.create_default_context(cafile=self.authority)
        # The test authority states no key usage.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        opened = http.client.HTTPSConnection(HOST, self.port, context=context, timeout=TIMEOUT)
        return contextlib.closing(opened)

    def certificate(self):
        """What a new connection is shown, as PEM."""
        with self.connection() as connection:
            connection.connect()
            return ssl.DER_cert_to_PEM_cert(connection.sock.getpeercert(binary_form=True))

    async def send(self, path, body, method="POST", headers=JSON):
        """The status and the text. An iterator is sent in chunks, with no Content-Length."""

        def exchange():
            with self.connection() as connection:
                connection.request(method, path, body, headers)
                response = connection.getresponse()
                return response.status, response.read().decode()

        return await asyncio.to_thread(exchange)

    async def ask(self, path, body=None, **fields):
        """The `response` of the review."""
        status, text = await self.send(path, review(body, **fields))
        assert status == 200, text
        return json.loads(text)["response"]

    async def convert(self, path, *objects):
        """The `response` of a review that asks for them in example.com/v2."""
        request = {"uid": "u-1", "desiredAPIVersion": "example.com/v2", "objects": objects}
        envelope = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "ConversionReview"}
        status, text = await self.send(path, json.dumps(envelope | {"request": request}).encode())
        assert status == 200, text
        assert json.loads(text).items() >= envelope.items()
        return json.loads(text)["response"]


@dataclass(frozen=True)
class Answer:
    status: int
    body: dict
    warnings: list[str]


def write(server, method, path, body=None):
    """A request to the real server, whose refusals and warnings are kept."""
    media = "application/merge-patch+json" if method == "PATCH" else "application/json"
    headers = {"Authorization": f"Bearer {server.token()}", "Content-Type": media}
    with contextlib.closing(server.connection()) as connection:
        connection.request(method, path, body and json.dumps(body), headers)
        response = connection.getresponse()
        lines = response.headers.get_all("Warning", [])
        warnings = [json.loads(line.removeprefix("299 - ")) for line in lines]
        return Answer(response.status, json.load(response), warnings)
