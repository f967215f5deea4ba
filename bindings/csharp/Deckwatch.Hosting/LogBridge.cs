using Microsoft.Extensions.Logging;

namespace Deckwatch.Hosting;

/// <summary>Sends deckwatch's lines to the host's logging, for as long as the host lives.</summary>
internal sealed class LogBridge : IDisposable
{
    private readonly AsyncLocal<IReadOnlyDictionary<string, object?>?> current = new();
    private readonly Action<LogRecord>? previous = Logging.Handler;
    private readonly ILogger logger;
    private volatile bool isDisposed;

    public LogBridge(ILoggerFactory factory)
    {
        logger = factory.CreateLogger("Deckwatch");
        Logging.Handler = Write;
    }

    /// <summary>Puts a reconcile's fields on the lines of every logger, until the calling method returns.</summary>
    public IDisposable? Begin(IReadOnlyDictionary<string, object?> fields)
    {
        current.Value = fields;
        return logger.BeginScope(new Fields(fields));
    }

    public void Dispose()
    {
        isDisposed = true;
        if (ReferenceEquals(Logging.Handler?.Target, this))
        {
            Logging.Handler = Living(previous);
        }
    }

    // Hosts in one process, as in tests, may end in any order.
    private static Action<LogRecord>? Living(Action<LogRecord>? handler) =>
        handler?.Target is LogBridge { isDisposed: true } ended ? Living(ended.previous) : handler;

    private void Write(LogRecord record)
    {
        using var scope = record.Scope is { } fields && fields != current.Value ? logger.BeginScope(new Fields(fields)) : null;
        logger.Log((LogLevel)record.Level, record.Exception, "{Message}", record.Message);
    }

    // A plain console shows a scope as its text.
    private sealed class Fields(IReadOnlyDictionary<string, object?> fields) : Dictionary<string, object?>(fields)
    {
        public override string ToString() => string.Join(' ', this.Select(it => $"{it.Key}:{it.Value}"));
    }
}
