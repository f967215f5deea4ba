//! Written by `make bindings` from the declarations in core/src. Do not edit.

use std::path::PathBuf;
use std::time::Duration;

use super::Selection;

pub(super) const DURATIONS: &[&str] = &[
    "backoff",
    "cert_lifetime",
    "drain_timeout",
    "grace_period",
    "lease_duration",
    "max_backoff",
    "metrics_timeout",
    "readiness_timeout",
    "renew_deadline",
    "request_timeout",
    "resync",
    "retry_period",
    "since",
    "time_budget",
    "timeout",
    "watch_timeout",
];

impl super::RequestOptions {
    /// The namespace, unless the body or the key names one. Applies to `get`, `create`, `replace`, `patch`, `apply` and `delete`.
    #[must_use]
    pub fn namespace(mut self, value: impl Into<String>) -> Self {
        self.namespace = Some(value.into());
        self
    }

    /// A subresource, such as `status` or `scale`. Applies to `get`, `create`, `replace`, `patch` and `apply`.
    #[must_use]
    pub fn subresource(mut self, value: impl Into<String>) -> Self {
        self.subresource = Some(value.into());
        self
    }

    /// Have the server check the write, and store nothing. Applies to `create`, `replace`, `patch`, `apply`, `delete` and `ctx.status`.
    #[must_use]
    pub fn dry_run(mut self, value: bool) -> Self {
        self.dry_run = Some(value);
        self
    }

    /// Who owns the written fields: by default the controller's name, else the connection's. Applies to `create`, `replace`, `patch` and `apply`.
    #[must_use]
    pub fn field_manager(mut self, value: impl Into<String>) -> Self {
        self.field_manager = Some(value.into());
        self
    }

    /// How a patch is read: as a merge patch by default. Applies to `patch`.
    #[must_use]
    pub fn patch_type(mut self, value: super::PatchType) -> Self {
        self.patch_type = Some(value);
        self
    }

    /// Take fields from other managers. Applies to `apply`.
    #[must_use]
    pub fn force(mut self, value: bool) -> Self {
        self.force = Some(value);
        self
    }

    /// Delete only the object with this uid. Applies to `delete`.
    #[must_use]
    pub fn uid(mut self, value: impl Into<String>) -> Self {
        self.uid = Some(value.into());
        self
    }

    /// Delete only this version. Applies to `delete`.
    #[must_use]
    pub fn resource_version(mut self, value: impl Into<String>) -> Self {
        self.resource_version = Some(value.into());
        self
    }

    /// What happens to the objects that it owns. By default they are deleted afterwards. Applies to `delete`.
    #[must_use]
    pub fn propagation(mut self, value: super::Propagation) -> Self {
        self.propagation = Some(value);
        self
    }

    /// The time that it has to shut down, in whole seconds. Applies to `delete`.
    #[must_use]
    pub fn grace_period(mut self, value: u32) -> Self {
        self.grace_period = Some(value);
        self
    }

    /// Whether the primary becomes the owner. The default is that it does. Applies to `ctx.create` and `ctx.apply`.
    #[must_use]
    pub fn owned(mut self, value: bool) -> Self {
        self.owned = Some(value);
        self
    }

    /// What the server does about an unknown or repeated field. By default it refuses the write. Applies to `create`, `replace`, `patch`, `apply` and `ctx.status`.
    #[must_use]
    pub fn field_validation(mut self, value: super::FieldValidation) -> Self {
        self.field_validation = Some(value);
        self
    }

    /// Take over an existing object that has no controller. Another controller's is never taken. Applies to `ctx.apply`.
    #[must_use]
    pub fn adopt(mut self, value: bool) -> Self {
        self.adopt = Some(value);
        self
    }

    /// Make each top-level field that is named exactly the value given, instead of merging into it. Applies to `ctx.status`.
    #[must_use]
    pub fn replace(mut self, value: bool) -> Self {
        self.replace = Some(value);
        self
    }
}

impl super::ConnectOptions {
    /// The kubeconfig's path. By default it is found as kubectl does, else the pod's account is used.
    #[must_use]
    pub fn kubeconfig(mut self, value: impl Into<PathBuf>) -> Self {
        self.kubeconfig = Some(value.into());
        self
    }

    /// The context to use, in place of the current one.
    #[must_use]
    pub fn context(mut self, value: impl Into<String>) -> Self {
        self.context = Some(value.into());
        self
    }

    /// How watches share requests and memory.
    #[must_use]
    pub fn sharing(mut self, value: super::Sharing) -> Self {
        self.sharing = value;
        self
    }

    /// Whether to try streaming lists before paged ones: by default, only on a fake.
    #[must_use]
    pub fn streaming_lists(mut self, value: bool) -> Self {
        self.streaming_lists = Some(value);
        self
    }

    /// Objects per page of a list: 500 by default, and 0 for no paging.
    #[must_use]
    pub fn page_size(mut self, value: u32) -> Self {
        self.page_size = value;
        self
    }

    /// Requests per second, beside those of watches and Leases: 100 by default, 0 for no limit.
    #[must_use]
    pub fn qps(mut self, value: f64) -> Self {
        self.qps = value;
        self
    }

    /// How many requests may go ahead of that rate: 200 by default.
    #[must_use]
    pub fn burst(mut self, value: u32) -> Self {
        self.burst = value;
        self
    }

    /// How long the server may stay silent when it owes an answer: 30 s by default.
    #[must_use]
    pub fn request_timeout(mut self, value: Duration) -> Self {
        self.request_timeout = value;
        self
    }

    /// How long each watch request lasts: by default 5 to 10 minutes over HTTP/2.
    #[must_use]
    pub fn watch_timeout(mut self, value: Duration) -> Self {
        self.watch_timeout = Some(value);
        self
    }

    /// The program's name: the default field manager, and a part of the User-Agent.
    #[must_use]
    pub fn name(mut self, value: impl Into<String>) -> Self {
        self.name = Some(value.into());
        self
    }
}

impl super::MonitoringOptions {
    /// How long a readiness check may take: 0.9 s by default, as a kubelet waits for 1 s.
    #[must_use]
    pub fn readiness_timeout(mut self, value: Duration) -> Self {
        self.readiness_timeout = value;
        self
    }

    /// How long a metrics function may take: 3 s by default.
    #[must_use]
    pub fn metrics_timeout(mut self, value: Duration) -> Self {
        self.metrics_timeout = value;
        self
    }
}

impl super::ExecOptions {
    /// The container: by default the one that kubectl would choose.
    #[must_use]
    pub fn container(mut self, value: impl Into<String>) -> Self {
        self.container = Some(value.into());
        self
    }

    /// The namespace, in place of the resource's.
    #[must_use]
    pub fn namespace(mut self, value: impl Into<String>) -> Self {
        self.namespace = Some(value.into());
        self
    }

    /// How long to wait for the command's end: by default for ever.
    #[must_use]
    pub fn timeout(mut self, value: Duration) -> Self {
        self.timeout = Some(value);
        self
    }

    /// How many bytes of stdout and stderr together are kept: 16 MiB by default. More is an error.
    #[must_use]
    pub fn output_bytes(mut self, value: usize) -> Self {
        self.output_bytes = value;
        self
    }
}

impl super::LogOptions {
    /// The container: by default the one that kubectl would choose.
    #[must_use]
    pub fn container(mut self, value: impl Into<String>) -> Self {
        self.container = Some(value.into());
        self
    }

    /// The namespace, in place of the resource's.
    #[must_use]
    pub fn namespace(mut self, value: impl Into<String>) -> Self {
        self.namespace = Some(value.into());
        self
    }

    /// Wait for new lines until the container ends.
    #[must_use]
    pub fn follow(mut self, value: bool) -> Self {
        self.follow = value;
        self
    }

    /// Read the log of the container's run before its last restart.
    #[must_use]
    pub fn previous(mut self, value: bool) -> Self {
        self.previous = value;
        self
    }

    /// Start this many lines before the end.
    #[must_use]
    pub fn tail_lines(mut self, value: u32) -> Self {
        self.tail_lines = Some(value);
        self
    }

    /// Start this long ago, rounded up to a second.
    #[must_use]
    pub fn since(mut self, value: Duration) -> Self {
        self.since = Some(value);
        self
    }

    /// Start each line with its time and a space.
    #[must_use]
    pub fn timestamps(mut self, value: bool) -> Self {
        self.timestamps = value;
        self
    }
}

impl super::ForwardOptions {
    /// The namespace, in place of the resource's.
    #[must_use]
    pub fn namespace(mut self, value: impl Into<String>) -> Self {
        self.namespace = Some(value.into());
        self
    }
}

impl super::ListOptions {
    /// The namespace, in place of the resource's.
    #[must_use]
    pub fn namespace(mut self, value: impl Into<String>) -> Self {
        self.namespace = Some(value.into());
        self
    }

    /// A label selector, as kubectl takes it.
    #[must_use]
    pub fn labels(mut self, value: impl ToString) -> Self {
        self.labels = Selection::Text(value.to_string());
        self
    }

    /// A field selector, as kubectl takes it.
    #[must_use]
    pub fn fields(mut self, value: impl ToString) -> Self {
        self.fields = Selection::Text(value.to_string());
        self
    }
}

impl super::ElectionOptions {
    /// This replica's name, which no other may have: by default the host's, and a random part.
    #[must_use]
    pub fn identity(mut self, value: impl Into<String>) -> Self {
        self.identity = Some(value.into());
        self
    }

    /// How long the others wait after our last renewal: 15 s by default.
    #[must_use]
    pub fn lease_duration(mut self, value: Duration) -> Self {
        self.lease_duration = value;
        self
    }

    /// How long we go on leading after our last renewal: 10 s by default.
    #[must_use]
    pub fn renew_deadline(mut self, value: Duration) -> Self {
        self.renew_deadline = value;
        self
    }

    /// The time between renewals, and between a standby's looks: 2 s by default.
    #[must_use]
    pub fn retry_period(mut self, value: Duration) -> Self {
        self.retry_period = value;
        self
    }
}

impl super::RunOptions {
    /// Work only while holding this Lease: a name in the context's namespace, or `namespace/name`.
    #[must_use]
    pub fn lease(mut self, value: impl Into<String>) -> Self {
        self.lease = Some(value.into());
        self
    }

    /// How the Lease is contested.
    #[must_use]
    pub fn election(mut self, value: super::ElectionOptions) -> Self {
        self.election = value;
        self
    }

    /// The `host:port` for `/healthz`, `/readyz` and `/metrics`.
    #[must_use]
    pub fn serve(mut self, value: impl Into<String>) -> Self {
        self.serve = Some(value.into());
        self
    }

    /// How long a shutdown waits for running reconciles before it cancels them: 20 s by default.
    #[must_use]
    pub fn drain_timeout(mut self, value: Duration) -> Self {
        self.drain_timeout = value;
        self
    }

    /// Spread the objects over all replicas in this many shards, instead of electing one.
    #[must_use]
    pub fn shards(mut self, value: u32) -> Self {
        self.shards = Some(value);
        self
    }
}

impl super::SourceOptions {
    /// Indexes by name, each on a field path such as `spec.containers[*].image`. Each call adds one.
    #[must_use]
    pub fn index(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.indexes.insert(name.into(), value.into());
        self
    }

    /// Store only these field paths, and what identifies an object. Each call adds one.
    #[must_use]
    pub fn keep(mut self, one: impl Into<String>) -> Self {
        self.keep.get_or_insert_default().push(one.into());
        self
    }

    /// Store all but these field paths. Each call adds one.
    #[must_use]
    pub fn drop(mut self, one: impl Into<String>) -> Self {
        self.drop.get_or_insert_default().push(one.into());
        self
    }

    /// How long a poll's fetch, or any source that owes an answer, may stay silent: 30 s by default.
    #[must_use]
    pub fn timeout(mut self, value: Duration) -> Self {
        self.timeout = value;
        self
    }
}

impl super::SubscribeOptions {
    /// Whether to start with the current contents, as added events. The default is to.
    #[must_use]
    pub fn initial(mut self, value: bool) -> Self {
        self.initial = value;
        self
    }

    /// The time between resync events for every object.
    #[must_use]
    pub fn resync(mut self, value: Duration) -> Self {
        self.resync = Some(value);
        self
    }

    /// Deliver each listing whole, instead of its differences.
    #[must_use]
    pub fn resets(mut self, value: bool) -> Self {
        self.resets = value;
        self
    }

    /// How many bytes of unread events are kept exactly: 64 MiB by default.
    #[must_use]
    pub fn buffer_bytes(mut self, value: usize) -> Self {
        self.buffer_bytes = value;
        self
    }

    /// What happens past that budget.
    #[must_use]
    pub fn on_lag(mut self, value: super::OnLag) -> Self {
        self.on_lag = value;
        self
    }
}

impl super::FakeOptions {
    /// Have stand-ins make Pods for workloads, and mark them ready.
    #[must_use]
    pub fn workloads(mut self, value: bool) -> Self {
        self.workloads = value;
        self
    }
}

impl super::RunningOptions {
    /// A user to whom RBAC applies, such as `system:serviceaccount:ops:db`. By default it has every right.
    #[must_use]
    pub fn user(mut self, value: impl Into<String>) -> Self {
        self.user = Some(value.into());
        self
    }
}

impl super::CheckOptions {
    /// Decides the order of the faults: 0 by default.
    #[must_use]
    pub fn seed(mut self, value: u32) -> Self {
        self.seed = value;
        self
    }

    /// A finding's `replay`. Only that fault is tried, and the operator's logs show.
    #[must_use]
    pub fn replay(mut self, value: impl Into<String>) -> Self {
        self.replay = Some(value.into());
        self
    }

    /// Kinds of finding, or field paths, that are harmless. Each call adds one.
    #[must_use]
    pub fn ignore(mut self, one: impl Into<String>) -> Self {
        self.ignore.push(one.into());
        self
    }

    /// Also set, change, remove and put back each field of the primaries' `spec`.
    #[must_use]
    pub fn spec_changes(mut self, value: bool) -> Self {
        self.spec_changes = value;
        self
    }

    /// After this long no more faults are tried, which the report says: 60 s by default.
    #[must_use]
    pub fn time_budget(mut self, value: Duration) -> Self {
        self.time_budget = value;
        self
    }

    /// Have stand-ins make Pods for workloads, and mark them ready.
    #[must_use]
    pub fn workloads(mut self, value: bool) -> Self {
        self.workloads = value;
        self
    }

    /// The operator's user, to whom RBAC applies. By default it has every right.
    #[must_use]
    pub fn user(mut self, value: impl Into<String>) -> Self {
        self.user = Some(value.into());
        self
    }
}

impl super::WatchOptions {
    /// The namespaces to watch. By default, all. Each call adds one.
    #[must_use]
    pub fn namespace(mut self, one: impl Into<String>) -> Self {
        self.namespace.get_or_insert_default().push(one.into());
        self
    }

    /// A label selector, as kubectl takes it.
    #[must_use]
    pub fn labels(mut self, value: impl ToString) -> Self {
        self.labels = Selection::Text(value.to_string());
        self
    }

    /// A field selector, as kubectl takes it.
    #[must_use]
    pub fn fields(mut self, value: impl ToString) -> Self {
        self.fields = Selection::Text(value.to_string());
        self
    }

    /// Indexes by name, each on a field path such as `spec.containers[*].image`. Each call adds one.
    #[must_use]
    pub fn index(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.indexes.insert(name.into(), value.into());
        self
    }

    /// Store only these field paths, and what identifies an object. Each call adds one.
    #[must_use]
    pub fn keep(mut self, one: impl Into<String>) -> Self {
        self.keep.get_or_insert_default().push(one.into());
        self
    }

    /// Store all but these field paths. Each call adds one.
    #[must_use]
    pub fn drop(mut self, one: impl Into<String>) -> Self {
        self.drop.get_or_insert_default().push(one.into());
        self
    }

    /// Ask the server for nothing but each object's metadata.
    #[must_use]
    pub fn metadata_only(mut self, value: bool) -> Self {
        self.metadata_only = value;
        self
    }

    /// What to do when the server has no such kind.
    #[must_use]
    pub fn if_missing(mut self, value: super::IfMissing) -> Self {
        self.if_missing = value;
        self
    }

    /// In a run with shards, hold only this replica's part. By default it holds everything.
    #[must_use]
    pub fn shard_by(mut self, value: super::ShardBy) -> Self {
        self.shard_by = Some(value);
        self
    }

    /// A label selector on namespaces. The watch follows those that match, as they come and go.
    #[must_use]
    pub fn namespace_labels(mut self, value: impl ToString) -> Self {
        self.namespace_labels = Some(Selection::Text(value.to_string()));
        self
    }
}

impl super::WebhookOptions {
    /// The PEM file of the certificate chain. It is read again when it changes.
    #[must_use]
    pub fn cert(mut self, value: impl Into<PathBuf>) -> Self {
        self.cert = Some(value.into());
        self
    }

    /// The PEM file of its key.
    #[must_use]
    pub fn key(mut self, value: impl Into<PathBuf>) -> Self {
        self.key = Some(value.into());
        self
    }

    /// The `host:port` to listen on: `:9443`, on every interface, by default.
    #[must_use]
    pub fn address(mut self, value: impl Into<String>) -> Self {
        self.address = value.into();
        self
    }

    /// How long a handler may take: 9 s by default, and always less than the API server waits.
    #[must_use]
    pub fn timeout(mut self, value: Duration) -> Self {
        self.timeout = value;
        self
    }

    /// The Service that the API server calls: `namespace/name`, or a name in the context's namespace. With no `cert` and `key`, the replicas make and renew a certificate for it.
    #[must_use]
    pub fn service(mut self, value: impl Into<String>) -> Self {
        self.service = Some(value.into());
        self
    }

    /// The PEM file of the CAs that a caller's certificate must come from. By default, anyone may call.
    #[must_use]
    pub fn client_ca(mut self, value: impl Into<PathBuf>) -> Self {
        self.client_ca = Some(value.into());
        self
    }

    /// How long a certificate made for `service` is valid: 365 days by default. It is renewed half way.
    #[must_use]
    pub fn cert_lifetime(mut self, value: Duration) -> Self {
        self.cert_lifetime = value;
        self
    }
}

impl super::QueueOptions {
    /// The wait after a key's first failure, which then doubles: 5 ms by default.
    #[must_use]
    pub fn backoff(mut self, value: Duration) -> Self {
        self.backoff = value;
        self
    }

    /// The longest that it grows to: 1,000 s by default.
    #[must_use]
    pub fn max_backoff(mut self, value: Duration) -> Self {
        self.max_backoff = value;
        self
    }

    /// How many bytes of events are kept exactly, before they merge per key: 64 MiB by default.
    #[must_use]
    pub fn buffer_bytes(mut self, value: usize) -> Self {
        self.buffer_bytes = value;
        self
    }
}

impl super::FeedOptions {
    /// Whether to start with the current contents. The default is to.
    #[must_use]
    pub fn initial(mut self, value: bool) -> Self {
        self.initial = Some(value);
        self
    }

    /// Add every key this often.
    #[must_use]
    pub fn resync(mut self, value: Duration) -> Self {
        self.resync = Some(value);
        self
    }
}

impl super::ControllerOptions {
    /// Its name in logs and metrics, and its field manager: by default the kind, as it was given.
    #[must_use]
    pub fn name(mut self, value: impl Into<String>) -> Self {
        self.name = Some(value.into());
        self
    }

    /// How many keys are reconciled at once: 4 by default.
    #[must_use]
    pub fn workers(mut self, value: usize) -> Self {
        self.workers = value;
        self
    }

    /// Which modifications of a primary object cause a reconcile.
    #[must_use]
    pub fn trigger(mut self, value: super::Trigger) -> Self {
        self.trigger = value;
        self
    }

    /// After this long a reconcile or a timer is cancelled, which counts as a failure.
    #[must_use]
    pub fn timeout(mut self, value: Duration) -> Self {
        self.timeout = Some(value);
        self
    }

    /// The time between reconciles of every object.
    #[must_use]
    pub fn resync(mut self, value: Duration) -> Self {
        self.resync = Some(value);
        self
    }

    /// The wait after a key's first failure, which then doubles: 5 ms by default.
    #[must_use]
    pub fn backoff(mut self, value: Duration) -> Self {
        self.backoff = value;
        self
    }

    /// The longest that it grows to: 1,000 s by default.
    #[must_use]
    pub fn max_backoff(mut self, value: Duration) -> Self {
        self.max_backoff = value;
        self
    }

    /// Former field managers, such as `kopf`, whose fields an apply takes over. Each call adds one.
    #[must_use]
    pub fn replaces(mut self, one: impl Into<String>) -> Self {
        self.replaces.push(one.into());
        self
    }

    /// The type of a condition to keep: false after a failure or while an applied child is not ready, and else true.
    #[must_use]
    pub fn ready(mut self, value: impl Into<String>) -> Self {
        self.ready = Some(value.into());
        self
    }
}
