using System.Text.Json;
using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch.Testing;

/// <summary>Finds an operator's bugs, by running a scenario once for each fault that it could meet.</summary>
public static class Check
{
    /// <summary>A check. Both functions are called afresh for each run.</summary>
    /// <param name="operate">Sets up controllers, and runs them on the cluster.</param>
    /// <param name="scenario">Acts as a user would, with a cluster that no fault touches.</param>
    public static Check<object?> Of(Func<Cluster, Task> operate, Func<FakeCluster, Cluster, Task> scenario) =>
        new(null, (cluster, _) => operate(cluster), (fake, user, _) => scenario(fake, user));

    /// <summary>The same, with a stand-in for a system outside Kubernetes, which <paramref name="outside"/> makes for each run.</summary>
    /// <remarks>It survives the operator's restarts, and is compared as JSON.</remarks>
    public static Check<TOutside> Of<TOutside>(
        Func<TOutside> outside, Func<Cluster, TOutside, Task> operate, Func<FakeCluster, Cluster, TOutside, Task> scenario) =>
        new(outside, operate, scenario);
}

/// <summary>An operator and a scenario, to be run under every fault. See <see cref="Check"/>.</summary>
public sealed class Check<TOutside>
{
    private readonly Func<TOutside>? outside;
    private readonly Func<Cluster, TOutside, Task> operate;
    private readonly Func<FakeCluster, Cluster, TOutside, Task> scenario;
    private readonly List<object> sources = [];
    private Func<FakeCluster, TOutside, Task>? invariant;
    private Serializer serializer = Internal.Serializer.Default;

    internal Check(Func<TOutside>? outside, Func<Cluster, TOutside, Task> operate, Func<FakeCluster, Cluster, TOutside, Task> scenario)
    {
        this.outside = outside;
        this.operate = operate;
        this.scenario = scenario;
    }

    /// <summary>Adds to what each run's fake holds at its start, as <see cref="FakeCluster.LoadAsync"/> takes it.</summary>
    public Check<TOutside> Load(params object[] sources)
    {
        this.sources.AddRange(sources);
        return this;
    }

    /// <summary>A <see cref="ConnectOptions.Serializer"/> for every cluster, for <see cref="Load"/>, and for the outside.</summary>
    public Check<TOutside> Serializer(JsonSerializerOptions serializer)
    {
        this.serializer = Internal.Serializer.Of(serializer);
        return this;
    }

    /// <summary>Called after each write. What it throws is a finding.</summary>
    public Check<TOutside> Invariant(Func<FakeCluster, TOutside, Task> invariant)
    {
        this.invariant = invariant;
        return this;
    }

    /// <inheritdoc cref="Invariant(Func{FakeCluster, TOutside, Task})"/>
    public Check<TOutside> Invariant(Func<FakeCluster, Task> invariant) => Invariant((fake, _) => invariant(fake));

    /// <inheritdoc cref="Invariant(Func{FakeCluster, TOutside, Task})"/>
    public Check<TOutside> Invariant(Action<FakeCluster, TOutside> invariant) =>
        Invariant((fake, made) => TestFunction.Completed(() => invariant(fake, made)));

    /// <inheritdoc cref="Invariant(Func{FakeCluster, TOutside, Task})"/>
    public Check<TOutside> Invariant(Action<FakeCluster> invariant) => Invariant((fake, _) => invariant(fake));

    /// <summary>Tries the faults. It throws only if it cannot, as with a bad manifest.</summary>
    public async Task<Report> RunAsync(CheckOptions? options = null, CancellationToken cancellationToken = default)
    {
        NativeCheck handle = null!;
        TOutside made = default!;
        var operating = Own("operate", () => operate(new(handle.OperatorCluster(), serializer), made));
        var acting = Own("scenario", () => scenario(Fake(), new(handle.UserCluster(), serializer), made));
        var holding = invariant is { } holds ? Own("invariant", () => holds(Fake(), made)) : null;
        var reset = outside is null ? null : TestFunction.Of("outside", () => Task.FromResult(made = outside()));
        var describe = outside is null ? null : new Callback((calls, message, _) =>
            TestFunction.Completed(() => calls.AnswerJson(message.Id, JsonSerializer.Serialize<object?>(made, serializer.Options))));
        handle = Library.NewCheck(
            FakeCluster.SourcesText(sources, serializer), operating.Calls, acting.Calls, holding?.Calls, reset?.Calls, describe?.Calls,
            Documents.Encode(options));

        var report = "";
        var callbacks = new[] { operating, acting, holding, reset, describe }.OfType<Callback>();
        await Callback.Serving(callbacks, async () => report = await handle.Run().Await(cancellationToken).ConfigureAwait(false))
            .ConfigureAwait(false);
        Logging.Flush();
        return Documents.Read<Report>(report);

        FakeCluster Fake() => new(handle.Fake(), serializer);
        Callback Own(string name, Func<Task> function) => TestFunction.Of(name, function, () => handle.LogsFailures());
    }
}
