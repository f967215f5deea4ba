using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization.Metadata;
using Deckwatch.Interop;

namespace Deckwatch.Internal;

/// <summary>What a user gives to a write, as the JSON text that the core takes. A string is that already.</summary>
internal static class Bodies
{
    public static string Text(object body) => Text(body, Serializer.Default);

    public static string Text(object body, Serializer serializer) => Text(body, serializer.Options);

    /// <summary>An object inside a body that is being written with these options.</summary>
    public static string Nested(KubeObject body, JsonSerializerOptions options)
    {
        if (Serializer.Owning(options) is not { } serializer)
        {
            return body.Json;
        }
        var made = body.Through(serializer);
        if (made.Source is not { } source || options == serializer.Options)
        {
            return made.Json;
        }
        var isEveryField = options == serializer.EveryField;
        var variant = Text(source, isEveryField ? made.Serializer.EveryField : made.Serializer.ExplicitFields);
        return Serialize(Rebased(made.ToJsonObject(), Parse(Text(source, made.Serializer)), Parse(variant), isEveryField));
    }

    public static string Array(IEnumerable<object> bodies, Serializer? serializer = null) =>
        $"[{string.Join(',', bodies.Select(it => Text(it, serializer ?? Serializer.Default)))}]";

    /// <summary>The core refuses a patch in which a model holds a default, which may never have been set.</summary>
    public static string Patch(object patch, Serializer serializer)
    {
        var full = Text(patch, serializer);
        var chosen = Text(patch, serializer.ExplicitFields);
        if (chosen != full)
        {
            Library.CheckTypedPatch(full, chosen);
        }
        return full;
    }

    public static NativeStatusBody Status(object status, Serializer serializer) =>
        ModelOf(status, serializer) is null ? new(Text(status, serializer), false) : new(Text(status, serializer.EveryField), true);

    /// <summary>The contract of the model that a body is or was made from. Null for a mapping.</summary>
    public static JsonTypeInfo? ModelOf(object? body, Serializer serializer) => body switch
    {
        null => null,
        KubeObject made => ModelOf(made.Source, made.Through(serializer).Serializer),
        _ => serializer.Options.GetTypeInfo(body.GetType()) is var type && Contracts.IsModel(type) ? type : null,
    };

    public static JsonNode? Parse(string json) => JsonNode.Parse(json, null, new() { MaxDepth = KubeObject.MaxDepth });

    public static string Serialize(JsonNode? tree) => JsonSerializer.Serialize(tree, Model.JsonOptions);

    private static string Text(object body, JsonSerializerOptions options) => body switch
    {
        string text => text,
        KubeObject whole => Nested(whole, options),
        JsonNode tree => Serialize(WireForms.Converted(tree)),
        _ => JsonSerializer.Serialize(body, options) is var json && DeclaredKind.Of(body.GetType()) is { } kind ? kind.AddedTo(json) : json,
    };

    /// <summary>A model's <paramref name="variant"/> text, with the edits since it was <paramref name="made"/>.</summary>
    private static JsonNode? Rebased(JsonNode? now, JsonNode? made, JsonNode? variant, bool nullIfAbsent)
    {
        switch (now, made, variant)
        {
            case (JsonObject fields, JsonObject before, JsonObject other):
                var result = new JsonObject();
                foreach (var (key, value) in fields)
                {
                    if (other.ContainsKey(key) || !before.ContainsKey(key) || !JsonNode.DeepEquals(value, before[key]))
                    {
                        result[key] = Rebased(value, before[key], other[key], nullIfAbsent);
                    }
                }
                foreach (var (key, _) in other.Where(it => nullIfAbsent && !fields.ContainsKey(it.Key)))
                {
                    result[key] = null;
                }
                return result;
            case (JsonArray items, JsonArray before, JsonArray other):
                return new JsonArray([.. items.Select((item, index) =>
                {
                    var origin = before.Index().FirstOrDefault(it => JsonNode.DeepEquals(it.Item, item), (index, null)).Index;
                    return Rebased(item, before.ElementAtOrDefault(origin), other.ElementAtOrDefault(origin), nullIfAbsent);
                })]);
            default:
                return now?.DeepClone();
        }
    }
}
