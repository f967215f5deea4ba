using System.Text;
using System.Text.Json;
using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch.Testing;

/// <summary>A request for a resource, as the fake answered it.</summary>
/// <param name="Verb">As RBAC names it: "get", "list", "watch", "create", "update", "patch" or "delete".</param>
/// <param name="Kind">As RBAC names it: "deployments.apps".</param>
/// <param name="Namespace">The namespace in its path.</param>
/// <param name="Name">The object that it named.</param>
/// <param name="Subresource">The subresource in its path.</param>
/// <param name="Status">The HTTP status that it got.</param>
public sealed record Request(string Verb, string Kind, string? Namespace, string? Name, string? Subresource, int Status);

/// <summary>A handler that failed when it last ran, or a run that has died.</summary>
/// <param name="Controller">The controller's name. Null for a run.</param>
/// <param name="Key">The object's key. Null for a run.</param>
/// <param name="Message">What failed, and why.</param>
/// <param name="Permanent">Whether the handler gave up with <see cref="Deckwatch.Permanent"/>, and so is at rest.</param>
public sealed record LastFailure(string? Controller, string? Key, string Message, bool Permanent);

/// <summary>How requests fail.</summary>
/// <param name="Status">The HTTP status that they get: 500 by default.</param>
/// <param name="Times">How many fail: 1 by default.</param>
/// <param name="Name">Only those for this object.</param>
/// <param name="Subresource">Only those for this subresource.</param>
public sealed record Fault(int? Status = null, int? Times = null, string? Name = null, string? Subresource = null);

/// <summary>An API server on loopback that any client can talk to. It is ready once it is made.</summary>
public sealed class FakeCluster : Handle
{
    private readonly NativeFakeCluster handle;
    private readonly Serializer serializer;

    /// <summary>Starts it.</summary>
    public FakeCluster() : this(Model.JsonOptions) { }

    /// <summary>Starts it with a <see cref="ConnectOptions.Serializer"/>, for <see cref="Load"/> and for its clusters.</summary>
    public FakeCluster(JsonSerializerOptions serializer) : this(new FakeOptions(), serializer) { }

    /// <summary>Starts it with options.</summary>
    public FakeCluster(FakeOptions options, JsonSerializerOptions? serializer = null)
        : this(Library.StartFake(Documents.Encode(options)), Serializer.Of(serializer)) { }

    internal FakeCluster(NativeFakeCluster handle, Serializer serializer)
    {
        this.handle = handle;
        this.serializer = serializer;
    }

    /// <summary>The path of a kubeconfig for it, which kubectl can use.</summary>
    public string Kubeconfig => handle.Kubeconfig();

    /// <summary>Where it listens.</summary>
    public Uri Url => new(handle.Url());

    /// <summary>The requests for resources so far, oldest first.</summary>
    public IReadOnlyList<Request> Requests => Documents.Read<Request[]>(handle.Requests(false));

    /// <summary>As <see cref="Requests"/>, and forgets them.</summary>
    public IReadOnlyList<Request> TakeRequests() => Documents.Read<Request[]>(handle.Requests(true));

    /// <summary>The runs that have died, and the handlers whose last call failed.</summary>
    public IReadOnlyList<LastFailure> Failures => Documents.Read<LastFailure[]>(handle.Failures());

    /// <summary>The stored objects of a kind, by key. No request is made.</summary>
    public IReadOnlyList<KubeObject> Objects(string kind)
    {
        using var all = JsonDocument.Parse(handle.Objects(kind), new() { MaxDepth = KubeObject.MaxDepth });
        return [.. all.RootElement.EnumerateArray().Select(it => new KubeObject(Encoding.UTF8.GetBytes(it.GetRawText()), null, serializer))];
    }

    /// <summary>The same, for the kind that a type declares.</summary>
    public IReadOnlyList<T> Objects<T>() where T : class =>
        [.. Objects(DeclaredKind.Required(typeof(T)).Name).Select(it => it.Decode<T>())];

    /// <summary>Calls <paramref name="operate"/> with a cluster of its own, and completes once the operator has started.</summary>
    public Task<RunningOperator> RunningAsync(
        Func<Cluster, Task> operate, RunningOptions? options = null, CancellationToken cancellationToken = default) =>
        new RunningOperator(handle, serializer, operate, options).Started(cancellationToken);

    /// <summary>A cluster that <see cref="AdvanceAsync"/> and <see cref="SettleAsync(TimeSpan?, CancellationToken)"/> have a hold on.</summary>
    public Cluster Connect(ConnectOptions? options = null) =>
        new(handle.Connect(Documents.Encode(options)), Serializer.Of(options?.Serializer ?? serializer.Options));

    /// <summary>
    /// Stores objects. A string names a YAML or JSON file, or a folder of them. A type stands for the CRD of its kind.
    /// Anything else is a body.
    /// </summary>
    /// <remarks>Each keeps its status, and replaces any of that name. If one is bad, none is stored.</remarks>
    public Task LoadAsync(params object[] sources) => handle.LoadApart(SourcesText(sources, serializer)).Await();

    /// <summary><see cref="LoadAsync"/>, which it waits for.</summary>
    public void Load(params object[] sources) => LoadAsync(sources).GetAwaiter().GetResult();

    /// <summary>Cuts all watches until the result is disposed. Other requests still work.</summary>
    /// <param name="expireHistory">Whether they cannot resume afterwards, and must list again.</param>
    public IDisposable Disconnected(bool expireHistory = false)
    {
        handle.Disconnect();
        return new Outage(() => handle.Reconnect(expireHistory));
    }

    /// <summary>Makes requests with this verb, on this kind, fail before they have any effect.</summary>
    public void Fail(string verb, string kind, Fault? fault = null) => handle.Fail(verb, kind, Documents.Encode(fault));

    /// <summary>Waits until watches are current, events delivered and queues idle.</summary>
    /// <exception cref="DeadlineException">After 10 s by default, with the busy keys.</exception>
    /// <exception cref="FailingException">A run has died, or a key is still failing.</exception>
    public Task SettleAsync(TimeSpan? timeout = null, CancellationToken cancellationToken = default) =>
        SettleAsync(false, timeout, cancellationToken);

    /// <summary>The same. With <paramref name="allowFailures"/> it completes whatever is in <see cref="Failures"/>.</summary>
    public Task SettleAsync(bool allowFailures, TimeSpan? timeout = null, CancellationToken cancellationToken = default) =>
        handle.Settle(Documents.Seconds(timeout), allowFailures).Await(cancellationToken);

    /// <summary>Skips time for requeues, backoff and resyncs. It settles at each one that falls due.</summary>
    public Task AdvanceAsync(TimeSpan time, CancellationToken cancellationToken = default) =>
        handle.Advance(Documents.Seconds(time)).Await(cancellationToken);

    /// <summary>Closes its clusters, and stops.</summary>
    public override void Dispose() => handle.Close();

    internal static string SourcesText(IEnumerable<object> sources, Serializer serializer) => Bodies.Array(
        sources.Select(it => it switch
        {
            string path => Documents.Encode(path),
            Type kind => Crd.Of([kind], serializer.Options),
            _ => it,
        }),
        serializer);

    private sealed class Outage(Action? end) : IDisposable
    {
        public void Dispose() => Interlocked.Exchange(ref end, null)?.Invoke();
    }
}
