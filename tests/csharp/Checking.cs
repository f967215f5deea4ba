using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
using System.Text.Json.Nodes;
using Deckwatch;

/// <summary>Assertions, waits and fixtures for the checks.</summary>
internal static class Checking
{
    public static readonly TimeSpan Patience = TimeSpan.FromSeconds(20);

    public static void Require(bool condition, [CallerArgumentExpression(nameof(condition))] string text = "")
    {
        if (!condition)
        {
            throw new InvalidOperationException($"not so: {text}");
        }
    }

    public static void Equal<T>(T expected, T actual) => Require(Equals(expected, actual), $"{actual} is {expected}");

    public static void Sequence<T>(string expected, IEnumerable<T> actual) => Equal(expected, string.Join(", ", actual));

    public static async Task<T> Throws<T>(Func<Task> body) where T : Exception
    {
        try
        {
            await body().WaitAsync(Patience);
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
    }

    public static async Task Until(Func<bool> condition, [CallerArgumentExpression(nameof(condition))] string text = "")
    {
        var deadline = DateTime.UtcNow + Patience;
        while (!condition())
        {
            Require(DateTime.UtcNow < deadline, text);
            await Task.Delay(5);
        }
    }

    public static TaskCompletionSource Signal() => new(TaskCreationOptions.RunContinuationsAsynchronously);

    public static ConcurrentQueue<LogRecord> CaptureLogs()
    {
        var records = new ConcurrentQueue<LogRecord>();
        Logging.Handler = records.Enqueue;
        return records;
    }

    public static KubeObject ConfigMap(string name, object? data = null) =>
        new(new { apiVersion = "v1", kind = "ConfigMap", metadata = new { name }, data });

    public static KubeObject Flywheel(string name, object? spec = null) =>
        new(new { apiVersion = "csharp.example.com/v1", kind = "Flywheel", metadata = new { name }, spec });

    public static void SameJson(string expected, JsonNode? actual) =>
        Require(JsonNode.DeepEquals(JsonNode.Parse(expected), actual), $"{actual?.ToJsonString()} is {expected}");

    /// <summary>Requires an <see cref="InvalidException"/> whose message has each of the words.</summary>
    public static async Task Refused(Func<Task> write, params string[] words)
    {
        var message = (await Throws<InvalidException>(write)).Message;
        Require(words.All(message.Contains), $"\"{message}\" has {string.Join(" and ", words)}");
    }

    /// <summary>Runs a controller on flywheels until the first call of its handler has ended, and throws what that threw.</summary>
    public static async Task ReconcileOnce<T>(Cluster cluster, Func<T, Context, Task> handler, ControllerOptions? options = null)
        where T : class
    {
        using var stop = new CancellationTokenSource();
        using var watch = cluster.Watch<T>("flywheels", new() { Namespace = cluster.Namespace });
        var first = new TaskCompletionSource<Task>(TaskCreationOptions.RunContinuationsAsynchronously);
        var controller = cluster.Controller(watch, (options ?? new() { Name = "checks" }) with { Workers = 1 }).Reconcile(async (it, ctx) =>
        {
            if (!first.Task.IsCompleted)
            {
                var call = handler(it, ctx);
                await call.ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
                first.SetResult(call);
            }
        });
        var run = cluster.RunAsync(controller, null, stop.Token);
        var outcome = await first.Task.WaitAsync(Patience);
        await Task.WhenAll(stop.CancelAsync(), run, outcome);
    }

    public static void CollectGarbage()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
    }
}

internal sealed record Row(string Id, int Step = 0);
