using System.Reflection;
using System.Text.Json;
using System.Text.Json.Nodes;
using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>Makes CustomResourceDefinitions from types that declare their kind.</summary>
public static class Crd
{
    /// <summary>The definition of a type's kind.</summary>
    /// <param name="serializer">The cluster's <see cref="ConnectOptions.Serializer"/>, if it has one.</param>
    /// <exception cref="InvalidException">A field cannot be expressed. The message names it.</exception>
    public static KubeObject Of<T>(JsonSerializerOptions? serializer = null) where T : class => Of([typeof(T)], serializer);

    /// <summary>The same for a kind with several versions, each a type.</summary>
    public static KubeObject Of(IEnumerable<Type> versions, JsonSerializerOptions? serializer = null) =>
        new(Library.Crd(Bodies.Array(versions.Select(it => Version(it, Serializer.Of(serializer))))));

    /// <summary>One version, as the core takes it.</summary>
    internal static string Version(Type type, Serializer serializer)
    {
        var kind = DeclaredKind.Required(type);
        var columns = type.GetCustomAttributes<PrinterColumnAttribute>()
            .Select(it => new Column(it.Name, it.JsonPath, it.Type, it.Description, it.Priority == 0 ? null : it.Priority));
        var scale = type.GetCustomAttribute<ScaleAttribute>() is { } paths
            ? new Scale(paths.SpecReplicasPath, paths.StatusReplicasPath, paths.LabelSelectorPath)
            : null;
        // Only what differs from the default is given, so that one version may speak for all.
        KindScope? scope = kind.Attribute is { Scope: KindScope.Cluster } ? KindScope.Cluster : null;
        return Bodies.Text(new Document(
            kind.ApiVersion, kind.Kind, kind.Plural, scope, kind.Attribute?.ShortNames,
            kind.Attribute is { Storage: true } ? true : null, [.. columns], scale, Schemas.Of(type, serializer)));
    }

    private sealed record Document(
        string ApiVersion, string Kind, string? Plural, KindScope? Scope, string[]? ShortNames, bool? Storage,
        Column[] Columns, Scale? Scale, JsonNode Schema);

    private sealed record Column(string Name, string JsonPath, string? Type, string? Description, int? Priority);

    private sealed record Scale(string SpecReplicasPath, string StatusReplicasPath, string? LabelSelectorPath);
}
