using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>Your own readiness checks and metrics, which a run adds to the endpoints of <see cref="RunOptions.Serve"/>.</summary>
/// <remarks>A function's token is cancelled when its time is up. It is not called again while it runs.</remarks>
public sealed class Monitoring(MonitoringOptions? options = null) : Service
{
    private readonly NativeMonitoring handle = Library.NewMonitoring(Documents.Encode(options));

    /// <summary>Adds a check. False, an exception or a time-out fails /readyz with its name.</summary>
    public Monitoring Readiness(string name, Func<CancellationToken, Task<bool>> check)
    {
        var callback = new Callback(async (calls, message, cancellation) =>
            calls.AnswerVerdicts(message.Id, [await check(cancellation).ConfigureAwait(false)]));
        handle.AddCheck(name, callback.Calls);
        Keep(callback);
        return this;
    }

    /// <summary>Adds to /metrics what a function gives, in Prometheus' text format.</summary>
    /// <remarks>If it fails or runs out of time, the rest is served without it.</remarks>
    public Monitoring Metrics(Func<CancellationToken, Task<string>> render)
    {
        var callback = new Callback(async (calls, message, cancellation) =>
            calls.AnswerText(message.Id, await render(cancellation).ConfigureAwait(false)));
        handle.AddMetrics(callback.Calls);
        Keep(callback);
        return this;
    }

    internal override NativeService AsService() => handle.Service();
}
