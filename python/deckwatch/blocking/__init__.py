"""deckwatch for threads: the same API without `await`. Any thread may use any handle."""

from ._cluster import Cluster, connect
from ._sources import Feed, poll, source
from ._watch import Subscription, Watch

__all__ = ["Cluster", "Feed", "Subscription", "Watch", "connect", "poll", "source"]
