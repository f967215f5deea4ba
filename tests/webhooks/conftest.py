import asyncio
import base64
import contextlib

import pytest

import deckwatch
from tests.kubeconfig import pki
from tests.support.waiting import eventually
from tests.webhooks.caller import Caller
from tools.apiserver import HOST, free_ports


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    pki.create(folder := tmp_path_factory.mktemp("webhook-pki"))
    return folder


@pytest.fixture
def files(certificates):
    return {"cert": certificates / "serving.crt", "key": certificates / "serving.key"}


@pytest.fixture
def caller(certificates):
    return Caller(*free_ports(1), certificates / "ca.crt")


@pytest.fixture
def hooks(files, caller):
    """Allows whatever comes to /allow, once `serve` runs it."""
    made = deckwatch.Webhooks(**files, address=caller.address, timeout=30)
    made.validate("/allow")(lambda request: None)
    return made


@pytest.fixture
async def serve(kubeconfig, caller):
    """Starts a run, and returns its task once `caller`'s port is open."""
    runs = []

    async def start(*services, **options):
        runs.append(run := asyncio.create_task(cluster.run(*services, **options)))
        await eventually(lambda: run.result() if run.done() else caller.connects())
        return run

    async with deckwatch.connect(kubeconfig) as cluster:
        start.cluster = cluster
        yield start
        for run in runs:
            run.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await run


@pytest.fixture
def register(admin, namespace, certificates):
    """Has the server call webhooks, given as {(port, path): fields}, for this namespace alone."""
    bundle = base64.b64encode((certificates / "ca.crt").read_bytes()).decode()
    with contextlib.ExitStack() as stack:

        def add(role, webhooks):
            entries = [
                {"admissionReviewVersions": ["v1"], "sideEffects": "None"}
                | fields
                | {
                    "name": f"{path}.example.com",
                    "clientConfig": {"url": f"https://{HOST}:{port}/{path}", "caBundle": bundle},
                    "namespaceSelector": {
                        "matchLabels": {"kubernetes.io/metadata.name": namespace}
                    },
                }
                for (port, path), fields in webhooks.items()
            ]
            plural = f"{role}webhookconfigurations"
            configurations = admin.resource(plural, None, "admissionregistration.k8s.io/v1")
            configurations.create({"metadata": {"name": namespace}, "webhooks": entries})
            stack.callback(configurations.delete, namespace)

        yield add
