using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization.Metadata;
using Deckwatch.Interop;

namespace Deckwatch.Internal;

/// <summary>What a user gives to a write, as the JSON text that the core takes. A string is that already.</summary>
internal static class Bodies
{
    public static string Text(object body) => Text(body, Model.JsonOptions);

    public static string Text(object body, JsonSerializerOptions options) => body switch
    {
        string text => text,
        KubeObject { Source: { } source } made when options == Contracts.EveryField || options == Contracts.ExplicitFields =>
            Serialize(Rebased(
                made.ToJsonObject(), Parse(Text(source)), Parse(Text(source, options)), options == Contracts.EveryField)),
        KubeObject whole => whole.Json,
        JsonNode tree => Serialize(WireForms.Converted(tree)),
        _ => JsonSerializer.Serialize(body, options),
    };

    public static string Array(IEnumerable<object> bodies) => $"[{string.Join(',', bodies.Select(Text))}]";

    /// <summary>The core refuses a patch in which a model holds a default, which may never have been set.</summary>
    public static string Patch(object patch)
    {
        var full = Text(patch);
        var chosen = Text(patch, Contracts.ExplicitFields);
        if (chosen != full)
        {
            Library.CheckTypedPatch(full, chosen);
        }
        return full;
    }

    public static NativeStatusBody Status(object status) =>
        ModelOf(status) is null ? new(Text(status), false) : new(Text(status, Contracts.EveryField), true);

    /// <summary>The contract of the model that a body is or was made from. Null for a mapping.</summary>
    public static JsonTypeInfo? ModelOf(object? body) => body switch
    {
        null => null,
        KubeObject made => ModelOf(made.Source),
        _ => Model.JsonOptions.GetTypeInfo(body.GetType()) is var type && Contracts.IsModel(type) ? type : null,
    };

    public static JsonNode? Parse(string json) => JsonNode.Parse(json, null, new() { MaxDepth = KubeObject.MaxDepth });

    public static string Serialize(JsonNode? tree) => JsonSerializer.Serialize(tree, Model.JsonOptions);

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
