using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>A cache of the objects that a query selects, kept current through any fault. Any thread may use it.</summary>
/// <remarks>
/// After faults end it holds exactly what the server holds; until then <see cref="Health"/> says why not. Before the
/// first sync, reads throw. They never answer "empty". Each read gives values of its own.
/// </remarks>
public sealed class Watch<T> : Handle where T : class
{
    private readonly NativeWatch handle;

    internal Watch(NativeWatch handle, Model<T>? model, CacheOptions? options, Serializer? serializer = null)
    {
        this.handle = handle;
        serializer ??= Serializer.Default;
        ModelDecoder = new(handle, model ?? serializer.ModelOf<T>(), serializer, options?.OnInvalid);
        if (ModelDecoder.ReportsMisfits)
        {
            // Every object is then decoded, whether or not anybody reads it.
            new Subscription<T>(ModelDecoder, handle.SubscribeForMisfits(), hearsAll: true).Listen(_ => Task.CompletedTask);
        }
    }

    /// <summary>Whether the cache is current, and if not, why.</summary>
    public Health Health => new(handle.Health());

    /// <summary>How many objects it holds.</summary>
    public int Count
    {
        get
        {
            JudgeAll();
            return ModelDecoder.FitsAll ? handle.Count() : handle.CountFitting();
        }
    }

    internal ModelDecoder<T> ModelDecoder { get; }

    /// <summary>Waits for the first whole listing.</summary>
    /// <remarks>
    /// It throws at once on a bad selector, an unknown kind or a refusal, and at its time-out with the last cause. The
    /// watch goes on trying either way.
    /// </remarks>
    public async Task SyncedAsync(TimeSpan? timeout = null, CancellationToken cancellationToken = default)
    {
        await handle.Synced(Documents.Seconds(timeout)).Await(cancellationToken).ConfigureAwait(false);
        if (ModelDecoder.ReportsMisfits)
        {
            JudgeAll();
        }
    }

    /// <summary>The object of this name or key. With no namespace, it is in the watch's only one.</summary>
    public T? Get(string name, string? @namespace = null) => ModelDecoder.Fit(handle.Get(name, @namespace));

    /// <summary>The objects in a namespace, or in all, that have these labels, sorted by key.</summary>
    public IReadOnlyList<T> List(string? @namespace = null, string? labels = null) =>
        ModelDecoder.Fitting(handle.List(@namespace, Documents.Encode(labels ?? "")));

    /// <summary>The objects that have a value in the named index, sorted by key.</summary>
    public IReadOnlyList<T> Lookup(string index, object value) => ModelDecoder.Fitting(handle.Lookup(index, Documents.Scalar(value)));

    /// <summary>A live map from what a function returns to the objects that gave it. Null leaves an object out.</summary>
    public Groups<TKey, T> GroupBy<TKey>(Func<T, TKey?> classify) where TKey : notnull =>
        GroupByEach<TKey>(it => classify(it) is { } group ? [group] : []);

    /// <summary>As <see cref="GroupBy"/>, with any number of groups for each object.</summary>
    public Groups<TKey, T> GroupByEach<TKey>(Func<T, IEnumerable<TKey>> classify) where TKey : notnull => new(ModelDecoder, classify);

    /// <summary>Starts a subscription now, whether or not the watch has synced.</summary>
    public Subscription<T> Subscribe(SubscribeOptions? options = null) =>
        new(ModelDecoder, handle.Subscribe(Documents.Encode(options)), hearsAll: options?.Initial != false);

    /// <summary>Calls back with each event, in order, on the thread pool. What the callback throws is logged.</summary>
    public Listener OnEvent(Func<Event<T>, Task> callback, SubscribeOptions? options = null) =>
        Subscribe(options).Listen(callback);

    /// <inheritdoc cref="OnEvent(Func{Event{T}, Task}, SubscribeOptions?)"/>
    public Listener OnEvent(Action<Event<T>> callback, SubscribeOptions? options = null) =>
        Subscribe(options).Listen(AsAsync(callback));

    /// <summary>Its events for Rx. Each observer gets a subscription of its own, which completes when the watch is closed.</summary>
    public IObservable<Event<T>> Observe(SubscribeOptions? options = null) => new Observable(this, options);

    /// <summary>Frees the cache and ends its subscriptions.</summary>
    public override void Dispose() => handle.Close();

    /// <summary>What is watched, in words.</summary>
    public override string ToString() => handle.Describe();

    private static Func<Event<T>, Task> AsAsync(Action<Event<T>> callback) => next =>
    {
        callback(next);
        return Task.CompletedTask;
    };

    private void JudgeAll()
    {
        // An object that another thread is still trying counts as fitting, so wait for that thread.
        lock (ModelDecoder)
        {
            Array.ForEach(ModelDecoder.FitsAll ? [] : handle.Unjudged(), key => Get(key));
        }
    }

    private sealed class Observable(Watch<T> watch, SubscribeOptions? options) : IObservable<Event<T>>
    {
        public IDisposable Subscribe(IObserver<Event<T>> observer)
        {
            try
            {
                return watch.Subscribe(options).Listen(AsAsync(observer.OnNext), End);
            }
            catch (ClosedException)
            {
                observer.OnCompleted();
                // Disposing a closed watch does nothing.
                return watch;
            }

            void End(DeckwatchException? error)
            {
                if (error is null)
                {
                    observer.OnCompleted();
                }
                else
                {
                    observer.OnError(error);
                }
            }
        }
    }
}
