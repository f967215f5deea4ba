namespace Deckwatch;

/// <summary>What an event says.</summary>
public enum EventType
{
    /// <summary>The object is new to the watch.</summary>
    Added,
    /// <summary>The object changed, and kept its uid.</summary>
    Modified,
    /// <summary>The object was deleted, or left the watch's selector.</summary>
    Deleted,
    /// <summary>Nothing changed: the subscription asked to hear of every object again.</summary>
    Resync,
    /// <summary>A whole listing follows, which replaces all that came before.</summary>
    ResetStart,
    /// <summary>One object of that listing.</summary>
    Reset,
    /// <summary>The listing is whole.</summary>
    ResetEnd,
}

/// <summary>One step in a watch's history. Folding a subscription's events gives the watch's contents.</summary>
public abstract class Event
{
    private protected Event(EventType type, string key, bool initial, bool missed) =>
        (Type, Key, Initial, Missed) = (type, key, initial, missed);

    /// <summary>What happened.</summary>
    public EventType Type { get; }

    /// <summary>The object's "namespace/name" or "name". It is empty at the start and the end of a reset.</summary>
    public string Key { get; }

    /// <summary>Whether it belongs to the snapshot that starts a subscription.</summary>
    public bool Initial { get; }

    /// <summary>Whether a relist found it, so that steps in between may be missing.</summary>
    public bool Missed { get; }

    /// <summary>Its type and key.</summary>
    public override string ToString() => $"{Type} {Key}";
}

/// <inheritdoc/>
public sealed class Event<T> : Event where T : class
{
    private readonly T? value;
    private readonly Lazy<T?>? old;

    internal Event(EventType type, string key, T? value, Lazy<T?>? old, bool initial, bool missed)
        : base(type, key, initial, missed) => (this.value, this.old) = (value, old);

    /// <summary>The object; for a deletion, its last known state. The start and the end of a reset throw.</summary>
    public T Object => value ?? throw Failure.Invalid($"a {Type} event has no object");

    /// <summary>The object before a modification.</summary>
    public T? Old => old?.Value;
}
