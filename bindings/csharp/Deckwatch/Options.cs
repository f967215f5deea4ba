// The core checks options, and holds their defaults: null means the default.

using System.Text.Json.Serialization;

namespace Deckwatch;

/// <summary>How to reach a cluster.</summary>
public sealed record ConnectOptions
{
    /// <summary>A path. By default it is found as kubectl does, else the pod's service account is used.</summary>
    public string? Kubeconfig { get; init; }

    /// <summary>The context to use, in place of the current one.</summary>
    public string? Context { get; init; }

    /// <summary>The program's name: the default field manager, and part of the User-Agent.</summary>
    public string? Name { get; init; }

    /// <summary>How watches share requests and memory.</summary>
    public Sharing? Sharing { get; init; }

    /// <summary>Whether to try streaming lists before paged ones.</summary>
    public bool? StreamingLists { get; init; }

    /// <summary>Objects per page of a list; 0 turns paging off.</summary>
    public int? PageSize { get; init; }

    /// <summary>Requests per second, beside those of watches and Leases; 0 for no limit.</summary>
    public double? Qps { get; init; }

    /// <summary>How many requests may go ahead of that rate.</summary>
    public int? Burst { get; init; }

    /// <summary>How long the server may stay silent when it owes an answer.</summary>
    public TimeSpan? RequestTimeout { get; init; }

    /// <summary>How long each watch request lasts.</summary>
    public TimeSpan? WatchTimeout { get; init; }
}

/// <summary>What a cache keeps.</summary>
public abstract record CacheOptions
{
    /// <summary>Names, each with a field path such as <c>spec.containers[*].image</c>.</summary>
    public IReadOnlyDictionary<string, string>? Indexes { get; init; }

    /// <summary>Store only these field paths, and what identifies an object.</summary>
    public IReadOnlyList<string>? Keep { get; init; }

    /// <summary>Store all but these field paths.</summary>
    public IReadOnlyList<string>? Drop { get; init; }

    /// <summary>Hears once of each object that does not fit the model, and is therefore left out.</summary>
    [JsonIgnore]
    public Action<KubeObject, InvalidException>? OnInvalid { get; init; }
}

/// <summary>What a watch selects and keeps.</summary>
public sealed record WatchOptions : CacheOptions
{
    /// <summary>By default, all.</summary>
    [JsonIgnore]
    public string? Namespace { get; init; }

    /// <summary>More namespaces.</summary>
    [JsonPropertyName("namespace")]
    public IReadOnlyList<string>? Namespaces { get; init; }

    /// <summary>A label selector, as kubectl takes it.</summary>
    public string? Labels { get; init; }

    /// <summary>A field selector, as kubectl takes it.</summary>
    public string? Fields { get; init; }

    /// <summary>Ask the server for nothing but metadata.</summary>
    public bool? MetadataOnly { get; init; }

    /// <summary>What to do when the server has no such kind.</summary>
    public IfMissing? IfMissing { get; init; }

    /// <summary>In a run with shards, hold only this replica's part. By default it holds everything.</summary>
    public ShardBy? ShardBy { get; init; }
}

/// <summary>For a watch on a source other than Kubernetes.</summary>
public sealed record SourceOptions : CacheOptions
{
    /// <summary>How long a poll's fetch may take.</summary>
    public TimeSpan? Timeout { get; init; }
}

/// <summary>What a subscription delivers.</summary>
public sealed record SubscribeOptions
{
    /// <summary>Whether to start with the current contents, as added events. The default is to.</summary>
    public bool? Initial { get; init; }

    /// <summary>The time between resync events for every object.</summary>
    public TimeSpan? Resync { get; init; }

    /// <summary>Deliver each listing whole, instead of its differences.</summary>
    public bool? Resets { get; init; }

    /// <summary>How much of unread events is kept exactly.</summary>
    public long? BufferBytes { get; init; }

    /// <summary>What happens past that.</summary>
    public OnLag? OnLag { get; init; }
}

/// <summary>Which objects to list on the server.</summary>
public sealed record ListOptions
{
    /// <summary>In place of the resource's.</summary>
    public string? Namespace { get; init; }

    /// <summary>A label selector.</summary>
    public string? Labels { get; init; }

    /// <summary>A field selector.</summary>
    public string? Fields { get; init; }
}

/// <summary>For one request. An option that does not apply to it is an error.</summary>
public sealed record RequestOptions
{
    /// <summary>The namespace, unless the body or the key names one.</summary>
    public string? Namespace { get; init; }

    /// <summary>Such as "status" or "scale".</summary>
    public string? Subresource { get; init; }

    /// <summary>Have the server check the write, and store nothing.</summary>
    public bool? DryRun { get; init; }

    /// <summary>Who owns the fields that are written.</summary>
    public string? FieldManager { get; init; }

    /// <summary>What the server does with a field that it does not know. By default it refuses the write.</summary>
    public FieldValidation? FieldValidation { get; init; }

    /// <summary>How a patch is read.</summary>
    public PatchType? Type { get; init; }

    /// <summary>Lets an apply take fields from other managers.</summary>
    public bool? Force { get; init; }

    /// <summary>Delete only the object with this uid.</summary>
    public string? Uid { get; init; }

    /// <summary>Delete only this version.</summary>
    public string? ResourceVersion { get; init; }

    /// <summary>What a deletion does to owned objects. By default they are deleted afterwards.</summary>
    public Propagation? Propagation { get; init; }

    /// <summary>The time that a deleted object has to shut down, in whole seconds.</summary>
    public TimeSpan? GracePeriod { get; init; }

    /// <summary>Whether a reconcile's primary owns what it creates or applies. The default is that it does.</summary>
    public bool? Owned { get; init; }

    /// <summary>Lets a reconcile's apply take over an object that has no controller.</summary>
    public bool? Adopt { get; init; }

    /// <summary>Makes each top-level field that a reconcile's status names exactly the value given.</summary>
    public bool? Replace { get; init; }
}

/// <summary>How a queue retries, and what it keeps.</summary>
public sealed record QueueOptions
{
    /// <summary>The wait after a key's first failure, which then doubles.</summary>
    public TimeSpan? Backoff { get; init; }

    /// <summary>The longest that it grows to.</summary>
    public TimeSpan? MaxBackoff { get; init; }

    /// <summary>How much of events is kept exactly, before they merge per key.</summary>
    public long? BufferBytes { get; init; }
}

/// <summary>Which events feed a queue.</summary>
public sealed record FeedOptions
{
    /// <summary>Whether to start with the current contents. The default is to.</summary>
    public bool? Initial { get; init; }

    /// <summary>Add every key this often.</summary>
    public TimeSpan? Resync { get; init; }
}

/// <summary>How a controller works.</summary>
public sealed record ControllerOptions
{
    /// <summary>Its name in logs and metrics, and its field manager. An apply to anything but a child needs a name.</summary>
    public string? Name { get; init; }

    /// <summary>Former field managers, whose fields an apply takes over.</summary>
    public IReadOnlyList<string>? Replaces { get; init; }

    /// <summary>How many keys are reconciled at once.</summary>
    public int? Workers { get; init; }

    /// <summary>Which modifications cause a reconcile.</summary>
    public Trigger? Trigger { get; init; }

    /// <summary>After this long a handler is cancelled, which counts as a failure.</summary>
    public TimeSpan? Timeout { get; init; }

    /// <summary>The time between reconciles of every object.</summary>
    public TimeSpan? Resync { get; init; }

    /// <summary>The wait after a key's first failure, which then doubles.</summary>
    public TimeSpan? Backoff { get; init; }

    /// <summary>The longest that it grows to.</summary>
    public TimeSpan? MaxBackoff { get; init; }
}

/// <summary>How a Lease is contested.</summary>
public sealed record ElectionOptions
{
    /// <summary>This replica's name, which no other may have.</summary>
    public string? Identity { get; init; }

    /// <summary>How long the others wait after our last renewal.</summary>
    public TimeSpan? LeaseDuration { get; init; }

    /// <summary>How long we go on leading after it.</summary>
    public TimeSpan? RenewDeadline { get; init; }

    /// <summary>The time between renewals.</summary>
    public TimeSpan? RetryPeriod { get; init; }
}

/// <summary>How controllers run.</summary>
public sealed record RunOptions
{
    /// <summary>Work only while holding this Lease: a name, or "namespace/name".</summary>
    public string? Lease { get; init; }

    /// <summary>Spread the objects over all replicas in this many shards, instead of electing one.</summary>
    public int? Shards { get; init; }

    /// <summary>How the Lease is contested.</summary>
    public ElectionOptions? Election { get; init; }

    /// <summary>The "host:port" for /healthz, /readyz and /metrics.</summary>
    public string? Serve { get; init; }

    /// <summary>How long a shutdown waits for reconciles before it cancels them.</summary>
    public TimeSpan? DrainTimeout { get; init; }

    /// <summary>Whether SIGTERM and SIGINT end the run.</summary>
    [JsonIgnore]
    public bool Signals { get; init; }
}

/// <summary>How webhooks are served.</summary>
public sealed record WebhookOptions
{
    /// <summary>The PEM file of the certificate chain. It and the key are read again when they change.</summary>
    public required string Cert { get; init; }

    /// <summary>The PEM file of its key.</summary>
    public required string Key { get; init; }

    /// <summary>The "host:port" to listen on: ":9443" by default.</summary>
    public string? Address { get; init; }

    /// <summary>How long a handler may take, and always less than the API server waits.</summary>
    public TimeSpan? Timeout { get; init; }
}
