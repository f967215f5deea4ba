"""A cluster in memory, for testing operators. pytest finds it as the `fake_cluster` fixture."""

from ._fake import FakeCluster, Request

__all__ = ["FakeCluster", "Request"]
