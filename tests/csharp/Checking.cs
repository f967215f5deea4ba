using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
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

    public static void CollectGarbage()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
    }
}

internal sealed record Row(string Id, int Step = 0);
