using Deckwatch;
using Deckwatch.Hosting;
using Microsoft.Extensions.DependencyInjection.Extensions;
using Microsoft.Extensions.Options;

namespace Microsoft.Extensions.DependencyInjection;

/// <summary>Adds deckwatch to a host.</summary>
public static class DeckwatchServiceCollectionExtensions
{
    /// <summary>Registers a <see cref="Cluster"/>, runs its reconcilers with the host, and logs to <c>ILogger</c>.</summary>
    /// <remarks>It also adds two health checks, with the tags "live" and "ready". It may be called more than once.</remarks>
    public static DeckwatchBuilder AddDeckwatch(this IServiceCollection services, Action<DeckwatchOptions>? configure = null)
    {
        services.AddOptions<DeckwatchOptions>().Configure(configure ?? (_ => { }));
        if (services.Any(it => it.ServiceType == typeof(HostedRun)))
        {
            return new(services);
        }
        services.AddLogging().AddSingleton<LogBridge>().AddSingleton<HostedRun>().AddSingleton<HostedCommand>();
        services.TryAddSingleton(provider =>
        {
            // First, so that it hears what connecting logs.
            provider.GetRequiredService<LogBridge>();
            return provider.GetRequiredService<HostedCommand>().Cluster
                ?? Cluster.Connect(provider.GetRequiredService<IOptions<DeckwatchOptions>>().Value.Connect);
        });
        services.AddHostedService(provider => provider.GetRequiredService<HostedRun>());
        services.AddHealthChecks()
            .AddCheck<LivenessCheck>("deckwatch-live", tags: ["live"])
            .AddCheck<ReadinessCheck>("deckwatch-ready", tags: ["ready"]);
        return new(services);
    }
}
