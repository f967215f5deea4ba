"""Turns a scenario's steps into a driver's, and checks the replies."""

import json
import time

from .matching import mismatches

CONFIGMAPS = {"kind": "configmaps"}
WATCH = {"id": "watch"}
QUEUE = {"id": "queue"}
DEFAULTS = {
    **dict.fromkeys(["synced", "list", "get", "lookup", "size", "health"], WATCH),
    **dict.fromkeys(["source", "put", "reset", "remove", "close"], WATCH),
    **dict.fromkeys(["watch", "rewrite"], WATCH | CONFIGMAPS),
    **dict.fromkeys(["queue", "add", "take"], QUEUE),
    "write": CONFIGMAPS,
    "fail": CONFIGMAPS | {"times": 1},
    "subscribe": {"id": "subscription", "of": "watch"},
    "events": {"id": "subscription"},
    "feed": {"id": "queue", "of": "watch"},
    "finish": {"outcome": "done"},
    "controller": {"id": "controller", "of": "watch"},
    "context": {"id": "controller", "key": "default/a"},
    "stop": {"id": "controller"},
    "disconnect": {"expire_history": False},
}
VERBS = {"create", "replace", "patch", "apply", "delete"}
READS = {"list", "get", "lookup", "size", "health", "events", "calls", "requests", "explain"}
SETTLE = {"op": "settle", "allow_failures": True}
MAX_EVENTS = 1000
PATIENCE = 15


class Runner:
    def __init__(self, driver, folder):
        self._driver = driver
        self._manifests = folder / "manifests.json"
        self._outage = None
        self._turns = 0

    def run(self, steps):
        self._require({"op": "start", "name": "scenario"})
        for number, step in enumerate(steps, 1):
            [op] = step.keys() - {"expect", "error", "eventually"}
            deadline = time.monotonic() + (PATIENCE if step.get("eventually") else 0)
            while wrong := self._try(op, step):
                assert time.monotonic() < deadline, f"step {number} ({op}): {wrong}"
                self._require(SETTLE)
            # A queue is not at rest while a turn is held.
            if op not in READS and not self._turns:
                self._require(SETTLE)

    def _try(self, op, step):
        """Performs a step, and says what is wrong with its reply."""
        reply = self._perform(op, step[op] or {})
        if op == "take" and reply.get("value"):
            self._turns += 1
        elif op == "finish":
            self._turns -= 1
        if "error" in step:
            expected = {"error": step["error"]}
        elif "error" in reply:
            return f"it failed with {reply['error']}"
        else:
            expected = {"value": step["expect"]} if "expect" in step else {}
        return "; ".join(mismatches(expected, reply))

    def _perform(self, op, fields):
        if op == "load":
            self._manifests.write_text(json.dumps([manifest(it) for it in fields]))
            return self._driver.ask({"op": op, "path": str(self._manifests)})
        if op in VERBS:
            op, fields = "write", fields | {"verb": op}
        fields = DEFAULTS.get(op, {}) | fields
        # Some languages take the outage's option at its start, and others at its end.
        if op == "disconnect":
            self._outage = fields
        elif op == "reconnect":
            fields = self._outage
        elif op == "events":
            return self._drain(fields)
        elif op == "requests":
            requests = self._require({"op": op})
            return {"value": [it for it in requests if not any(mismatches(fields, it))]}
        texts = {name: json.dumps(fields[name]) for name in ("body", "apply") if name in fields}
        if isinstance(fields.get("target"), dict):
            texts["target"] = json.dumps(fields["target"])
        return self._driver.ask({"op": op} | fields | texts)

    def _drain(self, fields):
        events = []
        for _ in range(MAX_EVENTS):
            reply = self._driver.ask({"op": "next"} | fields)
            if "error" in reply:
                return reply
            if reply["value"] is None:
                return {"value": events}
            events.append(reply["value"])
        raise AssertionError("the events do not end")

    def _require(self, step):
        reply = self._driver.ask(step)
        assert "error" not in reply, f"{step['op']} failed: {reply['error']}"
        return reply["value"]


def manifest(short):
    """A whole object. By default it is a ConfigMap, and its metadata may be at the top level."""
    body = {"apiVersion": "v1", "kind": "ConfigMap"} | short
    metadata = {name: body.pop(name) for name in ("name", "namespace", "labels") if name in body}
    return {"metadata": metadata} | body
