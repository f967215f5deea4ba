"""Random requests for a few objects, so that they often meet."""

import random
from dataclasses import dataclass, field
from typing import Any

from tests.fake.bodies import configmap, gadget
from tests.fake.rest import APPLY, JSON_PATCH, MERGE, Json

ROOTS = {"configmaps": "/api/v1", "gadgets": "/apis/example.com/v1"}


@dataclass(frozen=True)
class Step:
    method: str
    plural: str
    tail: str = ""
    body: Any = None
    media: str = "application/json"
    query: Json = field(default_factory=dict)


class RandomRequests:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._pick = self._random.choice

    def next(self, versions: dict[tuple[str, str], list[str]]) -> Step:
        """`versions` holds those seen so far, by plural and name."""
        plural, name = self._pick(list(ROOTS)), self._pick("ab")
        seen = versions.get((plural, name), [])[-2:]
        body = self._body(plural, name)
        tail = f"/{name}" + ("/status" if plural == "gadgets" and self._chance(0.2) else "")
        query = {"fieldManager": self._pick(["one", "two", "three"])}
        if self._chance(0.05):
            query["dryRun"] = "All"
        verbs = {"create": 2, "replace": 2, "merge": 3, "json": 2, "apply": 6, "delete": 1}
        verbs |= {"get": 1, "list": 1}
        [verb] = self._random.choices(list(verbs), list(verbs.values()))
        if seen and verb != "create" and self._chance(0.9 if verb == "replace" else 0.1):
            body["metadata"]["resourceVersion"] = seen[-1 if self._chance(0.8) else 0]
        match verb:
            case "create":
                return Step("POST", plural, "", body, query=query)
            case "replace":
                return Step("PUT", plural, tail, body, query=query)
            case "merge":
                patch = body | {"metadata": self._with_nulls(body["metadata"])}
                patch |= {it: self._with_nulls(body[it]) for it in ("spec", "data") if it in body}
                return Step("PATCH", plural, tail, patch, MERGE, query)
            case "json":
                return Step("PATCH", plural, tail, self._operations(plural), JSON_PATCH, query)
            case "apply":
                query["force"] = self._pick(["true", "false"])
                return Step("PATCH", plural, tail, body, APPLY, query)
            case "delete":
                return Step("DELETE", plural, f"/{name}")
            case "get":
                return Step("GET", plural, tail)
        return Step("GET", plural, query={"labelSelector": self._pick(["", "x", "x=1", "y!=2"])})

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _some(self, members: Json, probability: float = 0.4) -> Json:
        return {key: value for key, value in members.items() if self._chance(probability)}

    def _keys(self) -> list[str]:
        return self._random.sample("xyz", self._random.randint(1, 2))

    def _texts(self) -> Json:
        return {key: self._pick("12") for key in self._keys()}

    def _body(self, plural: str, name: str) -> Json:
        if plural == "configmaps":
            body = configmap(name) | self._some({"data": self._texts()}, 0.8)
        else:
            spec = {
                "size": self._pick([1, 2, 3, 1, 2, 3, -1]),
                "mode": self._pick(["slow", "fast"]),
                "args": self._keys(),
                "tags": self._keys(),
                "settings": self._texts(),
                "route": self._texts(),
                "parts": [
                    {"name": key} | self._some({"count": self._pick([1, 2]), "note": "n"})
                    for key in self._keys()
                ],
            }
            status = {"seen": self._pick([1, 2])} | self._some({"phase": self._pick("pq")})
            body = gadget(name, **self._some(spec) or {"size": 1}) | self._some({"status": status})
        body["metadata"] |= self._some({"labels": self._texts(), "annotations": self._texts()})
        body["metadata"] |= self._some({"finalizers": [f"a.io/{it}" for it in self._keys()]}, 0.15)
        return body

    def _with_nulls(self, members: Json) -> Json:
        return members | {key: None for key in members if key != "name" and self._chance(0.2)}

    def _operations(self, plural: str) -> list[Json]:
        parents = ["/metadata/labels", "/data" if plural == "configmaps" else "/spec/settings"]
        path = f"{self._pick(parents)}/{self._pick('xyz')}"
        operations = [
            {"op": "add", "path": path, "value": self._pick("12")},
            {"op": "test", "path": path, "value": self._pick("12")},
            {"op": "remove", "path": path},
            {"op": "remove", "path": "/metadata/finalizers"},
        ]
        return self._random.sample(operations, self._pick([1, 1, 2]))
