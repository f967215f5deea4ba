using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>How much a line matters. The numbers are those of <c>Microsoft.Extensions.Logging.LogLevel</c>.</summary>
public enum LogSeverity
{
    /// <summary>Detail.</summary>
    Debug = 1,
    /// <summary>A normal step, such as a recovery or a new leader.</summary>
    Info,
    /// <summary>A fault that is being handled.</summary>
    Warn,
    /// <summary>A failure that needs someone's attention.</summary>
    Error,
}

/// <summary>One line of the log.</summary>
/// <param name="Level">How much it matters.</param>
/// <param name="Message">What happened.</param>
/// <param name="Exception">What one of your functions threw, if that is what happened.</param>
public sealed record LogRecord(LogSeverity Level, string Message, Exception? Exception = null)
{
    /// <summary>The fields of a handler's line, in the form that <c>ILogger.BeginScope</c> takes.</summary>
    public IReadOnlyDictionary<string, object?>? Scope { get; init; }
}

/// <summary>A handler's way to write to <see cref="Logging.Handler"/>.</summary>
public sealed class HandlerLog
{
    internal HandlerLog(IReadOnlyDictionary<string, object?> scope) => Scope = scope;

    /// <summary>The fields of each line. Pass them to <c>ILogger.BeginScope</c> for a logger of your own.</summary>
    public IReadOnlyDictionary<string, object?> Scope { get; }

    /// <summary>Detail.</summary>
    public void Debug(string message) => Logging.Write(LogSeverity.Debug, message, null, Scope);

    /// <summary>A normal step.</summary>
    public void Info(string message) => Logging.Write(LogSeverity.Info, message, null, Scope);

    /// <summary>A fault that is being handled.</summary>
    public void Warn(string message, Exception? exception = null) => Logging.Write(LogSeverity.Warn, message, exception, Scope);

    /// <summary>A failure that needs someone's attention.</summary>
    public void Error(string message, Exception? exception = null) => Logging.Write(LogSeverity.Error, message, exception, Scope);
}

/// <summary>Where deckwatch's lines go.</summary>
public static class Logging
{
    private static readonly Lock InOrder = new();
    private static int relaying;

    /// <summary>Hears every line, on any thread. While it is null, warnings and errors go to stderr.</summary>
    public static Action<LogRecord>? Handler { get; set; }

    internal static void Write(
        LogSeverity level, string message, Exception? thrown = null, IReadOnlyDictionary<string, object?>? scope = null)
    {
        var record = new LogRecord(level, message, thrown) { Scope = scope };
        try
        {
            (Handler ?? ToStandardError)(record);
        }
        catch (Exception failure)
        {
            ToStandardError(new(LogSeverity.Error, $"the log handler failed on \"{message}\"", failure));
        }
    }

    /// <summary>Passes on the core's records, now and from now on.</summary>
    internal static void Flush()
    {
        lock (InOrder)
        {
            Array.ForEach(Documents.Read<LogRecord[]>(Library.TakeLogs()), it => Write(it.Level, it.Message));
        }
        if (Interlocked.Exchange(ref relaying, 1) == 0)
        {
            _ = Relay();
        }
    }

    private static async Task Relay()
    {
        while (true)
        {
            await Library.LogsReady().Await().ConfigureAwait(false);
            Flush();
        }
    }

    private static void ToStandardError(LogRecord record)
    {
        if (record.Level >= LogSeverity.Warn)
        {
            Console.Error.WriteLine($"deckwatch: {record.Message} {record.Exception}".TrimEnd());
        }
    }
}
