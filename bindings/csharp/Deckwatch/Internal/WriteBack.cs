using System.Text;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization.Metadata;

namespace Deckwatch.Internal;

/// <summary>What a model knows of a stored object, and what it wants there. The core keeps all else.</summary>
internal sealed record WriteBack(string Known, string Changed)
{
    /// <summary>Both sides, without the computed properties that are no fields of the stored object.</summary>
    public static WriteBack Of(KubeObject stored, JsonTypeInfo? contract, string known, string changed)
    {
        return contract is null ? new(known, changed) : new(Trimmed(known), Trimmed(changed));

        string Trimmed(string json)
        {
            var tree = Bodies.Parse(json);
            DropComputed(tree, contract, [stored.ToJsonObject()]);
            return Bodies.Serialize(tree);
        }
    }

    /// <summary>For an <paramref name="answer"/> to <paramref name="stored"/>. Null unless it was made from a model.</summary>
    public static WriteBack? Through(KubeObject? answer, KubeObject stored)
    {
        answer = answer?.Through(stored.Serializer);
        if (Bodies.ModelOf(answer, stored.Serializer) is not { } contract)
        {
            return null;
        }
        if (stored.IsEdited)
        {
            throw Failure.Invalid($"{stored.Key} was changed in place and also through a model; do only one");
        }
        string known;
        try
        {
            known = Bodies.Text(JsonSerializer.Deserialize(stored.Json, contract)!, answer!.Serializer);
        }
        catch (Exception thrown)
        {
            throw Failure.Misfit(stored.Key, thrown, Encoding.UTF8.GetBytes(stored.Json), contract);
        }
        return Of(stored, contract, known, answer.Json);
    }

    /// <summary><paramref name="stored"/> has what the stored object holds at this path, in any item of its lists.</summary>
    private static void DropComputed(JsonNode? node, JsonTypeInfo type, JsonNode?[] stored)
    {
        if (type is { Kind: JsonTypeInfoKind.Enumerable or JsonTypeInfoKind.Dictionary, ElementType: { } element })
        {
            var contract = type.Options.GetTypeInfo(element);
            JsonNode?[] storedItems = [.. stored.SelectMany(Children)];
            foreach (var item in Children(node))
            {
                DropComputed(item, contract, storedItems);
            }
            return;
        }
        foreach (var property in PropertiesOf(type))
        {
            if (node is not JsonObject fields || !fields.TryGetPropertyValue(property.Name, out var value))
            {
                continue;
            }
            JsonNode?[] storedValues = [.. stored.OfType<JsonObject>().Select(it => it[property.Name]).OfType<JsonNode>()];
            if (storedValues is [] && Contracts.IsComputed(property))
            {
                fields.Remove(property.Name);
            }
            else if (value is JsonObject or JsonArray && property.CustomConverter is null)
            {
                var declared = Nullable.GetUnderlyingType(property.PropertyType) ?? property.PropertyType;
                DropComputed(value, type.Options.GetTypeInfo(declared), storedValues);
            }
        }
    }

    private static IEnumerable<JsonPropertyInfo> PropertiesOf(JsonTypeInfo type) => type.Properties
        .Concat(type.PolymorphismOptions?.DerivedTypes.SelectMany(it => type.Options.GetTypeInfo(it.DerivedType).Properties) ?? [])
        .Where(it => it.Get is not null);

    private static IEnumerable<JsonNode?> Children(JsonNode? node) =>
        node as JsonArray ?? (node as JsonObject)?.Select(it => it.Value) ?? [];
}
