using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.DependencyInjection.Extensions;

namespace Deckwatch.Hosting;

/// <summary>Says what the host runs.</summary>
public sealed class DeckwatchBuilder
{
    internal DeckwatchBuilder(IServiceCollection services) => Services = services;

    /// <summary>The host's services.</summary>
    public IServiceCollection Services { get; }

    /// <summary>Runs a controller that resolves a <typeparamref name="TReconciler"/> in a new scope for each call.</summary>
    public DeckwatchBuilder AddReconciler<TReconciler, T>(ReconcilerOptions<T>? options = null)
        where TReconciler : class, IReconciler<T>
        where T : class
    {
        options ??= new();
        if (typeof(TReconciler).IsAssignableTo(typeof(IFinalizer<T>)) != options.Finalizer is not null)
        {
            throw Failure.Invalid($"{typeof(TReconciler).Name} needs both IFinalizer<{typeof(T).Name}> and the option Finalizer, or neither");
        }
        Services.TryAddScoped<TReconciler>();
        return AddService(provider =>
        {
            var primary = Watch<T>(provider, options.Kind, options.Watch);
            var controller = provider.GetRequiredService<Cluster>().Controller(primary, options.Controller);
            controller.Reconcile(Scoped<TReconciler, T>(provider, (it, obj, ctx) => it.ReconcileAsync(obj, ctx)));
            if (options.Finalizer is { } name)
            {
                controller.Finalize(name, Scoped<TReconciler, T>(provider, (it, obj, ctx) => ((IFinalizer<T>)it).FinalizeAsync(obj, ctx)));
            }
            options.Configure?.Invoke(controller, provider);
            return controller;
        });
    }

    /// <summary>Registers a <see cref="Watch{T}"/> to inject. It starts with the host, and reconcilers wait for its first sync.</summary>
    /// <param name="options">What it selects and keeps.</param>
    /// <param name="kind">By default, the one that the type declares.</param>
    public DeckwatchBuilder AddWatch<T>(WatchOptions? options = null, string? kind = null) where T : class
    {
        if (Services.Any(it => it.ServiceType == typeof(Watch<T>) && !it.IsKeyedService))
        {
            throw Failure.Invalid($"a Watch<{typeof(T).Name}> is registered already, and only one can be injected");
        }
        Services.AddSingleton(provider => Watch<T>(provider, kind, options));
        Services.AddSingleton(provider => InjectedWatch.Of(provider.GetRequiredService<Watch<T>>()));
        return this;
    }

    /// <summary>Also runs <see cref="Webhooks"/>, a <see cref="Monitoring"/>, or a controller of your own making.</summary>
    public DeckwatchBuilder AddService(Func<IServiceProvider, Service> make)
    {
        Services.AddSingleton(make);
        return this;
    }

    private static Watch<T> Watch<T>(IServiceProvider provider, string? kind, WatchOptions? options) where T : class
    {
        var cluster = provider.GetRequiredService<Cluster>();
        return kind is null ? cluster.Watch<T>(options) : cluster.Watch<T>(kind, options);
    }

    private static Func<T, Context, Task<Requeue?>> Scoped<TReconciler, T>(
        IServiceProvider provider, Func<TReconciler, T, Context, Task<Requeue?>> call) where TReconciler : class
    {
        var logs = provider.GetRequiredService<LogBridge>();
        var watches = provider.GetServices<InjectedWatch>().ToArray();
        return async (primary, ctx) =>
        {
            using var fields = logs.Begin(ctx.Log.Scope);
            await Task.WhenAll(watches.Select(it => it.Synced(ctx.CancellationToken))).ConfigureAwait(false);
            var scope = provider.CreateAsyncScope();
            await using (scope.ConfigureAwait(false))
            {
                return await call(scope.ServiceProvider.GetRequiredService<TReconciler>(), primary, ctx).ConfigureAwait(false);
            }
        };
    }
}
