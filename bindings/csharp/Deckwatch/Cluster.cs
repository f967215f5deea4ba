using System.Runtime.CompilerServices;
using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>A connection to a cluster, with the caches that its watches share. Any thread may use it.</summary>
public sealed class Cluster : Handle
{
    private readonly NativeCluster handle;

    internal Cluster(NativeCluster handle, Serializer serializer)
    {
        this.handle = handle;
        Serializer = serializer;
        Logging.Flush();
    }

    /// <summary>The namespace of the context or the service account, else "default".</summary>
    public string Namespace => handle.Home();

    /// <summary>The health of whichever open watch is worst off. With no watch it is live.</summary>
    public Health Health => new(handle.Health());

    internal Serializer Serializer { get; }

    /// <summary>Why /healthz would fail.</summary>
    internal string[] NotLiveReasons => handle.NotLiveReasons();

    /// <summary>Why /readyz would fail, but for the checks of a <see cref="Monitoring"/>.</summary>
    internal string[] NotReadyReasons => handle.NotReadyReasons();

    /// <summary>Reads a kubeconfig, or the pod's service account. No request is made yet.</summary>
    public static Cluster Connect(ConnectOptions? options = null) =>
        new(Library.Connect(Documents.Encode(options)), Serializer.Of(options?.Serializer));

    /// <summary>Starts to watch a kind, named as <c>kubectl get</c> takes it or as "apiVersion/Kind".</summary>
    public Watch<KubeObject> Watch(string kind, WatchOptions? options = null) => Watch<KubeObject>(kind, options);

    /// <summary>The same, with objects read as a model, by default through the cluster's serializer.</summary>
    public Watch<T> Watch<T>(string kind, WatchOptions? options = null, Model<T>? model = null) where T : class
    {
        if (options?.Namespace is { } one)
        {
            options = options with { Namespaces = [one, .. options.Namespaces ?? []] };
        }
        Define<T>();
        return new(handle.Watch(kind, Documents.Encode(options)), model, options, Serializer);
    }

    /// <summary>Starts to watch the kind that a type declares, with <see cref="KindAttribute"/> or <c>KubernetesEntity</c>.</summary>
    [OverloadResolutionPriority(1)]
    public Watch<T> Watch<T>(WatchOptions? options = null) where T : class => Watch<T>(DeclaredKind.Required(typeof(T)).Name, options);

    /// <summary>Reads and writes a kind on the server. No request is made yet.</summary>
    public Resource<KubeObject> Resource(string kind, string? @namespace = null) => Resource<KubeObject>(kind, @namespace);

    /// <summary>The same, with objects as a model, by default through the cluster's serializer.</summary>
    public Resource<T> Resource<T>(string kind, string? @namespace = null, Model<T>? model = null) where T : class
    {
        Define<T>();
        return new(handle.Resource(kind, @namespace), model ?? Serializer.ModelOf<T>(), Serializer);
    }

    /// <summary>Reads and writes the kind that a type declares. Name the argument, since a bare string is a kind.</summary>
    [OverloadResolutionPriority(-1)]
    public Resource<T> Resource<T>(string? @namespace = null) where T : class => Resource<T>(DeclaredKind.Required(typeof(T)).Name, @namespace);

    /// <summary>A new work queue. Its name labels its metrics.</summary>
    public WorkQueue Queue(string name, QueueOptions? options = null) =>
        new(handle.Queue(name, Documents.Encode(options)));

    /// <summary>A new controller. <paramref name="when"/> says which of the primary's events cause a reconcile.</summary>
    public Controller<T> Controller<T>(Watch<T> primary, ControllerOptions? options = null, Func<Event<T>, bool>? when = null)
        where T : class => new(handle, primary.ModelDecoder, options, when);

    /// <summary>Runs controllers and webhooks until it is cancelled or the cluster is closed.</summary>
    /// <remarks>
    /// Then it lets the running reconciles end, releases the Lease, and completes normally. While another replica
    /// leads, it stands by.
    /// </remarks>
    public Task RunAsync(
        IEnumerable<Service> services, RunOptions? options = null, CancellationToken cancellationToken = default) =>
        Running.Run(handle, Serializer, [.. services], options, cancellationToken);

    /// <inheritdoc cref="RunAsync(IEnumerable{Service}, RunOptions?, CancellationToken)"/>
    public Task RunAsync(Service service, RunOptions? options = null, CancellationToken cancellationToken = default) =>
        RunAsync([service], options, cancellationToken);

    /// <summary>Waits for a Lease, and holds it for <paramref name="body"/>.</summary>
    /// <exception cref="NotLeaderException">It was lost, and the body's token was cancelled.</exception>
    public Task LeaderAsync(
        string lease,
        Func<Leadership, CancellationToken, Task> body,
        ElectionOptions? options = null,
        CancellationToken cancellationToken = default) => Running.Lead(handle, lease, body, options, cancellationToken);

    /// <summary>This cluster's series of /metrics, in Prometheus' text format.</summary>
    public string Metrics() => handle.Metrics();

    /// <summary>Each watch that is open on the server, the handles that it serves, and why.</summary>
    public IReadOnlyList<UpstreamWatch> Explain() =>
        Array.ConvertAll(Documents.Read<UpstreamWatch.Document[]>(handle.Explain()), it => new UpstreamWatch(it));

    /// <summary>Closes every watch and queue, and ends every run.</summary>
    public override void Dispose()
    {
        handle.Close();
        Logging.Flush();
    }

    // Only manifests need the schema, so a running operator pays nothing, and its types need have no CRD form.
    private void Define<T>()
    {
        if (DeclaredKind.Of(typeof(T)) is { IsOurs: true } && handle.IsDescribing())
        {
            handle.Define(Crd.Version(typeof(T), Serializer));
        }
    }
}

/// <summary>One term as leader.</summary>
public sealed class Leadership
{
    private readonly NativeLeadership handle;

    internal Leadership(NativeLeadership handle) => this.handle = handle;

    /// <summary>Whether this replica leads at this instant. Check it after anything that blocks.</summary>
    public bool IsLeading => handle.IsLeading();
}
