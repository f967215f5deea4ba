using System.Runtime.CompilerServices;
using System.Text.Json;
using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>Returned by a handler that wants another call, whether or not anything changes.</summary>
/// <param name="After">How long from now.</param>
public sealed record Requeue(TimeSpan After = default)
{
    /// <summary>How long from now.</summary>
    public TimeSpan After { get; } =
        After >= TimeSpan.Zero ? After : throw Failure.Invalid($"Requeue takes zero or more time, not {After}");
}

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
}

/// <inheritdoc/>
public sealed class Controller<T> : Controller where T : class
{
    private readonly ModelDecoder<T> decoder;

    internal Controller(NativeCluster cluster, ModelDecoder<T> decoder, ControllerOptions? options, Func<Event<T>, bool>? when)
        : base(decoder.Filter(when), filter => cluster.Controller(decoder.Watch, filter, Documents.Encode(options))) =>
        this.decoder = decoder;

    /// <summary>Sets what is called for each object that is not terminating, on the thread pool.</summary>
    /// <remarks>It may return a <see cref="Requeue"/>. What it throws is logged, and the key is retried with backoff.</remarks>
    public Controller<T> Reconcile(Func<T, Context, Task> handler) => Register(null, handler);

    /// <inheritdoc cref="Reconcile(Func{T, Context, Task})"/>
    [OverloadResolutionPriority(1)]
    public Controller<T> Reconcile(Func<T, Context, Task<Requeue?>> handler) => Register(null, handler);

    /// <summary>Stores a finalizer on each object before its first reconcile.</summary>
    /// <remarks>Once the object is terminating, the handler is called until it succeeds. Then the finalizer is removed.</remarks>
    public Controller<T> Finalize(string name, Func<T, Context, Task> handler) => Register(name, handler);

    /// <inheritdoc cref="Finalize(string, Func{T, Context, Task})"/>
    [OverloadResolutionPriority(1)]
    public Controller<T> Finalize(string name, Func<T, Context, Task<Requeue?>> handler) => Register(name, handler);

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

    private static bool IsExcused(Exception thrown, NativeContext context) => thrown switch
    {
        OperationCanceledException => context.IsCancelled(),
        DeckwatchException error => context.Excuses(JsonNamingPolicy.SnakeCaseLower.ConvertName(error.Kind.ToString())),
        _ => false,
    };

    private Controller<T> Register(string? finalizer, Func<T, Context, Task> handler)
    {
        var callback = new Callback((message, cancellation) => Answer(handler, message.Objects[0], message.Context!, cancellation));
        Handle.SetHandler(finalizer, callback.Calls);
        Keep(callback);
        return this;
    }

    private async Task<string> Answer(
        Func<T, Context, Task> handler, NativeRow row, NativeContext context, CancellationToken cancellation)
    {
        if (decoder.Fit(row) is not { } primary)
        {
            return "false";
        }
        try
        {
            // The process may have been frozen since the core asked.
            var call = context.IsCancelled()
                ? throw new OperationCanceledException()
                : handler(primary, new Context(context, primary, row, cancellation));
            await call.ConfigureAwait(false);
            return call is Task<Requeue?> { Result: { } again } ? Documents.Encode(again.After) : "null";
        }
        catch (Exception thrown) when (!IsExcused(thrown, context))
        {
            Logging.Write(LogSeverity.Error, $"{context.Describe()} failed on attempt {context.Attempt()}", thrown);
            throw;
        }
    }
}
