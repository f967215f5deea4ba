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

/// <summary>How requests fail.</summary>
/// <param name="Status">The HTTP status that they get: 500 by default.</param>
/// <param name="Times">How many fail: 1 by default.</param>
/// <param name="Name">Only those for this object.</param>
/// <param name="Subresource">Only those for this subresource.</param>
public sealed record Fault(int? Status = null, int? Times = null, string? Name = null, string? Subresource = null);

/// <summary>An API server on loopback that any client can talk to. It is ready once it is made.</summary>
public sealed class FakeCluster : Handle
{
    private readonly NativeFakeCluster handle = Library.StartFake();
    private readonly Serializer serializer;

    /// <summary>Starts it.</summary>
    public FakeCluster() : this(Model.JsonOptions) { }

    /// <summary>Starts it with a <see cref="ConnectOptions.Serializer"/>, for <see cref="Load"/> and for its clusters.</summary>
    public FakeCluster(JsonSerializerOptions serializer) => this.serializer = Serializer.Of(serializer);

    /// <summary>The path of a kubeconfig for it, which kubectl can use.</summary>
    public string Kubeconfig => handle.Kubeconfig();

    /// <summary>Where it listens.</summary>
    public Uri Url => new(handle.Url());

    /// <summary>The requests for resources so far, oldest first.</summary>
    public IReadOnlyList<Request> Requests => Documents.Read<Request[]>(handle.Requests(false));

    /// <summary>As <see cref="Requests"/>, and forgets them.</summary>
    public IReadOnlyList<Request> TakeRequests() => Documents.Read<Request[]>(handle.Requests(true));

    /// <summary>A cluster that <see cref="AdvanceAsync"/> and <see cref="SettleAsync"/> have a hold on.</summary>
    public Cluster Connect(ConnectOptions? options = null) =>
        new(handle.Connect(Documents.Encode(options)), Serializer.Of(options?.Serializer ?? serializer.Options));

    /// <summary>Stores objects. A string names a YAML or JSON file, or a folder of them; anything else is a body.</summary>
    /// <remarks>Each keeps its status, and replaces any of that name. If one is bad, none is stored.</remarks>
    public void Load(params object[] sources) =>
        handle.Load(Bodies.Array(sources.Select(it => it is string path ? Documents.Encode(path) : it), serializer));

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
    public Task SettleAsync(TimeSpan? timeout = null, CancellationToken cancellationToken = default) =>
        handle.Settle(Documents.Seconds(timeout)).Await(cancellationToken);

    /// <summary>Skips time for requeues, backoff and resyncs. It settles at each one that falls due.</summary>
    public Task AdvanceAsync(TimeSpan time, CancellationToken cancellationToken = default) =>
        handle.Advance(Documents.Seconds(time)).Await(cancellationToken);

    /// <summary>Closes its clusters, and stops.</summary>
    public override void Dispose() => handle.Close();

    private sealed class Outage(Action? end) : IDisposable
    {
        public void Dispose() => Interlocked.Exchange(ref end, null)?.Invoke();
    }
}
