namespace Deckwatch;

/// <summary>Where the objects of a kind live.</summary>
public enum KindScope
{
    /// <summary>Each is in a namespace.</summary>
    Namespaced,
    /// <summary>They are in none.</summary>
    Cluster,
}

/// <summary>Declares the kind that a type is a model of, so that no call has to name it.</summary>
/// <param name="apiVersion">Such as "example.com/v1".</param>
[AttributeUsage(AttributeTargets.Class, Inherited = false)]
public sealed class KindAttribute(string apiVersion) : Attribute
{
    /// <summary>Such as "example.com/v1".</summary>
    public string ApiVersion => apiVersion;

    /// <summary>The kind, such as "Database". By default, the type's name.</summary>
    public string? Name { get; init; }

    /// <summary>Such as "databases". By default it is made from the kind.</summary>
    public string? Plural { get; init; }

    /// <summary>Where its objects live.</summary>
    public KindScope Scope { get; init; }

    /// <summary>Other names that kubectl takes.</summary>
    public string[]? ShortNames { get; init; }

    /// <summary>Of several versions, whether this is the one that is stored.</summary>
    public bool Storage { get; init; }

    /// <summary>Whether another program installs its CRD, so that this one's manifests must leave it out.</summary>
    public bool External { get; init; }
}

/// <summary>A column of <c>kubectl get</c>.</summary>
/// <param name="name">Its heading.</param>
/// <param name="jsonPath">Such as ".status.phase".</param>
[AttributeUsage(AttributeTargets.Class, AllowMultiple = true)]
public sealed class PrinterColumnAttribute(string name, string jsonPath) : Attribute
{
    /// <summary>Its heading.</summary>
    public string Name => name;

    /// <summary>Such as ".status.phase".</summary>
    public string JsonPath => jsonPath;

    /// <summary>"string", "integer", "number", "boolean" or "date". By default, that of the field.</summary>
    public string? Type { get; init; }

    /// <summary>What it shows.</summary>
    public string? Description { get; init; }

    /// <summary>Above 0, it shows only with <c>-o wide</c>.</summary>
    public int Priority { get; init; }
}

/// <summary>Gives a kind the scale subresource, for <c>kubectl scale</c> and autoscalers.</summary>
/// <param name="specReplicasPath">Such as ".spec.replicas".</param>
/// <param name="statusReplicasPath">Such as ".status.replicas".</param>
[AttributeUsage(AttributeTargets.Class)]
public sealed class ScaleAttribute(string specReplicasPath, string statusReplicasPath) : Attribute
{
    /// <summary>Such as ".spec.replicas".</summary>
    public string SpecReplicasPath => specReplicasPath;

    /// <summary>Such as ".status.replicas".</summary>
    public string StatusReplicasPath => statusReplicasPath;

    /// <summary>The field that holds the pods' label selector as text, which an autoscaler needs.</summary>
    public string? LabelSelectorPath { get; init; }
}

/// <summary>A CEL expression that the API server holds a type or a field to.</summary>
/// <param name="rule">Such as "self.min &lt;= self.max".</param>
[AttributeUsage(AttributeTargets.Class | AttributeTargets.Struct | AttributeTargets.Property | AttributeTargets.Parameter, AllowMultiple = true)]
public sealed class CelRuleAttribute(string rule) : Attribute
{
    /// <summary>The expression.</summary>
    public string Rule => rule;

    /// <summary>What whoever breaks it sees.</summary>
    public string? Message { get; init; }
}

/// <summary>Makes a list one whose items are unique by these fields, and which an apply merges by them.</summary>
/// <param name="keys">The fields, as JSON names them. With none, the list is a set of scalars.</param>
[AttributeUsage(AttributeTargets.Property | AttributeTargets.Parameter)]
public sealed class ListKeysAttribute(params string[] keys) : Attribute
{
    /// <summary>The fields, as JSON names them.</summary>
    public IReadOnlyList<string> Keys => keys;
}

/// <summary>Sets keywords in the schema of a type or a field, such as of one that has its own converter.</summary>
/// <param name="json">A JSON object, such as <c>{"type": "string", "format": "ipv4"}</c>.</param>
[AttributeUsage(AttributeTargets.Class | AttributeTargets.Struct | AttributeTargets.Property | AttributeTargets.Parameter)]
public sealed class SchemaAttribute(string json) : Attribute
{
    /// <summary>The keywords.</summary>
    public string Json => json;
}
