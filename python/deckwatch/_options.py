"""The types of options. The core parses them, and holds their defaults."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias, TypedDict

from ._native import Selector

Selection: TypeAlias = str | Mapping[str, str] | Selector


class ConnectOptions(TypedDict, total=False):
    sharing: Literal["exact", "off", "superset"]
    streaming_lists: bool
    page_size: int
    request_timeout: float
    watch_timeout: float | None


class CacheOptions(TypedDict, total=False):
    indexes: Mapping[str, str] | None
    keep: Sequence[str] | None
    drop: Sequence[str] | None


class PollOptions(CacheOptions, total=False):
    timeout: float


class WatchOptions(CacheOptions, total=False):
    namespace: str | Sequence[str] | None
    labels: Selection | None
    fields: Selection | None
    metadata_only: bool
    if_missing: Literal["error", "wait"]


class SubscribeOptions(TypedDict, total=False):
    initial: bool
    resync: float | None
    resets: bool
    buffer_bytes: int
    on_lag: Literal["coalesce", "error"]
