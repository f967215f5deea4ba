// Written by `make bindings` from the declarations in core/src. Do not edit.

using System.Text.Json.Serialization;

namespace Deckwatch;

/// <summary>What a cache keeps.</summary>
public abstract record CacheOptions
{
    /// <summary>
    /// Indexes by name, each on a field path such as <c>spec.containers[*].image</c>.
    /// </summary>
    public IReadOnlyDictionary<string, string>? Indexes { get; init; }

    /// <summary>Store only these field paths, and what identifies an object.</summary>
    public IReadOnlyList<string>? Keep { get; init; }

    /// <summary>Store all but these field paths.</summary>
    public IReadOnlyList<string>? Drop { get; init; }

    /// <summary>
    /// Hears once of each object that does not fit the model, and is therefore left out.
    /// </summary>
    [JsonIgnore]
    public Action<KubeObject, InvalidException>? OnInvalid { get; init; }
}

/// <summary>
/// Options for one request. One that does not apply to it is an error. Null means the default.
/// </summary>
public sealed record RequestOptions
{
    /// <summary>
    /// The namespace, unless the body or the key names one. Applies to <c>get</c>, <c>create</c>,
    /// <c>replace</c>, <c>patch</c>, <c>apply</c> and <c>delete</c>.
    /// </summary>
    public string? Namespace { get; init; }

    /// <summary>
    /// A subresource, such as <c>status</c> or <c>scale</c>. Applies to <c>get</c>, <c>create</c>,
    /// <c>replace</c>, <c>patch</c> and <c>apply</c>.
    /// </summary>
    public string? Subresource { get; init; }

    /// <summary>
    /// Have the server check the write, and store nothing. Applies to <c>create</c>,
    /// <c>replace</c>, <c>patch</c>, <c>apply</c>, <c>delete</c> and <c>ctx.status</c>.
    /// </summary>
    public bool? DryRun { get; init; }

    /// <summary>
    /// Who owns the written fields: by default the controller's name, else the connection's.
    /// Applies to <c>create</c>, <c>replace</c>, <c>patch</c> and <c>apply</c>.
    /// </summary>
    public string? FieldManager { get; init; }

    /// <summary>
    /// How a patch is read: as a merge patch by default. Applies to <c>patch</c>.
    /// </summary>
    public PatchType? Type { get; init; }

    /// <summary>Take fields from other managers. Applies to <c>apply</c>.</summary>
    public bool? Force { get; init; }

    /// <summary>Delete only the object with this uid. Applies to <c>delete</c>.</summary>
    public string? Uid { get; init; }

    /// <summary>Delete only this version. Applies to <c>delete</c>.</summary>
    public string? ResourceVersion { get; init; }

    /// <summary>
    /// What happens to the objects that it owns. By default they are deleted afterwards. Applies
    /// to <c>delete</c>.
    /// </summary>
    public Propagation? Propagation { get; init; }

    /// <summary>
    /// The time that it has to shut down, in whole seconds. Applies to <c>delete</c>.
    /// </summary>
    public TimeSpan? GracePeriod { get; init; }

    /// <summary>
    /// Whether the primary becomes the owner. The default is that it does. Applies to
    /// <c>ctx.create</c> and <c>ctx.apply</c>.
    /// </summary>
    public bool? Owned { get; init; }

    /// <summary>
    /// What the server does about an unknown or repeated field. By default it refuses the write.
    /// Applies to <c>create</c>, <c>replace</c>, <c>patch</c>, <c>apply</c> and <c>ctx.status</c>.
    /// </summary>
    public FieldValidation? FieldValidation { get; init; }

    /// <summary>
    /// Take over an existing object that has no controller. Another controller's is never taken.
    /// Applies to <c>ctx.apply</c>.
    /// </summary>
    public bool? Adopt { get; init; }

    /// <summary>
    /// Make each top-level field that is named exactly the value given, instead of merging into it.
    /// Applies to <c>ctx.status</c>.
    /// </summary>
    public bool? Replace { get; init; }
}

/// <summary>How to reach a cluster. Null means the default.</summary>
public sealed record ConnectOptions
{
    /// <summary>
    /// The kubeconfig's path. By default it is found as kubectl does, else the pod's account is
    /// used.
    /// </summary>
    public string? Kubeconfig { get; init; }

    /// <summary>The context to use, in place of the current one.</summary>
    public string? Context { get; init; }

    /// <summary>How watches share requests and memory.</summary>
    public Sharing? Sharing { get; init; }

    /// <summary>
    /// Whether to try streaming lists before paged ones: by default, only on a fake.
    /// </summary>
    public bool? StreamingLists { get; init; }

    /// <summary>Objects per page of a list: 500 by default, and 0 for no paging.</summary>
    public int? PageSize { get; init; }

    /// <summary>
    /// Requests per second, beside those of watches and Leases: 100 by default, 0 for no limit.
    /// </summary>
    public double? Qps { get; init; }

    /// <summary>How many requests may go ahead of that rate: 200 by default.</summary>
    public int? Burst { get; init; }

    /// <summary>
    /// How long the server may stay silent when it owes an answer: 30 s by default.
    /// </summary>
    public TimeSpan? RequestTimeout { get; init; }

    /// <summary>
    /// How long each watch request lasts: by default 5 to 10 minutes over HTTP/2.
    /// </summary>
    public TimeSpan? WatchTimeout { get; init; }

    /// <summary>
    /// The program's name: the default field manager, and a part of the User-Agent.
    /// </summary>
    public string? Name { get; init; }

    /// <summary>
    /// Converters, names and contracts for every model that this cluster reads or writes.
    /// </summary>
    [JsonIgnore]
    public System.Text.Json.JsonSerializerOptions? Serializer { get; init; }
}

/// <summary>
/// How long a program's own readiness checks and metrics may take. Null means the default.
/// </summary>
public sealed record MonitoringOptions
{
    /// <summary>
    /// How long a readiness check may take: 0.9 s by default, as a kubelet waits for 1 s.
    /// </summary>
    public TimeSpan? ReadinessTimeout { get; init; }

    /// <summary>How long a metrics function may take: 3 s by default.</summary>
    public TimeSpan? MetricsTimeout { get; init; }
}

/// <summary>Where a command runs, and its limits. Null means the default.</summary>
public sealed record ExecOptions
{
    /// <summary>The container: by default the one that kubectl would choose.</summary>
    public string? Container { get; init; }

    /// <summary>The namespace, in place of the resource's.</summary>
    public string? Namespace { get; init; }

    /// <summary>How long to wait for the command's end: by default for ever.</summary>
    public TimeSpan? Timeout { get; init; }

    /// <summary>
    /// How many bytes of stdout and stderr together are kept: 16 MiB by default. More is an error.
    /// </summary>
    public long? OutputBytes { get; init; }
}

/// <summary>Which log to read, and how much of it. Null means the default.</summary>
public sealed record LogOptions
{
    /// <summary>The container: by default the one that kubectl would choose.</summary>
    public string? Container { get; init; }

    /// <summary>The namespace, in place of the resource's.</summary>
    public string? Namespace { get; init; }

    /// <summary>Wait for new lines until the container ends.</summary>
    public bool? Follow { get; init; }

    /// <summary>Read the log of the container's run before its last restart.</summary>
    public bool? Previous { get; init; }

    /// <summary>Start this many lines before the end.</summary>
    public int? TailLines { get; init; }

    /// <summary>Start this long ago, rounded up to a second.</summary>
    public TimeSpan? Since { get; init; }

    /// <summary>Start each line with its time and a space.</summary>
    public bool? Timestamps { get; init; }
}

/// <summary>Where the pod of a forwarded port is. Null means the default.</summary>
public sealed record ForwardOptions
{
    /// <summary>The namespace, in place of the resource's.</summary>
    public string? Namespace { get; init; }
}

/// <summary>Which objects to list on the server. Null means the default.</summary>
public sealed record ListOptions
{
    /// <summary>The namespace, in place of the resource's.</summary>
    public string? Namespace { get; init; }

    /// <summary>A label selector, as kubectl takes it.</summary>
    public string? Labels { get; init; }

    /// <summary>A field selector, as kubectl takes it.</summary>
    public string? Fields { get; init; }
}

/// <summary>
/// How a Lease is contested. The defaults are client-go's. Null means the default.
/// </summary>
public sealed record ElectionOptions
{
    /// <summary>
    /// This replica's name, which no other may have: by default the host's, and a random part.
    /// </summary>
    public string? Identity { get; init; }

    /// <summary>How long the others wait after our last renewal: 15 s by default.</summary>
    public TimeSpan? LeaseDuration { get; init; }

    /// <summary>How long we go on leading after our last renewal: 10 s by default.</summary>
    public TimeSpan? RenewDeadline { get; init; }

    /// <summary>
    /// The time between renewals, and between a standby's looks: 2 s by default.
    /// </summary>
    public TimeSpan? RetryPeriod { get; init; }
}

/// <summary>How controllers run. Null means the default.</summary>
public sealed record RunOptions
{
    /// <summary>
    /// Work only while holding this Lease: a name in the context's namespace, or
    /// <c>namespace/name</c>.
    /// </summary>
    public string? Lease { get; init; }

    /// <summary>How the Lease is contested.</summary>
    public ElectionOptions? Election { get; init; }

    /// <summary>
    /// The <c>host:port</c> for <c>/healthz</c>, <c>/readyz</c> and <c>/metrics</c>.
    /// </summary>
    public string? Serve { get; init; }

    /// <summary>
    /// How long a shutdown waits for running reconciles before it cancels them: 20 s by default.
    /// </summary>
    public TimeSpan? DrainTimeout { get; init; }

    /// <summary>
    /// Spread the objects over all replicas in this many shards, instead of electing one.
    /// </summary>
    public int? Shards { get; init; }

    /// <summary>Whether SIGTERM and SIGINT end the run.</summary>
    [JsonIgnore]
    public bool Signals { get; init; }
}

/// <summary>
/// What a watch on a source other than Kubernetes keeps. Null means the default.
/// </summary>
public sealed record SourceOptions : CacheOptions
{
    /// <summary>
    /// How long a poll's fetch, or any source that owes an answer, may stay silent: 30 s by
    /// default.
    /// </summary>
    public TimeSpan? Timeout { get; init; }
}

/// <summary>What a subscription delivers. Null means the default.</summary>
public sealed record SubscribeOptions
{
    /// <summary>
    /// Whether to start with the current contents, as added events. The default is to.
    /// </summary>
    public bool? Initial { get; init; }

    /// <summary>The time between resync events for every object.</summary>
    public TimeSpan? Resync { get; init; }

    /// <summary>Deliver each listing whole, instead of its differences.</summary>
    public bool? Resets { get; init; }

    /// <summary>How many bytes of unread events are kept exactly: 64 MiB by default.</summary>
    public long? BufferBytes { get; init; }

    /// <summary>What happens past that budget.</summary>
    public OnLag? OnLag { get; init; }
}

/// <summary>What a fake cluster does by itself. Null means the default.</summary>
public sealed record FakeOptions
{
    /// <summary>Have stand-ins make Pods for workloads, and mark them ready.</summary>
    public bool? Workloads { get; init; }
}

/// <summary>Who an operator is on a fake cluster. Null means the default.</summary>
public sealed record RunningOptions
{
    /// <summary>
    /// A user to whom RBAC applies, such as <c>system:serviceaccount:ops:db</c>. By default it has
    /// every right.
    /// </summary>
    public string? User { get; init; }
}

/// <summary>Which faults a check tries, and what it reports. Null means the default.</summary>
public sealed record CheckOptions
{
    /// <summary>Decides the order of the faults: 0 by default.</summary>
    public int? Seed { get; init; }

    /// <summary>
    /// A finding's <c>replay</c>. Only that fault is tried, and the operator's logs show.
    /// </summary>
    public string? Replay { get; init; }

    /// <summary>Kinds of finding, or field paths, that are harmless.</summary>
    public IReadOnlyList<string>? Ignore { get; init; }

    /// <summary>
    /// Also set, change, remove and put back each field of the primaries' <c>spec</c>.
    /// </summary>
    public bool? SpecChanges { get; init; }

    /// <summary>
    /// After this long no more faults are tried, which the report says: 60 s by default.
    /// </summary>
    public TimeSpan? TimeBudget { get; init; }

    /// <summary>Have stand-ins make Pods for workloads, and mark them ready.</summary>
    public bool? Workloads { get; init; }

    /// <summary>
    /// The operator's user, to whom RBAC applies. By default it has every right.
    /// </summary>
    public string? User { get; init; }
}

/// <summary>
/// What a watch selects and keeps. By default, everything. Null means the default.
/// </summary>
public sealed record WatchOptions : CacheOptions
{
    /// <summary>One namespace to watch. By default, all.</summary>
    [JsonIgnore]
    public string? Namespace { get; init; }

    /// <summary>The namespaces to watch. By default, all.</summary>
    [JsonPropertyName("namespace")]
    public IReadOnlyList<string>? Namespaces { get; init; }

    /// <summary>A label selector, as kubectl takes it.</summary>
    public string? Labels { get; init; }

    /// <summary>A field selector, as kubectl takes it.</summary>
    public string? Fields { get; init; }

    /// <summary>Ask the server for nothing but each object's metadata.</summary>
    public bool? MetadataOnly { get; init; }

    /// <summary>What to do when the server has no such kind.</summary>
    public IfMissing? IfMissing { get; init; }

    /// <summary>
    /// In a run with shards, hold only this replica's part. By default it holds everything.
    /// </summary>
    public ShardBy? ShardBy { get; init; }

    /// <summary>
    /// A label selector on namespaces. The watch follows those that match, as they come and go.
    /// </summary>
    public string? NamespaceLabels { get; init; }
}

/// <summary>How webhooks are served. Null means the default.</summary>
public sealed record WebhookOptions
{
    /// <summary>The PEM file of the certificate chain. It is read again when it changes.</summary>
    public string? Cert { get; init; }

    /// <summary>The PEM file of its key.</summary>
    public string? Key { get; init; }

    /// <summary>
    /// The <c>host:port</c> to listen on: <c>:9443</c>, on every interface, by default.
    /// </summary>
    public string? Address { get; init; }

    /// <summary>
    /// How long a handler may take: 9 s by default, and always less than the API server waits.
    /// </summary>
    public TimeSpan? Timeout { get; init; }

    /// <summary>
    /// The Service that the API server calls: <c>namespace/name</c>, or a name in the context's
    /// namespace. With no <c>cert</c> and <c>key</c>, the replicas make and renew a certificate
    /// for it.
    /// </summary>
    public string? Service { get; init; }

    /// <summary>
    /// The PEM file of the CAs that a caller's certificate must come from. By default, anyone may
    /// call.
    /// </summary>
    public string? ClientCa { get; init; }

    /// <summary>
    /// How long a certificate made for <c>service</c> is valid: 365 days by default. It is renewed
    /// half way.
    /// </summary>
    public TimeSpan? CertLifetime { get; init; }
}

/// <summary>How a queue retries, and what it keeps. Null means the default.</summary>
public sealed record QueueOptions
{
    /// <summary>
    /// The wait after a key's first failure, which then doubles: 5 ms by default.
    /// </summary>
    public TimeSpan? Backoff { get; init; }

    /// <summary>The longest that it grows to: 1,000 s by default.</summary>
    public TimeSpan? MaxBackoff { get; init; }

    /// <summary>
    /// How many bytes of events are kept exactly, before they merge per key: 64 MiB by default.
    /// </summary>
    public long? BufferBytes { get; init; }
}

/// <summary>Which events feed a queue. Null means the default.</summary>
public sealed record FeedOptions
{
    /// <summary>Whether to start with the current contents. The default is to.</summary>
    public bool? Initial { get; init; }

    /// <summary>Add every key this often.</summary>
    public TimeSpan? Resync { get; init; }
}

/// <summary>How a controller works. Null means the default.</summary>
public sealed record ControllerOptions
{
    /// <summary>
    /// Its name in logs and metrics, and its field manager: by default the kind, as it was given.
    /// </summary>
    public string? Name { get; init; }

    /// <summary>How many keys are reconciled at once: 4 by default.</summary>
    public int? Workers { get; init; }

    /// <summary>Which modifications of a primary object cause a reconcile.</summary>
    public Trigger? Trigger { get; init; }

    /// <summary>
    /// After this long a reconcile or a timer is cancelled, which counts as a failure.
    /// </summary>
    public TimeSpan? Timeout { get; init; }

    /// <summary>The time between reconciles of every object.</summary>
    public TimeSpan? Resync { get; init; }

    /// <summary>
    /// The wait after a key's first failure, which then doubles: 5 ms by default.
    /// </summary>
    public TimeSpan? Backoff { get; init; }

    /// <summary>The longest that it grows to: 1,000 s by default.</summary>
    public TimeSpan? MaxBackoff { get; init; }

    /// <summary>
    /// Former field managers, such as <c>kopf</c>, whose fields an apply takes over.
    /// </summary>
    public IReadOnlyList<string>? Replaces { get; init; }

    /// <summary>
    /// The type of a condition to keep: false after a failure or while an applied child is not
    /// ready, and else true.
    /// </summary>
    public string? Ready { get; init; }
}

/// <summary>How a patch is read.</summary>
public enum PatchType
{
    /// <summary>RFC 7386: objects merge, lists are replaced, and null removes.</summary>
    Merge,
    /// <summary>RFC 6902: a list of operations.</summary>
    Json,
    /// <summary>As merge, but lists of built-in kinds merge by key.</summary>
    Strategic,
}

/// <summary>What the server does about a field that the kind does not have.</summary>
public enum FieldValidation
{
    /// <summary>It refuses the write.</summary>
    Strict,
    /// <summary>It drops the field, with a warning that is logged.</summary>
    Warn,
    /// <summary>It drops the field.</summary>
    Ignore,
}

/// <summary>What a deletion does to the objects that the deleted one owns.</summary>
public enum Propagation
{
    /// <summary>They are deleted afterwards.</summary>
    Background,
    /// <summary>They are deleted first.</summary>
    Foreground,
    /// <summary>They stay.</summary>
    Orphan,
}

/// <summary>Which modifications of a primary object cause a reconcile.</summary>
public enum Trigger
{
    /// <summary>All of them.</summary>
    Change,
    /// <summary>
    /// Those that change its generation or mark it for deletion; all, for a kind with no
    /// generation.
    /// </summary>
    Generation,
}

/// <summary>What a watch does when the server has no such kind.</summary>
public enum IfMissing
{
    /// <summary>Fail to sync, with a <c>not_found</c> error.</summary>
    Error,
    /// <summary>Count as synced and empty until the kind is installed.</summary>
    Wait,
}

/// <summary>Whose uid decides the shard of an object.</summary>
public enum ShardBy
{
    /// <summary>Its own.</summary>
    Uid,
    /// <summary>
    /// That of its controlling owner, in any namespace, else of its first owner, else its own.
    /// </summary>
    Owner,
}

/// <summary>How the watches of one cluster share requests and memory.</summary>
public enum Sharing
{
    /// <summary>Watches are joined if that fetches no object which none of them wants.</summary>
    Exact,
    /// <summary>Every watch makes its own requests.</summary>
    Off,
    /// <summary>Watches that differ only in their labels are always joined.</summary>
    Superset,
}

/// <summary>What a subscription does once its unread events pass their budget.</summary>
public enum OnLag
{
    /// <summary>Merge further events per key. They still fold to the watch's contents.</summary>
    Coalesce,
    /// <summary>Deliver what fitted, then fail with a <c>lagged</c> error.</summary>
    Error,
}
