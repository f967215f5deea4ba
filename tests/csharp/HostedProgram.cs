using Deckwatch;
using Deckwatch.Hosting;
using Deckwatch.Testing;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;

/// <summary>The hosts of ../command/test_hosting.py.</summary>
internal static class HostedProgram
{
    public static Task Generic() => Run(_ => { });

    public static Task Named() => Run(services => services.AddDeckwatch(it => it.Connect = new() { Name = "mine" }));

    public static Task Connected() => Run(services => services.AddSingleton(_ => Cluster.Connect()));

    public static Task Faked() => Run(services => services.AddSingleton(_ => new FakeCluster().Connect()));

    public static Task Failing() => Run(services => services.AddDeckwatch().AddReconciler<Reconciler, Ticket>(
        new() { Kind = "nothings.example.com", Controller = new() { Name = "nothings" } }));

    public static Task Web()
    {
        var builder = WebApplication.CreateBuilder();
        builder.WebHost.UseUrls("http://127.0.0.1:0");
        Register(builder.Services);
        return Run(builder.Build());
    }

    private static Task Run(Action<IServiceCollection> more)
    {
        var builder = Host.CreateApplicationBuilder();
        Register(builder.Services);
        more(builder.Services);
        return Run(builder.Build());
    }

    // The first three arguments name the assembly and the method.
    private static async Task Run(IHost host) => Environment.ExitCode = await host.RunCommandAsync(Environment.GetCommandLineArgs()[3..]);

    private static void Register(IServiceCollection services) => services
        .AddHostedService<Neighbour>()
        .AddDeckwatch(it => it.Run = new() { Lease = "tickets" })
        .AddWatch<Secret>(new() { Namespace = "shop" })
        .AddReconciler<Reconciler, Ticket>(new()
        {
            Controller = new() { Name = "tickets" },
            Configure = (controller, provider) =>
            {
                provider.GetRequiredService<ILogger<Reconciler>>().LogInformation("setting up");
                controller.Needs("services", "get");
            },
        });

    [Kind("example.com/v1")]
    private sealed record Ticket(int Seat);

    [Kind("v1")]
    private sealed record Secret;

    private sealed class Reconciler : IReconciler<Ticket>
    {
        public Task<Requeue?> ReconcileAsync(Ticket ticket, Context ctx)
        {
            ctx.Log.Info($"reconciled seat {ticket.Seat}");
            return Task.FromResult<Requeue?>(null);
        }
    }

    private sealed class Neighbour : IHostedService
    {
        public Neighbour() => Console.WriteLine("the neighbour is made");

        public Task StartAsync(CancellationToken cancellationToken) => Console.Out.WriteLineAsync("the neighbour starts");

        public Task StopAsync(CancellationToken cancellationToken) => Console.Out.WriteLineAsync("the neighbour stops");
    }
}
