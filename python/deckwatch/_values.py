"""The plain values that handles return."""

from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from ._errors import Error

T_co = TypeVar("T_co", covariant=True)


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

    state: Literal["syncing", "live", "retrying", "waiting", "closed"]
    error: Error | None
    """Why it is not live, if something went wrong."""
    last_contact: float | None
    """When the server last sent something other than an error, as `time.time()` counts."""
