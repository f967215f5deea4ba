namespace Deckwatch.Hosting;

/// <summary>How the host connects and runs. It can be bound to configuration.</summary>
public sealed class DeckwatchOptions
{
    /// <summary>How to reach the cluster, unless a <see cref="Cluster"/> is registered already.</summary>
    public ConnectOptions Connect { get; set; } = new();

    /// <summary>The Lease, the shards and the drain. The host handles signals.</summary>
    public RunOptions Run { get; set; } = new();
}
