"""How a kubeconfig form and its outcomes are written down.

`$name` in a file or a variable stands for one of `Site.values`, and `$here` for the test's folder.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

ABSENT = object()
ALICE, BOB = "user-0", "user-1"
V1 = "client.authentication.k8s.io/v1"


@dataclass(frozen=True)
class Connects:
    """What the server's audit log holds, and the gateway that was passed on the way."""

    user: str = ALICE
    namespace: str = "shop"
    acting_as: Json | None = None
    through: str | None = None


@dataclass(frozen=True)
class Refuses:
    """A pattern for each client's message, and the kind of deckwatch's error."""

    kubectl: str = ""
    deckwatch: str = ""
    kind: str = "config"


@dataclass
class Form:
    """`config` is saved as the file "config", which KUBECONFIG names unless `env` differs."""

    name: str
    config: Json | str | None
    outcome: Connects | Refuses = field(default_factory=Connects)
    files: dict[str, Json | str] = field(default_factory=dict)
    env: dict[str, str | None] = field(default_factory=dict)
    arguments: dict[str, str] = field(default_factory=dict)
    encode: Callable[[str], bytes] = str.encode
    kubectl: Connects | Refuses | None = None
    """kubectl's outcome, where deckwatch differs on purpose."""


def config(
    cluster: Json | None = None, user: Json | None = None, context: Json | None = None, **top: Any
) -> Json:
    """A working kubeconfig. `user` replaces its user; the other arguments amend their parts."""
    cluster = {"server": "https://127.0.0.1:$port", "certificate-authority": "$ca"} | (
        cluster or {}
    )
    context = {"cluster": "c", "user": "u", "namespace": "shop"} | (context or {})
    document = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "main",
        "clusters": [{"name": "c", "cluster": _present(cluster)}],
        "users": [{"name": "u", "user": {"token": "$alice"} if user is None else user}],
        "contexts": [{"name": "main", "context": _present(context)}],
    }
    return _present(document | {key.replace("_", "-"): value for key, value in top.items()})


def plugin(**fields: Any) -> Json:
    """A user whose credentials come from the file "plugin" beside the kubeconfig."""
    usual = {"apiVersion": V1, "command": "./plugin", "interactiveMode": "Never"}
    return {"exec": _present(usual | fields)}


def reply(version: str = V1, **status: str) -> str:
    return json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": status})


def script(output: str, before: str = "") -> str:
    return f"#!/bin/sh\n{before}\ncat <<END\n{output}\nEND\n"


def _present(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not ABSENT}
