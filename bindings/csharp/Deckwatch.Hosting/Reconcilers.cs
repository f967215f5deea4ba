namespace Deckwatch.Hosting;

/// <summary>Makes the cluster match an object. Each call gets a dependency injection scope of its own.</summary>
public interface IReconciler<in T> where T : class
{
    /// <summary>As the handler of <c>Controller.Reconcile</c>. It returns null unless it wants another call.</summary>
    Task<Requeue?> ReconcileAsync(T primary, Context ctx);
}

/// <summary>A reconciler that also cleans up, under the name in <see cref="ReconcilerOptions{T}.Finalizer"/>.</summary>
public interface IFinalizer<in T> where T : class
{
    /// <summary>Called for a terminating object until it succeeds and returns null.</summary>
    Task<Requeue?> FinalizeAsync(T primary, Context ctx);
}

/// <summary>What a reconciler watches, and how its controller works. Null means the default.</summary>
public sealed record ReconcilerOptions<T> where T : class
{
    /// <summary>The primary kind. By default, the one that the type declares.</summary>
    public string? Kind { get; init; }

    /// <summary>Which objects of it are reconciled.</summary>
    public WatchOptions? Watch { get; init; }

    /// <summary>Its name, workers and so on.</summary>
    public ControllerOptions? Controller { get; init; }

    /// <summary>The finalizer that is stored on each object, such as "example.com/cleanup", for an <see cref="IFinalizer{T}"/>.</summary>
    public string? Finalizer { get; init; }

    /// <summary>Called once at the start, with the root provider, to add <c>Owns</c>, <c>Watches</c> and timers.</summary>
    public Action<Controller<T>, IServiceProvider>? Configure { get; init; }
}
