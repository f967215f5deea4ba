using System.ComponentModel;
using System.ComponentModel.DataAnnotations;
using System.Globalization;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization.Metadata;

namespace Deckwatch.Internal;

/// <summary>Turns the attributes of a type or a field into the keywords of its schema.</summary>
internal sealed class Annotations(JsonObject schema, Type type, JsonTypeInfo contract, string place)
{
    public static void Merge(JsonObject schema, JsonObject keywords)
    {
        foreach (var (keyword, value) in keywords)
        {
            schema[keyword] = value?.DeepClone();
        }
    }

    public void Add(object attribute)
    {
        switch (attribute)
        {
            case DescriptionAttribute it: schema["description"] = it.Description; break;
            case DefaultValueAttribute { Value: { } value }: schema["default"] = Node(value); break;
            case RangeAttribute it: AddRange(it); break;
            case MinLengthAttribute it: AddLength(it.Length, -1); break;
            case MaxLengthAttribute it: AddLength(0, it.Length); break;
            case LengthAttribute it: AddLength(it.MinimumLength, it.MaximumLength); break;
            case StringLengthAttribute it: AddLength(it.MinimumLength, it.MaximumLength); break;
            // The attribute matches the whole text, and a schema's pattern any part of it.
            case RegularExpressionAttribute it: schema["pattern"] = $"^(?:{it.Pattern})$"; break;
            case AllowedValuesAttribute it: schema["enum"] = new JsonArray([.. it.Values.Select(Node)]); break;
            case EmailAddressAttribute: schema["format"] = "email"; break;
            case UrlAttribute: schema["format"] = "uri"; break;
            case Base64StringAttribute: schema["format"] = "byte"; break;
            case RequiredAttribute it: RequireValue(it); break;
            case ValidationAttribute: throw Refusal($"a CRD cannot express {attribute.GetType().Name}; use [CelRule]");
            case CelRuleAttribute it: AddRule(it); break;
            case ListKeysAttribute it: AddKeys(it.Keys); break;
            case SchemaAttribute it: Merge(schema, Keywords(it.Json)); break;
        }
    }

    private void RequireValue(RequiredAttribute required)
    {
        schema.Remove("nullable");
        (schema["type"] as JsonArray)?.RemoveAll(it => (string?)it == "null");
        (schema["enum"] as JsonArray)?.RemoveAll(it => it is null);
        if (type == typeof(string) && !required.AllowEmptyStrings)
        {
            schema["minLength"] ??= 1;
        }
    }

    private void AddRange(RangeAttribute range)
    {
        AddBound(range.Minimum, "minimum", range.MinimumIsExclusive ? "exclusiveMinimum" : "minimum");
        AddBound(range.Maximum, "maximum", range.MaximumIsExclusive ? "exclusiveMaximum" : "maximum");
    }

    private void AddBound(object bound, string inclusive, string keyword)
    {
        var isNumeric = Type.GetTypeCode(type) is >= TypeCode.SByte and <= TypeCode.Decimal && !type.IsEnum;
        if (!isNumeric || !double.TryParse(Convert.ToString(bound, CultureInfo.InvariantCulture), CultureInfo.InvariantCulture, out var number))
        {
            throw Refusal("a CRD has [Range] only for numbers; use [CelRule]");
        }
        // These stand for "no bound", and the server refuses one that an integer cannot hold.
        if (Math.Abs(number) < (type == typeof(double) || type == typeof(float) ? double.MaxValue : long.MaxValue))
        {
            schema.Remove(inclusive);
            schema[keyword] = number;
        }
    }

    private void AddLength(int least, int most)
    {
        var unit = contract.Kind switch
        {
            JsonTypeInfoKind.Enumerable => "Items",
            JsonTypeInfoKind.Dictionary => "Properties",
            _ => type == typeof(string) ? "Length" : throw Refusal("a CRD has lengths only for text, lists and dictionaries"),
        };
        if (least > 0)
        {
            schema[$"min{unit}"] = least;
        }
        if (most >= 0)
        {
            schema[$"max{unit}"] = most;
        }
    }

    private void AddRule(CelRuleAttribute attribute)
    {
        var rule = new JsonObject { ["rule"] = attribute.Rule };
        if (attribute.Message is { } message)
        {
            rule["message"] = message;
        }
        (schema["x-kubernetes-validations"] ??= new JsonArray()).AsArray().Add((JsonNode)rule);
    }

    // https://kubernetes.io/docs/reference/using-api/server-side-apply/#merge-strategy
    private void AddKeys(IReadOnlyList<string> keys)
    {
        if (contract.Kind != JsonTypeInfoKind.Enumerable)
        {
            throw Refusal("[ListKeys] is only for a list");
        }
        schema["x-kubernetes-list-type"] = keys.Count == 0 ? "set" : "map";
        if (keys.Count > 0)
        {
            schema["x-kubernetes-list-map-keys"] = new JsonArray([.. keys.Select(it => (JsonNode)it)]);
        }
    }

    private JsonObject Keywords(string json)
    {
        try
        {
            return JsonNode.Parse(json) as JsonObject ?? throw new JsonException();
        }
        catch (JsonException)
        {
            throw Refusal("[Schema] takes a JSON object");
        }
    }

    private JsonNode? Node(object? value) => JsonSerializer.SerializeToNode(value, contract.Options);

    private InvalidException Refusal(string why) => Failure.Invalid($"{place}: {why}");
}
