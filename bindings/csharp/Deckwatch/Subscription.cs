using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>A watch's history from the moment of subscribing, with no gap or repeat.</summary>
/// <remarks>
/// Enumeration ends when it, its watch or its cluster is closed. Each event is delivered once: an enumeration that is
/// cancelled or left loses none, and the next one goes on from there. It is for one reader at a time;
/// a <see cref="WorkQueue"/> feeds several.
/// </remarks>
public sealed class Subscription<T> : Handle, IAsyncEnumerable<Event<T>> where T : class
{
    private readonly ModelDecoder<T> decoder;
    private readonly NativeSubscription handle;
    private readonly HashSet<string>? hidden;
    private readonly Queue<NativeEvent> batch = new();
    private readonly Receiver<Event<T>> receiver;

    internal Subscription(ModelDecoder<T> decoder, NativeSubscription handle, bool hearsAll)
    {
        (this.decoder, this.handle, hidden) = (decoder, handle, hearsAll ? [] : null);
        receiver = new(handle.Ready, TakeNow);
    }

    /// <summary>The next event.</summary>
    /// <exception cref="DeadlineException">None came in time.</exception>
    /// <exception cref="ClosedException">None can come any more.</exception>
    public ValueTask<Event<T>> NextAsync(TimeSpan? timeout = null, CancellationToken cancellationToken = default) =>
        receiver.Next(timeout, cancellationToken);

    /// <inheritdoc/>
    public IAsyncEnumerator<Event<T>> GetAsyncEnumerator(CancellationToken cancellationToken = default) =>
        receiver.All(cancellationToken).GetAsyncEnumerator(cancellationToken);

    /// <summary>Drops the unread events and ends the enumeration.</summary>
    public override void Dispose()
    {
        handle.Close();
        lock (batch)
        {
            batch.Clear();
        }
    }

    /// <summary>Calls back until the end. A fault is logged and waited out, unless somebody wants the end told.</summary>
    internal Listener Listen(Func<Event<T>, Task> callback, Action<DeckwatchException?>? onEnd = null)
    {
        handle.Listen(hearsErrors: onEnd is not null);
        var listener = new Listener(this);
        _ = Task.Run(async () =>
        {
            var end = await Deliver(callback).ConfigureAwait(false);
            Dispose();
            try
            {
                if (!listener.IsDisposed)
                {
                    onEnd?.Invoke(end is ClosedException ? null : end);
                }
            }
            catch (Exception thrown)
            {
                Logging.Write(LogSeverity.Error, "an observer failed at the end of its events", thrown);
            }
        });
        return listener;
    }

    private async Task<DeckwatchException> Deliver(Func<Event<T>, Task> callback)
    {
        while (true)
        {
            Event<T>? next = null;
            try
            {
                next = await NextAsync().ConfigureAwait(false);
                await callback(next).ConfigureAwait(false);
            }
            catch (DeckwatchException error) when (next is null)
            {
                return error;
            }
            catch (Exception thrown)
            {
                Logging.Write(LogSeverity.Error, $"a callback failed on {next}", thrown);
            }
        }
    }

    private Event<T>? TakeNow()
    {
        lock (batch)
        {
            while (true)
            {
                if (batch.Count == 0)
                {
                    Array.ForEach(handle.TakeBatch(), batch.Enqueue);
                }
                if (!batch.TryDequeue(out var raw))
                {
                    return null;
                }
                if (decoder.Event(raw, hidden) is { } visible)
                {
                    return visible;
                }
            }
        }
    }
}

/// <summary>A callback that hears a watch's events until this or the watch is closed.</summary>
public sealed class Listener : Handle
{
    private readonly Handle subscription;
    private volatile bool disposed;

    internal Listener(Handle subscription) => this.subscription = subscription;

    internal bool IsDisposed => disposed;

    /// <summary>Stops calling back. A call that is running finishes.</summary>
    public override void Dispose()
    {
        disposed = true;
        subscription.Dispose();
    }
}
