using Deckwatch.Internal;

namespace Deckwatch;

/// <summary>Where a watch stands.</summary>
public enum HealthState
{
    /// <summary>Changes arrive as they happen.</summary>
    Live,
    /// <summary>The kind is not installed, and the watch was told to wait for it.</summary>
    Waiting,
    /// <summary>The first listing is on its way.</summary>
    Syncing,
    /// <summary>The watch is not current, and is trying to become so.</summary>
    Retrying,
    /// <summary>The watch has ended.</summary>
    Closed,
    /// <summary>Only of a cluster: its watches are current, but a controller has kept a key waiting.</summary>
    Stalled,
}

/// <summary>Whether a watch is current, and if not, why.</summary>
public sealed class Health
{
    private readonly Document document;

    internal Health(string text) => document = Documents.Read<Document>(text);

    /// <summary>Where the watch stands.</summary>
    public HealthState State => document.State;

    /// <summary>Why it is not live, if something went wrong.</summary>
    public DeckwatchException? Error => document.Error?.ToException();

    /// <summary>When the server last sent something other than an error.</summary>
    public DateTimeOffset? LastContact =>
        document.LastContact is { } time ? DateTimeOffset.FromUnixTimeMilliseconds(time) : null;

    /// <summary>For a cluster in a run with shards: those that this replica works on.</summary>
    public IReadOnlyList<int>? Shards => document.Shards;

    /// <summary>Its state, and the cause.</summary>
    public override string ToString() => Error is null ? $"{State}" : $"{State}: {Error.Message}";

    private sealed record Document(HealthState State, Failure? Error, long? LastContact, int[]? Shards);
}
