"""The same random requests go to the fake and to the real server, which must answer alike.

DECKWATCH_FAKE_SEEDS=13-99 runs other seeds.
"""

import json
import os
from collections import defaultdict

import pytest

from tests.fake.random_requests import ROOTS, RandomRequests
from tests.fake.rest import differences

STEPS = 60
FIRST, _, LAST = os.environ.get("DECKWATCH_FAKE_SEEDS", "1-12").partition("-")


class Side:
    """Gives a server's uids and versions aliases by first sight, so that changes still show."""

    def __init__(self, api, namespace):
        assert api.send("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}}).code == 201
        self.versions = defaultdict(list)
        self._api, self._namespace = api, namespace
        self._aliases = {}

    def send(self, step):
        body = json.dumps(step.body)
        for actual, alias in self._aliases.items():
            body = body.replace(f'"{alias}"', f'"{actual}"')
        path = f"{ROOTS[step.plural]}/namespaces/{self._namespace}/{step.plural}{step.tail}"
        reply = self._api.send(step.method, path, json.loads(body), step.media, **step.query)
        if reply.body["kind"] == "Status":
            causes = reply.causes if reply.code == 409 and "causes" in reply.body["details"] else []
            return {
                "code": reply.code,
                "reason": reply.body.get("reason"),
                "conflicts": len(causes),
            }
        objects = reply.body.get("items", [reply.body])
        return {"code": reply.code, "objects": [self._normal(step.plural, it) for it in objects]}

    def _normal(self, plural, body):
        metadata = body["metadata"]
        for field in {"creationTimestamp", "deletionTimestamp"} & set(metadata):
            metadata[field] = "a time"
        for field in ("uid", "resourceVersion"):
            if field in metadata:
                metadata[field] = self._aliases.setdefault(
                    metadata[field], f"#{len(self._aliases)}"
                )
        seen = self.versions[plural, metadata["name"]]
        if metadata.get("resourceVersion") not in [None, *seen]:
            seen.append(metadata["resourceVersion"])
        # Their order depends on the second in which each was written.
        metadata["managedFields"] = {
            f"{it['manager']} {it['operation']} {it.get('subresource', '')}": it["fieldsV1"]
            for it in metadata.get("managedFields", [])
        }
        return body


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_random_requests_get_the_same_answers_from_both(fake_api, real_api, seed):
    fake, real = Side(fake_api, f"seed-{seed}"), Side(real_api, f"seed-{seed}")
    requests = RandomRequests(seed)
    for number in range(STEPS):
        step = requests.next(real.versions)
        expected = real.send(step)
        print(f"{number}: {step}\n  -> {expected}")
        found = list(differences(fake.send(step), expected))
        assert not found, "\n".join([f"seed {seed}, step {number}: {step}", *found])
