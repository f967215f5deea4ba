using Microsoft.Extensions.Diagnostics.HealthChecks;

namespace Deckwatch.Hosting;

/// <summary>Fails for the reasons that it is given, if there are any.</summary>
internal abstract class ReasonsCheck(Func<string[]> find) : IHealthCheck
{
    public Task<HealthCheckResult> CheckHealthAsync(HealthCheckContext context, CancellationToken cancellationToken) =>
        Task.FromResult(find() is { Length: > 0 } reasons
            ? new HealthCheckResult(context.Registration.FailureStatus, string.Join('\n', reasons))
            : HealthCheckResult.Healthy());
}

/// <summary>As /healthz: it fails only where a restart helps, and so not while the API server is away.</summary>
internal sealed class LivenessCheck(Cluster cluster, HostedRun run)
    : ReasonsCheck(() => run.ExecuteTask is { IsFaulted: true } ? ["the run has failed"] : cluster.NotLiveReasons);

/// <summary>As /readyz. A standby is ready.</summary>
internal sealed class ReadinessCheck(Cluster cluster, HostedRun run)
    : ReasonsCheck(() => run.IsRunning ? cluster.NotReadyReasons : ["deckwatch is not running"]);
