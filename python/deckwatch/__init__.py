"""Kubernetes informers and controllers, on shared caches that stay correct through faults.

Start with `connect`. `deckwatch.blocking` has the same API for threads.
"""

from collections.abc import Mapping as _Mapping

from . import _native, blocking
from ._cluster import Cluster, connect
from ._context import Context
from ._controller import Controller
from ._crd import crd
from ._error import Error
from ._errors import (
    ClosedError,
    ConfigError,
    ConflictError,
    FailingError,
    ForbiddenError,
    InternalError,
    InvalidError,
    LaggedError,
    NotFoundError,
    NotLeaderError,
    TimeoutError,
    UnauthorizedError,
    UnavailableError,
)
from ._groups import GroupChanges, Groups
from ._kinds import kind
from ._leadership import Leadership
from ._listener import Listener
from ._model import decode
from ._monitoring import Monitoring
from ._native import Object, Query, Selector
from ._outcomes import Permanent, Requeue, Retry
from ._pods import ExecResult, Logs
from ._queue import Queue, Work
from ._resource import Resource
from ._schema import Schema
from ._sources import Feed, poll, source
from ._subscription import Subscription
from ._values import Cause, Event, Health, ServedHandle, UpstreamWatch
from ._watch import Watch
from ._webhooks import Admission, Deny, Webhooks

__version__: str = _native.VERSION

_Mapping.register(Object)

__all__ = [
    "Admission",
    "Cause",
    "ClosedError",
    "Cluster",
    "ConfigError",
    "ConflictError",
    "Context",
    "Controller",
    "Deny",
    "Error",
    "Event",
    "ExecResult",
    "FailingError",
    "Feed",
    "ForbiddenError",
    "GroupChanges",
    "Groups",
    "Health",
    "InternalError",
    "InvalidError",
    "LaggedError",
    "Leadership",
    "Listener",
    "Logs",
    "Monitoring",
    "NotFoundError",
    "NotLeaderError",
    "Object",
    "Permanent",
    "Query",
    "Queue",
    "Requeue",
    "Resource",
    "Retry",
    "Schema",
    "Selector",
    "ServedHandle",
    "Subscription",
    "TimeoutError",
    "UnauthorizedError",
    "UnavailableError",
    "UpstreamWatch",
    "Watch",
    "Webhooks",
    "Work",
    "blocking",
    "connect",
    "crd",
    "decode",
    "kind",
    "poll",
    "source",
]
