"""Written by `make bindings` from the declarations in core/src. Do not edit."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Literal, TypeAlias, TypedDict

from ._native import Selector

Selection: TypeAlias = str | Mapping[str, str] | Selector
Seconds: TypeAlias = float | timedelta


class ConnectOptions(TypedDict, total=False):
    sharing: Literal["exact", "off", "superset"] | None
    """How watches share requests and memory."""
    streaming_lists: bool | None
    """Whether to try streaming lists before paged ones: by default, only on a fake."""
    page_size: int | None
    """Objects per page of a list: 500 by default, and 0 for no paging."""
    qps: float | None
    """Requests per second, beside those of watches and Leases: 100 by default, 0 for no limit."""
    burst: int | None
    """How many requests may go ahead of that rate: 200 by default."""
    request_timeout: Seconds | None
    """How long the server may stay silent when it owes an answer: 30 s by default."""
    watch_timeout: Seconds | None
    """How long each watch request lasts: by default 5 to 10 minutes over HTTP/2."""
    name: str | None
    """The program's name: the default field manager, and a part of the User-Agent."""


class CacheOptions(TypedDict, total=False):
    indexes: Mapping[str, str] | None
    """Indexes by name, each on a field path such as `spec.containers[*].image`."""
    keep: Sequence[str] | None
    """Store only these field paths, and what identifies an object."""
    drop: Sequence[str] | None
    """Store all but these field paths."""


class PollOptions(TypedDict, total=False):
    indexes: Mapping[str, str] | None
    """Indexes by name, each on a field path such as `spec.containers[*].image`."""
    keep: Sequence[str] | None
    """Store only these field paths, and what identifies an object."""
    drop: Sequence[str] | None
    """Store all but these field paths."""
    timeout: Seconds | None
    """
    How long a poll's fetch, or any source that owes an answer, may stay silent: 30 s by default.
    """


class WebhookOptions(TypedDict, total=False):
    address: str | None
    """The `host:port` to listen on: `:9443`, on every interface, by default."""
    timeout: Seconds | None
    """How long a handler may take: 9 s by default, and always less than the API server waits."""
    service: str | None
    """
    The Service that the API server calls: `namespace/name`, or a name in the context's namespace.
    With no `cert` and `key`, the replicas make and renew a certificate for it.
    """
    cert_lifetime: Seconds | None
    """
    How long a certificate made for `service` is valid: 365 days by default. It is renewed half way.
    """


class MonitoringOptions(TypedDict, total=False):
    readiness_timeout: Seconds | None
    """How long a readiness check may take: 0.9 s by default, as a kubelet waits for 1 s."""
    metrics_timeout: Seconds | None
    """How long a metrics function may take: 3 s by default."""


class ExecOptions(TypedDict, total=False):
    container: str | None
    """The container: by default the one that kubectl would choose."""
    namespace: str | None
    """The namespace, in place of the resource's."""
    timeout: Seconds | None
    """How long to wait for the command's end: by default for ever."""
    output_bytes: int | None
    """
    How many bytes of stdout and stderr together are kept: 16 MiB by default. More is an error.
    """


class LogOptions(TypedDict, total=False):
    container: str | None
    """The container: by default the one that kubectl would choose."""
    namespace: str | None
    """The namespace, in place of the resource's."""
    follow: bool | None
    """Wait for new lines until the container ends."""
    previous: bool | None
    """Read the log of the container's run before its last restart."""
    tail_lines: int | None
    """Start this many lines before the end."""
    since: Seconds | None
    """Start this long ago, rounded up to a second."""
    timestamps: bool | None
    """Start each line with its time and a space."""


class ForwardOptions(TypedDict, total=False):
    namespace: str | None
    """The namespace, in place of the resource's."""


class ListOptions(TypedDict, total=False):
    namespace: str | None
    """The namespace, in place of the resource's."""
    labels: Selection | None
    """A label selector, as kubectl takes it."""
    fields: Selection | None
    """A field selector, as kubectl takes it."""


class ElectionOptions(TypedDict, total=False):
    identity: str | None
    """This replica's name, which no other may have: by default the host's, and a random part."""
    lease_duration: Seconds | None
    """How long the others wait after our last renewal: 15 s by default."""
    renew_deadline: Seconds | None
    """How long we go on leading after our last renewal: 10 s by default."""
    retry_period: Seconds | None
    """The time between renewals, and between a standby's looks: 2 s by default."""


class RunOptions(TypedDict, total=False):
    lease: str | None
    """
    Work only while holding this Lease: a name in the context's namespace, or `namespace/name`.
    """
    election: ElectionOptions | None
    """How the Lease is contested."""
    serve: str | None
    """The `host:port` for `/healthz`, `/readyz` and `/metrics`."""
    drain_timeout: Seconds | None
    """How long a shutdown waits for running reconciles before it cancels them: 20 s by default."""
    shards: int | None
    """Spread the objects over all replicas in this many shards, instead of electing one."""


class SubscribeOptions(TypedDict, total=False):
    initial: bool | None
    """Whether to start with the current contents, as added events. The default is to."""
    resync: Seconds | None
    """The time between resync events for every object."""
    resets: bool | None
    """Deliver each listing whole, instead of its differences."""
    buffer_bytes: int | None
    """How many bytes of unread events are kept exactly: 64 MiB by default."""
    on_lag: Literal["coalesce", "error"] | None
    """What happens past that budget."""


class FakeOptions(TypedDict, total=False):
    workloads: bool | None
    """Have stand-ins make Pods for workloads, and mark them ready."""


class RunningOptions(TypedDict, total=False):
    user: str | None
    """
    A user to whom RBAC applies, such as `system:serviceaccount:ops:db`. By default it has every
    right.
    """


class CheckOptions(TypedDict, total=False):
    seed: int | None
    """Decides the order of the faults: 0 by default."""
    replay: str | None
    """A finding's `replay`. Only that fault is tried, and the operator's logs show."""
    ignore: Sequence[str] | None
    """Kinds of finding, or field paths, that are harmless."""
    spec_changes: bool | None
    """Also set, change, remove and put back each field of the primaries' `spec`."""
    time_budget: Seconds | None
    """After this long no more faults are tried, which the report says: 60 s by default."""
    workloads: bool | None
    """Have stand-ins make Pods for workloads, and mark them ready."""
    user: str | None
    """The operator's user, to whom RBAC applies. By default it has every right."""


class WatchOptions(TypedDict, total=False):
    namespace: Sequence[str] | None
    """The namespaces to watch. By default, all."""
    labels: Selection | None
    """A label selector, as kubectl takes it."""
    fields: Selection | None
    """A field selector, as kubectl takes it."""
    indexes: Mapping[str, str] | None
    """Indexes by name, each on a field path such as `spec.containers[*].image`."""
    keep: Sequence[str] | None
    """Store only these field paths, and what identifies an object."""
    drop: Sequence[str] | None
    """Store all but these field paths."""
    metadata_only: bool | None
    """Ask the server for nothing but each object's metadata."""
    if_missing: Literal["error", "wait"] | None
    """What to do when the server has no such kind."""
    shard_by: Literal["uid", "owner"] | None
    """In a run with shards, hold only this replica's part. By default it holds everything."""
    namespace_labels: Selection | None
    """A label selector on namespaces. The watch follows those that match, as they come and go."""


class QueueOptions(TypedDict, total=False):
    backoff: Seconds | None
    """The wait after a key's first failure, which then doubles: 5 ms by default."""
    max_backoff: Seconds | None
    """The longest that it grows to: 1,000 s by default."""
    buffer_bytes: int | None
    """How many bytes of events are kept exactly, before they merge per key: 64 MiB by default."""


class FeedOptions(TypedDict, total=False):
    initial: bool | None
    """Whether to start with the current contents. The default is to."""
    resync: Seconds | None
    """Add every key this often."""


class ControllerOptions(TypedDict, total=False):
    name: str | None
    """
    Its name in logs and metrics, and its field manager: by default the kind, as it was given.
    """
    workers: int | None
    """How many keys are reconciled at once: 4 by default."""
    trigger: Literal["change", "generation"] | None
    """Which modifications of a primary object cause a reconcile."""
    timeout: Seconds | None
    """After this long a reconcile or a timer is cancelled, which counts as a failure."""
    resync: Seconds | None
    """The time between reconciles of every object."""
    backoff: Seconds | None
    """The wait after a key's first failure, which then doubles: 5 ms by default."""
    max_backoff: Seconds | None
    """The longest that it grows to: 1,000 s by default."""
    replaces: Sequence[str] | None
    """Former field managers, such as `kopf`, whose fields an apply takes over."""
    ready: str | None
    """
    The type of a condition to keep: false after a failure or while an applied child is not ready,
    and else true.
    """


class ContextApplyOptions(TypedDict, total=False):
    namespace: str | None
    """The namespace, unless the body or the key names one."""
    subresource: str | None
    """A subresource, such as `status` or `scale`."""
    dry_run: bool | None
    """Have the server check the write, and store nothing."""
    field_manager: str | None
    """Who owns the written fields: by default the controller's name, else the connection's."""
    force: bool | None
    """Take fields from other managers."""
    owned: bool | None
    """Whether the primary becomes the owner. The default is that it does."""
    field_validation: Literal["strict", "warn", "ignore"] | None
    """What the server does about an unknown or repeated field. By default it refuses the write."""
    adopt: bool | None
    """Take over an existing object that has no controller. Another controller's is never taken."""


class ContextCreateOptions(TypedDict, total=False):
    namespace: str | None
    """The namespace, unless the body or the key names one."""
    subresource: str | None
    """A subresource, such as `status` or `scale`."""
    dry_run: bool | None
    """Have the server check the write, and store nothing."""
    field_manager: str | None
    """Who owns the written fields: by default the controller's name, else the connection's."""
    owned: bool | None
    """Whether the primary becomes the owner. The default is that it does."""
    field_validation: Literal["strict", "warn", "ignore"] | None
    """What the server does about an unknown or repeated field. By default it refuses the write."""


class ContextStatusOptions(TypedDict, total=False):
    dry_run: bool | None
    """Have the server check the write, and store nothing."""
    field_validation: Literal["strict", "warn", "ignore"] | None
    """What the server does about an unknown or repeated field. By default it refuses the write."""
    replace: bool | None
    """
    Make each top-level field that is named exactly the value given, instead of merging into it.
    """


class ContextGetOptions(TypedDict, total=False):
    namespace: str | None
    """The namespace, unless the body or the key names one."""
    subresource: str | None
    """A subresource, such as `status` or `scale`."""


class GetOptions(TypedDict, total=False):
    namespace: str | None
    """The namespace, unless the body or the key names one."""
    subresource: str | None
    """A subresource, such as `status` or `scale`."""


class WriteOptions(TypedDict, total=False):
    namespace: str | None
    """The namespace, unless the body or the key names one."""
    subresource: str | None
    """A subresource, such as `status` or `scale`."""
    dry_run: bool | None
    """Have the server check the write, and store nothing."""
    field_manager: str | None
    """Who owns the written fields: by default the controller's name, else the connection's."""
    field_validation: Literal["strict", "warn", "ignore"] | None
    """What the server does about an unknown or repeated field. By default it refuses the write."""


class PatchOptions(TypedDict, total=False):
    namespace: str | None
    """The namespace, unless the body or the key names one."""
    subresource: str | None
    """A subresource, such as `status` or `scale`."""
    dry_run: bool | None
    """Have the server check the write, and store nothing."""
    field_manager: str | None
    """Who owns the written fields: by default the controller's name, else the connection's."""
    type: Literal["merge", "json", "strategic"] | None
    """How a patch is read: as a merge patch by default."""
    field_validation: Literal["strict", "warn", "ignore"] | None
    """What the server does about an unknown or repeated field. By default it refuses the write."""


class ApplyOptions(TypedDict, total=False):
    namespace: str | None
    """The namespace, unless the body or the key names one."""
    subresource: str | None
    """A subresource, such as `status` or `scale`."""
    dry_run: bool | None
    """Have the server check the write, and store nothing."""
    field_manager: str | None
    """Who owns the written fields: by default the controller's name, else the connection's."""
    force: bool | None
    """Take fields from other managers."""
    field_validation: Literal["strict", "warn", "ignore"] | None
    """What the server does about an unknown or repeated field. By default it refuses the write."""


class DeleteOptions(TypedDict, total=False):
    namespace: str | None
    """The namespace, unless the body or the key names one."""
    dry_run: bool | None
    """Have the server check the write, and store nothing."""
    uid: str | None
    """Delete only the object with this uid."""
    resource_version: str | None
    """Delete only this version."""
    propagation: Literal["background", "foreground", "orphan"] | None
    """What happens to the objects that it owns. By default they are deleted afterwards."""
    grace_period: int | timedelta | None
    """The time that it has to shut down, in whole seconds."""
