using System.Collections.Concurrent;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using Deckwatch.Interop;

namespace Deckwatch.Internal;

/// <summary>Waits for the core's futures, which are polled here and tell a notifier when they can go on.</summary>
internal static class Waiting
{
    private static readonly ConcurrentDictionary<long, TaskCompletionSource> Waiters = new();
    private static readonly NativeNotifier Notifier = Attended(Library.BlockingNotifier());
    private static long lastToken;

    /// <summary>The outcome. Cancelling gives the call up.</summary>
    public static async Task<T> Await<T>(this Pending<T> pending, CancellationToken cancellation = default)
    {
        using (pending.Operation.Raw)
        {
            var token = Interlocked.Increment(ref lastToken);
            try
            {
                while (true)
                {
                    cancellation.ThrowIfCancellationRequested();
                    var woken = Waiters[token] = new(TaskCreationOptions.RunContinuationsAsynchronously);
                    if (pending.Operation.Poll(Notifier, token) is [var outcome])
                    {
                        return pending.Convert(outcome);
                    }
                    await woken.Task.WaitAsync(cancellation).ConfigureAwait(false);
                }
            }
            finally
            {
                Waiters.TryRemove(token, out _);
            }
        }
    }

    // A thread of ours waits at the notifier, so that none of the core's ever enters the runtime.
    private static NativeNotifier Attended(NativeNotifier notifier)
    {
        new Thread(() => Listen(notifier)) { IsBackground = true, Name = "deckwatch-notifier" }.UnsafeStart();
        return notifier;
    }

    private static void Listen(NativeNotifier notifier)
    {
        while (true)
        {
            foreach (var token in notifier.Take())
            {
                Waiters.GetValueOrDefault(token)?.TrySetResult();
            }
        }
    }
}

/// <summary>Reads one mailbox. Every wait comes before the take, so that a cancellation finds nothing in hand.</summary>
internal sealed class Receiver<T>(Func<double?, Pending<object?>> ready, Func<T?> take) where T : class
{
    public async ValueTask<T> Next(TimeSpan? timeout, CancellationToken cancellation)
    {
        var began = Stopwatch.GetTimestamp();
        while (true)
        {
            cancellation.ThrowIfCancellationRequested();
            if (take() is { } item)
            {
                return item;
            }
            var left = Documents.Seconds(timeout) - Stopwatch.GetElapsedTime(began).TotalSeconds;
            await ready(left).Await(cancellation).ConfigureAwait(false);
        }
    }

    public async IAsyncEnumerable<T> All([EnumeratorCancellation] CancellationToken cancellation = default)
    {
        while (true)
        {
            T item;
            try
            {
                item = await Next(null, cancellation).ConfigureAwait(false);
            }
            catch (ClosedException)
            {
                yield break;
            }
            yield return item;
        }
    }
}
