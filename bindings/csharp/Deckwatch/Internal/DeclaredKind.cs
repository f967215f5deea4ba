using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Json.Nodes;
using Deckwatch.Interop;

namespace Deckwatch.Internal;

/// <summary>The kind that a type declares, with <see cref="KindAttribute"/> or KubernetesClient's attribute.</summary>
internal sealed record DeclaredKind(string ApiVersion, string Kind, string? Plural, KindAttribute? Attribute)
{
    private static readonly ConditionalWeakTable<Type, DeclaredKind?> Known = [];

    /// <summary>What <c>Watch</c> and <c>Resource</c> take for it.</summary>
    public string Name => Library.KindName(ApiVersion, Kind, Plural);

    /// <summary>Whether this program's manifests have its CRD. A built-in group has no dot, or is under k8s.io.</summary>
    public bool IsOurs => Attribute is { External: false }
        && ApiVersion.Split('/') is [var group, _] && group.Contains('.') && !group.EndsWith(".k8s.io", StringComparison.Ordinal);

    public static DeclaredKind? Of(Type type) => Known.GetValue(type, Read);

    public static DeclaredKind Required(Type type) => Of(type) ?? throw Failure.Invalid(
        $"{type.Name} declares no kind; give it [Kind(\"group/version\")], or pass the kind's name");

    /// <summary>A body with its <c>apiVersion</c> and <c>kind</c>, which models often leave unset.</summary>
    public string AddedTo(string json)
    {
        if (Bodies.Parse(json) is not JsonObject body)
        {
            return json;
        }
        foreach (var (field, value) in new[] { ("apiVersion", ApiVersion), ("kind", Kind) })
        {
            if (string.IsNullOrEmpty(body[field]?.ToString()))
            {
                body[field] = value;
            }
        }
        return Bodies.Serialize(body);
    }

    private static DeclaredKind? Read(Type type)
    {
        if (type.GetCustomAttribute<KindAttribute>() is { } ours)
        {
            return new(ours.ApiVersion, ours.Name ?? type.Name, ours.Plural, ours);
        }
        // By name, so that the client is no dependency.
        // https://github.com/kubernetes-client/csharp/blob/master/src/KubernetesClient/Models/KubernetesEntityAttribute.cs
        if (type.GetCustomAttributes().FirstOrDefault(it => it.GetType().Name == "KubernetesEntityAttribute") is not { } entity)
        {
            return null;
        }
        var version = Text("ApiVersion") ?? throw Failure.Invalid($"the [KubernetesEntity] of {type.Name} has no ApiVersion");
        return new(Text("Group") is { } group ? $"{group}/{version}" : version, Text("Kind") ?? type.Name, Text("PluralName"), null);

        string? Text(string property) => entity.GetType().GetProperty(property)?.GetValue(entity) is string { Length: > 0 } text ? text : null;
    }
}
