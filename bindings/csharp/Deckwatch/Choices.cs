namespace Deckwatch;

/// <summary>How watches share requests and memory.</summary>
public enum Sharing
{
    /// <summary>Join watches if that fetches nothing unwanted.</summary>
    Exact,
    /// <summary>Give each handle a watch of its own.</summary>
    Off,
    /// <summary>Also join them if that fetches more.</summary>
    Superset,
}

/// <summary>What a watch does when the server has no such kind.</summary>
public enum IfMissing
{
    /// <summary>Fail to sync.</summary>
    Error,
    /// <summary>Count as synced and empty until the kind is installed.</summary>
    Wait,
}

/// <summary>What happens when a subscriber falls further behind than its budget.</summary>
public enum OnLag
{
    /// <summary>Its events merge per key.</summary>
    Coalesce,
    /// <summary>Its next read fails.</summary>
    Error,
}

/// <summary>How a patch is read.</summary>
public enum PatchType
{
    /// <summary>Objects merge, lists are replaced, and null removes.</summary>
    Merge,
    /// <summary>A list of operations.</summary>
    Json,
    /// <summary>As merge, but lists of built-in kinds merge by key.</summary>
    Strategic,
}

/// <summary>What the server does with a field that it does not know.</summary>
public enum FieldValidation
{
    /// <summary>It refuses the write.</summary>
    Strict,
    /// <summary>It drops the field, and its warning is logged.</summary>
    Warn,
    /// <summary>It drops the field.</summary>
    Ignore,
}

/// <summary>What a deletion does to the objects that the deleted one owns.</summary>
public enum Propagation
{
    /// <summary>They are deleted afterwards.</summary>
    Background,
    /// <summary>They are deleted first.</summary>
    Foreground,
    /// <summary>They stay.</summary>
    Orphan,
}

/// <summary>Which modifications of a primary object cause a reconcile.</summary>
public enum Trigger
{
    /// <summary>All of them.</summary>
    Change,
    /// <summary>Those that change its generation or mark it for deletion.</summary>
    Generation,
}

/// <summary>Whose uid decides the shard of an object.</summary>
public enum ShardBy
{
    /// <summary>Its own.</summary>
    Uid,
    /// <summary>That of its controlling owner, else of its first owner, else its own.</summary>
    Owner,
}
