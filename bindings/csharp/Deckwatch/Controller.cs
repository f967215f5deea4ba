using System.Runtime.CompilerServices;
using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>Calls a handler for each object of a primary watch, when it or a related object changes.</summary>
/// <remarks>
/// Nothing is called until all its watches have synced, nor for an absent object. One key is with one worker at a
/// time, and a change meanwhile causes exactly one more call. Set it up first, and then run it on its cluster.
/// </remarks>
public abstract class Controller : Service
{
    private protected Controller(Callback? filter, Func<NativeCalls?, NativeController> create) => Handle = create(Keep(filter));

    /// <summary>Its name in logs and metrics, and the field manager of its writes.</summary>
    public string Name => Handle.Name();

    internal NativeController Handle { get; }

    /// <summary>Reconciles a key once <paramref name="after"/> has passed. Any thread may call this, at any time.</summary>
    public void Enqueue(string key, TimeSpan after = default) => Handle.Enqueue(key, Documents.Seconds(after));

    internal override NativeService AsService() => Handle.Service();
}

/// <inheritdoc/>
public sealed class Controller<T> : Controller where T : class
{
    private readonly ModelDecoder<T> decoder;

    internal Controller(NativeCluster cluster, ModelDecoder<T> decoder, ControllerOptions? options, Func<Event<T>, bool>? when)
        : base(decoder.Filter(when), filter => cluster.Controller(decoder.Watch, filter, Documents.Encode(options))) =>
        this.decoder = decoder;

    /// <summary>Sets what is called for each object that is not terminating, on the thread pool.</summary>
    /// <remarks>
    /// It may return a <see cref="Requeue"/>, or throw a <see cref="Retry"/> or a <see cref="Permanent"/>. Anything else
    /// that it throws is logged, and the key is retried with backoff.
    /// </remarks>
    public Controller<T> Reconcile(Func<T, Context, Task> handler) => Register(Handle.Reconcile, handler);

    /// <inheritdoc cref="Reconcile(Func{T, Context, Task})"/>
    [OverloadResolutionPriority(1)]
    public Controller<T> Reconcile(Func<T, Context, Task<Requeue?>> handler) => Register(Handle.Reconcile, handler);

    /// <summary>Stores a finalizer on each object before its first reconcile.</summary>
    /// <remarks>Once the object is terminating, the handler is called until it succeeds. Then the finalizer is removed.</remarks>
    public Controller<T> Finalize(string name, Func<T, Context, Task> handler) =>
        Register(calls => Handle.AddFinalizer(name, calls), handler);

    /// <inheritdoc cref="Finalize(string, Func{T, Context, Task})"/>
    [OverloadResolutionPriority(1)]
    public Controller<T> Finalize(string name, Func<T, Context, Task<Requeue?>> handler) =>
        Register(calls => Handle.AddFinalizer(name, calls), handler);

    /// <summary>Calls a handler for each object once in each period, whether or not it fails.</summary>
    /// <remarks>The first calls are spread over the period. None overlaps its key's reconcile.</remarks>
    public Controller<T> Every(TimeSpan period, Func<T, Context, Task> handler) =>
        Register(calls => Handle.Every(Documents.Seconds(period), calls), handler);

    /// <inheritdoc cref="Every(TimeSpan, Func{T, Context, Task})"/>
    [OverloadResolutionPriority(1)]
    public Controller<T> Every(TimeSpan period, Func<T, Context, Task<Requeue?>> handler) =>
        Register(calls => Handle.Every(Documents.Seconds(period), calls), handler);

    /// <summary>Runs one long task for each object. After a failure it starts again, with backoff.</summary>
    /// <remarks>
    /// It holds no worker. Its token is cancelled before its object is finalized, and when that, its shard or the Lease
    /// goes. <see cref="Context.Latest"/> gives the object as it is now.
    /// </remarks>
    public Controller<T> Daemon(Func<T, Context, Task> handler) => Register(Handle.Daemon, handler);

    /// <inheritdoc cref="Daemon(Func{T, Context, Task})"/>
    [OverloadResolutionPriority(1)]
    public Controller<T> Daemon(Func<T, Context, Task<Requeue?>> handler) => Register(Handle.Daemon, handler);

    /// <summary>Reconciles the owner of any object of a watch whose event passes <paramref name="when"/>.</summary>
    public Controller<T> Owns<TOther>(Watch<TOther> watch, Func<Event<TOther>, bool>? when = null) where TOther : class
    {
        Handle.Owns(watch.ModelDecoder.Watch, Keep(watch.ModelDecoder.Filter(when)));
        return this;
    }

    /// <summary>Reconciles the primary objects that have the name or key of the other object in an index.</summary>
    public Controller<T> Watches<TOther>(Watch<TOther> watch, string index, Func<Event<TOther>, bool>? when = null)
        where TOther : class
    {
        Handle.Watches(watch.ModelDecoder.Watch, index, null, Keep(watch.ModelDecoder.Filter(when)));
        return this;
    }

    /// <summary>Reconciles the keys that a function gives for the other object. A bare name is in its namespace.</summary>
    public Controller<T> Watches<TOther>(
        Watch<TOther> watch, Func<TOther, IEnumerable<string>> map, Func<Event<TOther>, bool>? when = null)
        where TOther : class
    {
        Handle.Watches(watch.ModelDecoder.Watch, null, Keep(watch.ModelDecoder.Mapper(map)), Keep(watch.ModelDecoder.Filter(when)));
        return this;
    }

    /// <summary>Declares a right that no watch or <c>Owns</c> implies, for the <c>manifests</c> command.</summary>
    /// <remarks>The resource may have a subresource, as in "pods/exec". The right holds wherever the primaries are.</remarks>
    public Controller<T> Needs(string resource, params string[] verbs) => Needs(resource, verbs, null);

    /// <summary>The same in a namespace, or in all for "*".</summary>
    public Controller<T> Needs(string resource, IEnumerable<string> verbs, string? @namespace)
    {
        Handle.Needs(resource, [.. verbs], @namespace);
        return this;
    }

    private Controller<T> Register(Action<NativeCalls> add, Func<T, Context, Task> handler)
    {
        var callback = Handlers.Calling(handler, decoder);
        add(callback.Calls);
        Keep(callback);
        return this;
    }
}
