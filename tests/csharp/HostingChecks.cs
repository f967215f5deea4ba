using System.Collections.Concurrent;
using ClientShapes;
using Deckwatch;
using Deckwatch.Hosting;
using Deckwatch.Testing;
using Microsoft.Extensions.Configuration;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Diagnostics.HealthChecks;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;
using static Checking;

/// <summary>Deckwatch.Hosting, in a generic host.</summary>
internal static class HostingChecks
{
    private static readonly ConcurrentQueue<string> Lines = new();
    private static readonly TaskCompletionSource Release = Signal();

    public static async Task AReconcilerHasAScopeAndALoggerAndDrainsWithTheHost()
    {
        using var user = Cluster.Connect();
        var here = new WatchOptions { Namespace = user.Namespace };
        var builder = Builder();
        builder.Configuration.AddInMemoryCollection([new("Deckwatch:Run:Lease", "hosted"), new("Deckwatch:Connect:Name", "hosted")]);
        builder.Services
            .AddDeckwatch(builder.Configuration.GetSection("Deckwatch").Bind)
            .AddWatch<V1Service>(here)
            .AddReconciler<Reconciler, Wheel>(new() { Watch = here, Controller = new() { Name = "wheels" }, Finalizer = "example.com/brake" });
        using var host = builder.Build();
        Equal(HealthStatus.Unhealthy, (await Check(host, "ready")).Status);
        await host.StartAsync();

        var wheels = user.Resource("flywheels");
        await wheels.CreateAsync(Flywheel("a"));
        await Until(() => Lines.Contains($"[Controller:wheels Key:{user.Namespace}/a] reconciled with 0 services"));
        await wheels.DeleteAsync("a");
        await Until(() => Lines.Contains($"[Controller:wheels Key:{user.Namespace}/a] finalized"));
        Equal((HealthStatus.Healthy, HealthStatus.Healthy), ((await Check(host, "ready")).Status, (await Check(host, "live")).Status));

        await wheels.CreateAsync(Flywheel("slow"));
        await Until(() => Lines.Any(it => it.EndsWith("waiting")));
        var stopping = host.StopAsync();
        await Until(() => host.Services.GetRequiredService<IHostApplicationLifetime>().ApplicationStopping.IsCancellationRequested);
        Require(!stopping.IsCompleted);
        Release.SetResult();
        await stopping;
        Equal("yes", (string?)(await wheels.PatchAsync("slow", """{"metadata": {"finalizers": null}}"""))["status"]!["drained"]);
        Equal("", (string?)(await user.Resource("leases").GetAsync("hosted"))["spec"]!["holderIdentity"] ?? "");
        Require(Unit.Made >= 3 && Unit.Made == Unit.Disposed);
    }

    public static async Task AnOutageFailsReadinessAndNotLiveness()
    {
        using var fake = new FakeCluster();
        var builder = Builder();
        builder.Services.AddSingleton(_ => fake.Connect()).AddDeckwatch().AddWatch<V1Service>();
        builder.Services.AddDeckwatch();
        using (var host = builder.Build())
        {
            await host.StartAsync();
            await Until(() => Check(host, "ready").Result.Status == HealthStatus.Healthy);
            using (fake.Disconnected())
            {
                await Until(() => Check(host, "ready").Result.Description?.Contains("is retrying") == true);
                Equal(HealthStatus.Healthy, (await Check(host, "live")).Status);
            }
            await host.StopAsync();
        }
        Equal(null, Logging.Handler);
    }

    public static async Task ARunThatFailsStopsTheHostWithAnExitCode()
    {
        var builder = Builder();
        builder.Services.AddDeckwatch().AddReconciler<Reconciler, Wheel>(new() { Kind = "nothings.example.com", Finalizer = "example.com/brake" });
        await builder.Build().RunAsync().ContinueWith(it => it.Exception).WaitAsync(Patience);
        Equal(1, Environment.ExitCode);
        Require(Lines.Any(it => it.Contains("nothings.example.com")));
        Environment.ExitCode = 0;
        await Refused(() => Task.FromResult(new ServiceCollection().AddDeckwatch().AddReconciler<Reconciler, Wheel>()), "Reconciler", "Finalizer");
    }

    private static HostApplicationBuilder Builder()
    {
        var builder = Host.CreateEmptyApplicationBuilder(null);
        builder.ConfigureContainer(new DefaultServiceProviderFactory(new() { ValidateScopes = true }));
        builder.Logging.AddProvider(new Recorder());
        builder.Services.AddScoped<Unit>();
        return builder;
    }

    private static async Task<HealthReportEntry> Check(IHost host, string tag) =>
        (await host.Services.GetRequiredService<HealthCheckService>().CheckHealthAsync(it => it.Tags.Contains(tag))).Entries.Values.Single();

    [Kind("csharp.example.com/v1", Name = "Flywheel")]
    private sealed record Wheel(V1ObjectMeta Metadata);

    private sealed class Reconciler(ILogger<Reconciler> logger, Watch<V1Service> services, Unit unit) : IReconciler<Wheel>, IFinalizer<Wheel>
    {
        public async Task<Requeue?> ReconcileAsync(Wheel wheel, Context ctx)
        {
            unit.Use();
            if (wheel.Metadata.Name == "slow")
            {
                logger.LogInformation("waiting");
                await Release.Task;
                await ctx.StatusAsync(new { drained = "yes" });
            }
            logger.LogInformation("reconciled with {Count} services", services.Count);
            return null;
        }

        public Task<Requeue?> FinalizeAsync(Wheel wheel, Context ctx)
        {
            unit.Use();
            ctx.Log.Info("finalized");
            return Task.FromResult<Requeue?>(null);
        }
    }

    /// <summary>A scoped service, which one call alone may use.</summary>
    private sealed class Unit : IAsyncDisposable
    {
        public static int Made, Disposed;
        private int uses;

        public Unit() => Interlocked.Increment(ref Made);

        public void Use() => Equal(1, ++uses);

        public ValueTask DisposeAsync()
        {
            Interlocked.Increment(ref Disposed);
            return ValueTask.CompletedTask;
        }
    }

    private sealed class Recorder : ILoggerProvider, ILogger, ISupportExternalScope
    {
        private IExternalScopeProvider scopes = new LoggerExternalScopeProvider();

        public void SetScopeProvider(IExternalScopeProvider provider) => scopes = provider;

        public ILogger CreateLogger(string category) => this;

        public IDisposable? BeginScope<TState>(TState state) where TState : notnull => scopes.Push(state);

        public bool IsEnabled(LogLevel level) => true;

        public void Log<TState>(LogLevel level, EventId id, TState state, Exception? thrown, Func<TState, Exception?, string> format)
        {
            var prefix = "";
            scopes.ForEachScope((scope, _) => prefix += $"[{$"{scope}".Split(" ReconcileId:")[0]}] ", 0);
            Lines.Enqueue($"{prefix}{format(state, thrown)}{thrown?.Message}");
        }

        public void Dispose() { }
    }
}
