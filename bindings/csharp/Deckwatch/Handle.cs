namespace Deckwatch;

/// <summary>Something that <c>using</c> or <c>await using</c> closes. Closing twice is harmless, and never waits.</summary>
public abstract class Handle : IDisposable, IAsyncDisposable
{
    private protected Handle() { }

    /// <summary>Closes it.</summary>
    public abstract void Dispose();

    /// <inheritdoc cref="Dispose"/>
    public ValueTask DisposeAsync()
    {
        Dispose();
        return ValueTask.CompletedTask;
    }
}
