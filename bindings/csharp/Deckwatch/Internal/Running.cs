using System.Runtime.InteropServices;
using Deckwatch.Interop;

namespace Deckwatch.Internal;

/// <summary>Keeps controllers and elections going.</summary>
internal static class Running
{
    public static async Task Run(
        NativeCluster cluster, Serializer serializer, Service[] services, RunOptions? options, CancellationToken cancellation)
    {
        Array.ForEach(services, it => it.Serializer = serializer);
        var running = cluster.Run([.. services.Select(it => it.AsService())], Documents.Encode(options));
        var signals = 0;
        using var terminate = On(PosixSignal.SIGTERM);
        using var interrupt = On(PosixSignal.SIGINT);
        using var cancelled = cancellation.Register(Stop);
        try
        {
            var callbacks = services.SelectMany(it => it.Callbacks);
            await Callback.Serving(callbacks, () => running.Await(CancellationToken.None)).ConfigureAwait(false);
        }
        finally
        {
            Logging.Flush();
        }

        // The first signal stops the run. A second one does what it would without us.
        PosixSignalRegistration? On(PosixSignal signal) => options?.Signals != true ? null
            : PosixSignalRegistration.Create(signal, context =>
            {
                context.Cancel |= Interlocked.Increment(ref signals) == 1;
                Stop();
            });

        void Stop()
        {
            try
            {
                running.Operation.Stop();
            }
            catch (ObjectDisposedException)
            {
                // It has just ended by itself.
            }
        }
    }

    public static async Task Lead(
        NativeCluster cluster,
        string lease,
        Func<Leadership, CancellationToken, Task> body,
        ElectionOptions? options,
        CancellationToken cancellation)
    {
        var term = cluster.Leader(lease, Documents.Encode(options));
        try
        {
            await term.Won().Await(cancellation).ConfigureAwait(false);
            await Hold(term, body, cancellation).ConfigureAwait(false);
        }
        finally
        {
            await term.Release().Await(CancellationToken.None).ConfigureAwait(false);
        }
    }

    private static async Task Hold(
        NativeLeadership term, Func<Leadership, CancellationToken, Task> body, CancellationToken cancellation)
    {
        using var stop = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
        var loss = term.Lost().Await(CancellationToken.None);
        var work = Task.Run(() => body(new Leadership(term), stop.Token), CancellationToken.None);
        if (await Task.WhenAny(work, loss).ConfigureAwait(false) == loss)
        {
            await stop.CancelAsync().ConfigureAwait(false);
        }
        await work.ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        // The release ends that wait with an error too, which must not go unobserved.
        _ = loss.ContinueWith(static it => it.Exception, TaskScheduler.Default);
        await (work.IsFaulted || term.IsLeading() ? work : loss).ConfigureAwait(false);
    }
}
