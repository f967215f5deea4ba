"""The plain values that handles return."""

import json
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeAlias, TypeVar

from ._error import Error, from_core
from ._native import Query

T_co = TypeVar("T_co", covariant=True)
State: TypeAlias = Literal["syncing", "live", "retrying", "waiting", "stalled", "closed"]


@dataclass(slots=True)
class Event(Generic[T_co]):
    """One step in a watch's history. Folding a subscription's events gives the watch's contents."""

    type: Literal["added", "modified", "deleted", "resync", "reset_start", "reset", "reset_end"]
    key: str
    """The object's "namespace/name" or "name". None on `reset_start` and `reset_end`."""
    object: T_co = field(repr=False)
    """The object; for a deletion, its last known state. None on `reset_start` and `reset_end`."""
    old: T_co | None = field(default=None, repr=False)
    """The object before a modification."""
    initial: bool = False
    """Whether it belongs to the snapshot that starts a subscription."""
    missed: bool = False
    """Whether a relist found it, so that steps in between may be missing."""


@dataclass(frozen=True)
class Health:
    """Whether a watch is current, and if not, why."""

    state: State
    error: Error | None
    """Why it is not live, if something went wrong."""
    last_contact: float | None
    """When the server last sent something other than an error, as `time.time()` counts."""
    shards: list[int] | None = None
    """For a cluster in a run with `shards`: those that this replica works on."""


def health_of(document: str) -> Health:
    given = json.loads(document)
    error, contact = given["error"], given["lastContact"]
    return Health(
        given["state"], error and from_core(error), contact and contact / 1000, given["shards"]
    )


@dataclass(frozen=True)
class ServedHandle:
    """One handle of an `UpstreamWatch`."""

    description: str
    """What it watches, in words."""
    reason: str
    """Why this upstream watch serves it."""


@dataclass(frozen=True)
class UpstreamWatch:
    """One watch on the API server. `str` gives it in words."""

    kind: str
    query: Query
    """What the server is asked for."""
    state: State
    objects: int
    handles: list[ServedHandle]
    """With none, it lingers or is about to take some over."""

    def __str__(self) -> str:
        lines = [f"{self.kind}: {self.query}: {self.state}, holds {self.objects}"]
        return "\n  ".join(lines + [f"{it.description}: {it.reason}" for it in self.handles])


@dataclass(frozen=True)
class Cause:
    """One reason for a call of a handler."""

    type: str
    """Of an object: "added", "modified" or "deleted". Else "resync", "requeue", "retry",
    "enqueued", "timer" or "daemon"."""
    kind: str | None
    """That object's kind, as RBAC names it: "deployments.apps"."""
    key: str | None
