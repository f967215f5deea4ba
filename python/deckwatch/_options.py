"""The types of options. The core parses them, and holds their defaults."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias, TypedDict

from ._native import Selector

Selection: TypeAlias = str | Mapping[str, str] | Selector


class ConnectOptions(TypedDict, total=False):
    name: str | None
    sharing: Literal["exact", "off", "superset"]
    streaming_lists: bool
    page_size: int
    qps: float
    burst: int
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
    shard_by: Literal["uid", "owner"] | None


class SubscribeOptions(TypedDict, total=False):
    initial: bool
    resync: float | None
    resets: bool
    buffer_bytes: int
    on_lag: Literal["coalesce", "error"]


class ListOptions(TypedDict, total=False):
    namespace: str | None
    labels: Selection | None
    fields: Selection | None


class GetOptions(TypedDict, total=False):
    namespace: str | None
    subresource: str | None


class WriteOptions(GetOptions, total=False):
    dry_run: bool
    field_manager: str
    field_validation: Literal["strict", "warn", "ignore"]


class PatchOptions(WriteOptions, total=False):
    type: Literal["merge", "json", "strategic"]


class ApplyOptions(WriteOptions, total=False):
    force: bool


class OwnedOptions(ApplyOptions, total=False):
    owned: bool


class ChildOptions(OwnedOptions, total=False):
    adopt: bool


class StatusOptions(TypedDict, total=False):
    replace: bool
    dry_run: bool
    field_validation: Literal["strict", "warn", "ignore"]


class DeleteOptions(TypedDict, total=False):
    namespace: str | None
    dry_run: bool
    uid: str | None
    resource_version: str | None
    propagation: Literal["background", "foreground", "orphan"] | None
    grace_period: int | None


class BackoffOptions(TypedDict, total=False):
    backoff: float
    max_backoff: float


class QueueOptions(BackoffOptions, total=False):
    buffer_bytes: int


class FeedOptions(TypedDict, total=False):
    initial: bool
    resync: float | None


class ControllerOptions(BackoffOptions, total=False):
    name: str
    replaces: Sequence[str]
    workers: int
    trigger: Literal["change", "generation"]
    timeout: float | None
    resync: float | None


class ElectionOptions(TypedDict, total=False):
    identity: str
    lease_duration: float
    renew_deadline: float
    retry_period: float


class RunOptions(TypedDict, total=False):
    lease: str | None
    shards: int | None
    election: ElectionOptions | None
    serve: str | None
    drain_timeout: float


class FaultOptions(TypedDict, total=False):
    status: int
    times: int
    name: str | None
    subresource: str | None
