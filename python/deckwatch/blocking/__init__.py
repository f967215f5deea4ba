"""deckwatch for threads: the same API without `await`. Any thread may use any handle."""

from ._cluster import Cluster, connect
from ._context import Context
from ._pods import Logs
from ._queue import Queue
from ._resource import Resource
from ._sources import Feed, poll, source
from ._watch import Subscription, Watch

__all__ = [
    "Cluster",
    "Context",
    "Feed",
    "Logs",
    "Queue",
    "Resource",
    "Subscription",
    "Watch",
    "connect",
    "poll",
    "source",
]
