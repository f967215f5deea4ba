namespace Deckwatch;

/// <summary>Returned by a handler that wants another call, whether or not anything changes.</summary>
/// <param name="After">How long from now.</param>
public sealed record Requeue(TimeSpan After = default)
{
    /// <summary>How long from now.</summary>
    public TimeSpan After { get; } =
        After >= TimeSpan.Zero ? After : throw Failure.Invalid($"Requeue takes zero or more time, not {After}");
}

/// <summary>A failure that is expected to pass. It is logged in one line, and shows on the object.</summary>
/// <param name="message">What anyone who can read the object may see.</param>
/// <param name="after">When the handler is called again. By default, with backoff.</param>
public sealed class Retry(string message, TimeSpan? after = null) : Exception(message)
{
    /// <summary>When the handler is called again, if not with backoff.</summary>
    public TimeSpan? After { get; } =
        after < TimeSpan.Zero ? throw Failure.Invalid($"Retry takes zero or more time, not {after}") : after;
}

/// <summary>A failure that is not tried again until something changes. It shows on the object.</summary>
/// <param name="reason">One word in camel case, such as "InvalidSpec".</param>
/// <param name="message">What anyone who can read the object may see.</param>
public sealed class Permanent(string reason, string message = "") : Exception(message)
{
    /// <summary>One word in camel case.</summary>
    public string Reason => reason;
}
