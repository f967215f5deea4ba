using Deckwatch.Interop;
using Microsoft.AspNetCore.Hosting.Server;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;
using Microsoft.Extensions.Logging.Console;
using Microsoft.Extensions.Options;

namespace Deckwatch.Hosting;

/// <summary>Runs a host, or describes it, on the cluster that the command's arguments choose.</summary>
internal sealed class HostedCommand(IServiceProvider provider, IOptions<DeckwatchOptions> options)
{
    // In ASP.NET Core's images, the web server has the command's usual 8080.
    private const string BesideWebServer = ":8081";

    /// <summary>The command's cluster, which the host then uses in place of its own.</summary>
    public Cluster? Cluster { get; private set; }

    public async Task<int> Run(IHost host, string[] args)
    {
        var code = await Command.Run(args, Operate, options.Value.Connect.Serializer).ConfigureAwait(false);
        // That is where a run that fails leaves its code.
        return code == 0 ? Environment.ExitCode : code;

        Task Operate(Cluster cluster, NativeInvocation invocation)
        {
            Adopt(cluster, invocation.ChoosesLogs());
            return invocation.PrintsManifests() ? Describe(cluster) : host.RunAsync();
        }
    }

    private void Adopt(Cluster cluster, bool commandLogs)
    {
        if (options.Value.Connect with { Serializer = null } != new ConnectOptions())
        {
            throw Failure.Invalid("the command connects by its arguments, so Connect may set only Serializer; give each controller a Name of its own");
        }
        var handler = Logging.Handler;
        provider.GetRequiredService<LogBridge>();
        if (commandLogs)
        {
            Logging.Handler = handler;
        }
        Cluster = cluster;
        if (provider.GetRequiredService<Cluster>() != cluster)
        {
            throw Failure.Invalid("the host has a Cluster already; register none, and resolve none before RunCommandAsync");
        }
    }

    private Task Describe(Cluster cluster)
    {
        // The console logger took hold of stdout when the host was built, and the YAML goes there.
        provider.GetRequiredService<IOptionsMonitor<ConsoleLoggerOptions>>().CurrentValue.LogToStandardErrorThreshold = LogLevel.Trace;
        var run = options.Value.Run;
        var servesWeb = provider.GetService<IServiceProviderIsService>()?.IsService(typeof(IServer)) == true;
        var serve = run.Serve ?? (servesWeb ? BesideWebServer : null);
        return cluster.RunAsync(provider.GetRequiredService<HostedRun>().SetUp(), run with { Serve = serve, Signals = false });
    }
}
