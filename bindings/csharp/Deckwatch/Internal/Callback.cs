using System.Collections.Concurrent;
using Deckwatch.Interop;

namespace Deckwatch.Internal;

/// <summary>One function of the user's, which answers through the core's end, on the thread pool.</summary>
internal sealed class Callback(Func<NativeCalls, NativeCallMessage, CancellationToken, Task> answer)
{
    /// <summary>The core's end.</summary>
    public NativeCalls Calls { get; } = Library.NewCalls();

    /// <summary>Serves <paramref name="callbacks"/> for as long as <paramref name="body"/> runs.</summary>
    public static async Task Serving(IEnumerable<Callback> callbacks, Func<Task> body)
    {
        using var stop = new CancellationTokenSource();
        var servers = callbacks.Select(it => it.Serve(stop.Token)).ToList();
        try
        {
            await body().ConfigureAwait(false);
        }
        finally
        {
            await stop.CancelAsync().ConfigureAwait(false);
            await Task.WhenAll(servers).ConfigureAwait(false);
        }
    }

    /// <summary>Answers each call, until the core has no more. It waits for none that ignores cancellation.</summary>
    public async Task Serve(CancellationToken stop = default)
    {
        var running = new ConcurrentDictionary<long, CancellationTokenSource>();
        Calls.Resume();
        try
        {
            while (true)
            {
                foreach (var message in Calls.Take())
                {
                    if (message.Start)
                    {
                        var cancellation = (running[message.Id] = new()).Token;
                        _ = Task.Run(() => Reply(message, running, cancellation), CancellationToken.None);
                    }
                    else
                    {
                        _ = running.GetValueOrDefault(message.Id)?.CancelAsync();
                    }
                }
                await Calls.Ready().Await(stop).ConfigureAwait(false);
            }
        }
        catch (Exception end) when (end is ClosedException or OperationCanceledException)
        {
            Calls.Pause();
            foreach (var cancellation in running.Values)
            {
                _ = cancellation.CancelAsync();
            }
        }
    }

    private async Task Reply(
        NativeCallMessage message, ConcurrentDictionary<long, CancellationTokenSource> running, CancellationToken cancellation)
    {
        try
        {
            await answer(Calls, message, cancellation).ConfigureAwait(false);
        }
        catch (Exception thrown)
        {
            Calls.Fail(message.Id, $"{thrown.GetType().Name}: {thrown.Message}");
        }
        finally
        {
            running.TryRemove(message.Id, out _);
        }
    }
}
