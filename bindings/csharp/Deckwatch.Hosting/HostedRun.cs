using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Options;

namespace Deckwatch.Hosting;

/// <summary>The cluster's run, which starts and drains with the host.</summary>
internal sealed class HostedRun(IServiceProvider provider, IOptions<DeckwatchOptions> options) : BackgroundService
{
    private Service[] services = [];

    public bool IsRunning => ExecuteTask is { IsCompleted: false };

    public override Task StartAsync(CancellationToken cancellationToken)
    {
        // Here, so that a mistake in the set-up fails the host's start.
        services = SetUp();
        return base.StartAsync(cancellationToken);
    }

    /// <summary>Opens the watches, and makes what is to run.</summary>
    public Service[] SetUp()
    {
        provider.GetRequiredService<LogBridge>();
        provider.GetRequiredService<Cluster>();
        provider.GetServices<InjectedWatch>();
        return [.. provider.GetServices<Service>()];
    }

    protected override async Task ExecuteAsync(CancellationToken stoppingToken)
    {
        try
        {
            var run = options.Value.Run with { Signals = false };
            await provider.GetRequiredService<Cluster>().RunAsync(services, run, stoppingToken).ConfigureAwait(false);
        }
        catch (Exception)
        {
            // The host logs it and stops, but would tell the kubelet that all went well.
            Environment.ExitCode = 1;
            throw;
        }
    }
}
