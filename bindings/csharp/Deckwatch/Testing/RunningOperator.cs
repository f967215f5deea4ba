using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch.Testing;

/// <summary>An operator at work on a fake, until this or the fake is disposed.</summary>
public sealed class RunningOperator : IAsyncDisposable
{
    private readonly NativeRunning handle;
    private readonly TaskCompletionSource stopped = new();
    private readonly Task serving;

    internal RunningOperator(NativeFakeCluster fake, Serializer serializer, Func<Cluster, Task> operate, RunningOptions? options)
    {
        // Through `this`, so that the garbage collector cannot stop an operator that nobody holds.
        var callback = TestFunction.Of("operate", () => operate(Cluster!));
        handle = fake.Running(callback.Calls, Documents.Encode(options));
        Cluster = new(handle.OperatorCluster(), serializer);
        serving = Callback.Serving([callback], () => stopped.Task);
    }

    /// <summary>The cluster that the operator was given.</summary>
    public Cluster Cluster { get; }

    /// <summary>Drains it, as SIGTERM does.</summary>
    /// <exception cref="FailingException">The operator had died, and that was not yet reported.</exception>
    public async ValueTask DisposeAsync()
    {
        try
        {
            await handle.Stop().Await().ConfigureAwait(false);
        }
        finally
        {
            stopped.TrySetResult();
            await serving.ConfigureAwait(false);
            Logging.Flush();
        }
    }

    internal async Task<RunningOperator> Started(CancellationToken cancellation)
    {
        try
        {
            await handle.Started().Await(cancellation).ConfigureAwait(false);
            return this;
        }
        catch
        {
            await DisposeAsync().AsTask().ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
            throw;
        }
    }
}
