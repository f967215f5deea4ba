namespace Deckwatch;

/// <summary>What led to a call of a handler.</summary>
public enum CauseType
{
    /// <summary>An object is new to a watch, or was there when the controller started.</summary>
    Added,
    /// <summary>An object changed.</summary>
    Modified,
    /// <summary>An object was deleted, or left its watch.</summary>
    Deleted,
    /// <summary>The controller takes up every key.</summary>
    Resync,
    /// <summary>The last call asked for another.</summary>
    Requeue,
    /// <summary>The last call failed.</summary>
    Retry,
    /// <summary>The program asked for it.</summary>
    Enqueued,
    /// <summary>A timer's period has passed.</summary>
    Timer,
    /// <summary>A daemon starts.</summary>
    Daemon,
}

/// <summary>One reason for a call of a handler.</summary>
/// <param name="Type">What happened.</param>
/// <param name="Kind">The kind of the object that it happened to, as RBAC names it: "deployments.apps".</param>
/// <param name="Key">That object's key.</param>
public sealed record Cause(CauseType Type, string? Kind, string? Key);
