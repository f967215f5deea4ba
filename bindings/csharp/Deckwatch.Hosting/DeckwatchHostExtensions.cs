using Deckwatch;
using Deckwatch.Hosting;
using Microsoft.Extensions.DependencyInjection;

namespace Microsoft.Extensions.Hosting;

/// <summary>Gives a host deckwatch's command.</summary>
public static class DeckwatchHostExtensions
{
    /// <summary>As <see cref="Command.RunAsync"/>, in place of the host's <c>RunAsync</c>. It gives the exit code.</summary>
    /// <remarks><c>run</c> runs the host. <c>manifests</c> starts none of its services, and touches no cluster.</remarks>
    public static Task<int> RunCommandAsync(this IHost host, string[] args) =>
        (host.Services.GetService<HostedCommand>() ?? throw Failure.Invalid("RunCommandAsync needs services.AddDeckwatch()"))
            .Run(host, args);
}
