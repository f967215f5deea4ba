namespace Deckwatch.Hosting;

/// <summary>A watch that any reconciler may read, though its controller does not know of it.</summary>
internal sealed class InjectedWatch(Func<CancellationToken, Task> sync)
{
    private volatile bool hasSynced;

    public static InjectedWatch Of<T>(Watch<T> watch) where T : class => new(cancellation => watch.SyncedAsync(null, cancellation));

    public async Task Synced(CancellationToken cancellation)
    {
        if (!hasSynced)
        {
            await sync(cancellation).ConfigureAwait(false);
            hasSynced = true;
        }
    }
}
