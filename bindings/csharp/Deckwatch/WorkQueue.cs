using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>Keys that wait for any number of workers, each of which enumerates this.</summary>
/// <remarks>
/// No key is with two workers at once, and any number of adds meanwhile cause one more turn. Changes go ahead of the
/// initial list and of resyncs. Cancelling a wait loses no key.
/// </remarks>
public sealed class WorkQueue : Handle, IAsyncEnumerable<Work>
{
    private readonly NativeQueue handle;
    private readonly Dictionary<int, Func<NativeEvent, Event?>> decoders = [];
    private readonly Receiver<Work> receiver;

    internal WorkQueue(NativeQueue handle)
    {
        this.handle = handle;
        receiver = new(handle.Ready, () => handle.Take() is { } turn ? new Work(turn, Decode) : null);
    }

    /// <summary>How many keys are due and wait for a worker.</summary>
    public int Count => handle.Depth();

    /// <summary>Adds a key once <paramref name="after"/> has passed. Of several delays, the first to end counts.</summary>
    public void Add(string key, TimeSpan after = default) => handle.Add(key, Documents.Seconds(after));

    /// <summary>Adds the key of each event that passes <paramref name="when"/>, along with the event.</summary>
    public void Feed<T>(Watch<T> watch, FeedOptions? options = null, Func<Event<T>, bool>? when = null) where T : class
    {
        var filter = watch.ModelDecoder.Filter(when);
        lock (decoders)
        {
            decoders[handle.Feed(watch.ModelDecoder.Watch, filter?.Calls, Documents.Encode(options))] = it => watch.ModelDecoder.Event(it);
        }
        _ = filter?.Serve();
    }

    /// <summary>The next key.</summary>
    /// <exception cref="DeadlineException">None came in time.</exception>
    /// <exception cref="ClosedException">The queue is closed and drained.</exception>
    public ValueTask<Work> NextAsync(TimeSpan? timeout = null, CancellationToken cancellationToken = default) =>
        receiver.Next(timeout, cancellationToken);

    /// <inheritdoc/>
    public IAsyncEnumerator<Work> GetAsyncEnumerator(CancellationToken cancellationToken = default) =>
        receiver.All(cancellationToken).GetAsyncEnumerator(cancellationToken);

    /// <summary>Takes no more keys, and drops the delayed ones. Those in line are still handed out.</summary>
    public override void Dispose() => handle.Close();

    private Event? Decode(int feed, NativeEvent raw)
    {
        lock (decoders)
        {
            return decoders[feed](raw);
        }
    }
}

/// <summary>One worker's turn with one key. No other gets the key until it ends, best through <see cref="RunAsync"/>.</summary>
public sealed class Work
{
    private readonly NativeTurn turn;
    private readonly Func<int, NativeEvent, Event?> decode;

    internal Work(NativeTurn turn, Func<int, NativeEvent, Event?> decode) => (this.turn, this.decode) = (turn, decode);

    /// <summary>The key.</summary>
    public string Key => turn.Key;

    /// <summary>1, plus the failures since the key was last done.</summary>
    public int Attempt => turn.Attempt;

    /// <summary>All of the key's events since it was last done. Each is an <see cref="Event{T}"/> of its watch's model.</summary>
    public IReadOnlyList<Event> Events => field ??= [.. turn.Feeds.Zip(turn.Events, decode).OfType<Event>()];

    /// <summary>Calls <paramref name="body"/>, and is done when that is. What it throws is logged, and the key retried.</summary>
    public async Task RunAsync(Func<Task> body)
    {
        try
        {
            await body().ConfigureAwait(false);
            Done();
        }
        catch (Exception thrown)
        {
            Retry();
            Logging.Write(LogSeverity.Error, $"attempt {Attempt} at {Key} failed", thrown);
        }
    }

    /// <summary>Ends the turn, and forgets the key's events and failures. Only the first ending counts.</summary>
    public void Done() => turn.Work.Done();

    /// <summary>As <see cref="Done"/>, and the key comes again.</summary>
    public void Requeue(TimeSpan after) => turn.Work.Requeue(Documents.Seconds(after));

    /// <summary>Ends the turn as a failure. The key comes again after its backoff, with its events.</summary>
    public void Retry() => turn.Work.Retry();
}
