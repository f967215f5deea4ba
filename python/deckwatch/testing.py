"""A cluster in memory, and `check`, for testing operators. pytest has a `fake_cluster` fixture."""

from ._check import Finding, Report, check
from ._fake import Failure, FakeCluster, Request

__all__ = ["Failure", "FakeCluster", "Finding", "Report", "Request", "check"]
