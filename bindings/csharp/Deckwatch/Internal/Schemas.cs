using System.ComponentModel;
using System.ComponentModel.DataAnnotations;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Schema;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;

namespace Deckwatch.Internal;

/// <summary>The JSON Schema of a type, as its serializer writes it. The core makes that structural.</summary>
internal static class Schemas
{
    // The exporter knows nothing of a type that has a converter. The last three are KubernetesClient's.
    private static readonly Dictionary<string, string> Forms = new()
    {
        [nameof(DateTime)] = """{"type": "string", "format": "date-time"}""",
        [nameof(DateTimeOffset)] = """{"type": "string", "format": "date-time"}""",
        [nameof(TimeSpan)] = """{"type": "string"}""",
        [nameof(KubeObject)] = """{"type": "object", "x-kubernetes-preserve-unknown-fields": true}""",
        [nameof(JsonObject)] = """{"type": "object", "x-kubernetes-preserve-unknown-fields": true}""",
        ["IntOrString"] = """{"type": ["integer", "string"]}""",
        ["IntstrIntOrString"] = """{"type": ["integer", "string"]}""",
        ["ResourceQuantity"] = """{"type": ["integer", "string"]}""",
    };

    // The server must refuse a number that the model could not read.
    private static readonly Dictionary<Type, (long Least, long? Most)> Bounds = new()
    {
        [typeof(sbyte)] = (sbyte.MinValue, sbyte.MaxValue),
        [typeof(byte)] = (0, byte.MaxValue),
        [typeof(short)] = (short.MinValue, short.MaxValue),
        [typeof(ushort)] = (0, ushort.MaxValue),
        [typeof(int)] = (int.MinValue, int.MaxValue),
        [typeof(uint)] = (0, uint.MaxValue),
        [typeof(ulong)] = (0, null),
    };

    public static JsonNode Of(Type type, Serializer serializer)
    {
        var options = new JsonSerializerOptions(serializer.Options) { NumberHandling = JsonNumberHandling.Strict };
        HashSet<JsonNode> done = [];
        return options.GetJsonSchemaAsNode(
            type, new() { TransformSchemaNode = (context, node) => Completed(node, context.TypeInfo, context.PropertyInfo, done) });
    }

    private static JsonNode Completed(JsonNode node, JsonTypeInfo declared, JsonPropertyInfo? property, HashSet<JsonNode> done)
    {
        var schema = node as JsonObject ?? [];
        if (!done.Add(schema) || schema.ContainsKey("$ref"))
        {
            return schema;
        }
        var type = Nullable.GetUnderlyingType(declared.Type) ?? declared.Type;
        var contract = declared.Options.GetTypeInfo(type);
        if (contract.Kind != JsonTypeInfoKind.Object && property?.CustomConverter is null)
        {
            AddForm(schema, type);
        }
        if (property is { IsGetNullable: true })
        {
            schema["nullable"] = true;
        }
        if (schema["properties"] is JsonObject properties)
        {
            // The exporter does not call back for a field that has both a converter and a parameter's default.
            foreach (var field in contract.Properties.Where(it => properties[it.Name] is JsonObject))
            {
                Completed(properties[field.Name]!, contract.Options.GetTypeInfo(field.PropertyType), field, done);
            }
            AddFields(schema, properties, contract);
        }
        if (contract.Kind == JsonTypeInfoKind.Object && contract.Properties.Any(it => it.IsExtensionData))
        {
            schema["x-kubernetes-preserve-unknown-fields"] = true;
        }
        if (schema.TryGetPropertyValue("default", out var unset) && unset is null)
        {
            schema.Remove("default");
        }
        var place = property is null ? type.Name : $"{property.DeclaringType.Name}.{property.Name}";
        var annotations = new Annotations(schema, type, contract, place);
        // The framework describes some of its own types, for designers.
        var ofType = type.Namespace?.Split('.')[0] == "System" ? [] : type.GetCustomAttributes(inherit: true);
        foreach (var attribute in ofType.Concat(AttributesOf(property)))
        {
            annotations.Add(attribute);
        }
        return schema;
    }

    private static void AddForm(JsonObject schema, Type type)
    {
        if (Forms.TryGetValue(type.Name, out var form))
        {
            Annotations.Merge(schema, JsonNode.Parse(form)!.AsObject());
        }
        else if (type.IsAssignableTo(typeof(IEnumerable<byte>)) && !schema.ContainsKey("items"))
        {
            Annotations.Merge(schema, new() { ["type"] = "string", ["format"] = "byte" });
        }
        else if (Bounds.TryGetValue(type, out var bounds))
        {
            schema["minimum"] = bounds.Least;
            if (bounds.Most is { } most)
            {
                schema["maximum"] = most;
            }
        }
        else if (schema["enum"] is JsonArray names)
        {
            schema["type"] = names.Contains(null) ? new JsonArray("string", "null") : "string";
        }
    }

    private static void AddFields(JsonObject schema, JsonObject properties, JsonTypeInfo contract)
    {
        JsonArray required = [];
        foreach (var property in contract.Properties.Where(it => properties.ContainsKey(it.Name)))
        {
            var attributes = AttributesOf(property);
            if (properties[property.Name] is JsonObject field && !field.ContainsKey("default") && Initial(contract, property) is { } initial)
            {
                field["default"] = initial;
            }
            // The exporter requires even a parameter that may be null.
            var isNeeded = property.AssociatedParameter is { HasDefaultValue: false, IsNullable: false, IsMemberInitializer: false }
                && !attributes.OfType<DefaultValueAttribute>().Any();
            if (isNeeded || property.IsRequired || attributes.OfType<RequiredAttribute>().Any())
            {
                required.Add((JsonNode)property.Name);
            }
        }
        schema.Remove("required");
        if (required.Count > 0)
        {
            schema["required"] = required;
        }
    }

    /// <summary>The constant that an initializer gives to a property, unless that is only its type's zero.</summary>
    private static JsonNode? Initial(JsonTypeInfo contract, JsonPropertyInfo property)
    {
        if (contract.CreateObject is not { } create || property is not { Get: { } get, Set: not null, CustomConverter: null })
        {
            return null;
        }
        var value = get(create());
        var isConstant = value is Enum or decimal or TimeSpan or string { Length: > 0 } || value?.GetType().IsPrimitive == true;
        var zero = property.PropertyType.IsValueType ? Activator.CreateInstance(property.PropertyType) : null;
        return isConstant && !Equals(value, zero) && Equals(value, get(create()))
            ? JsonSerializer.SerializeToNode(value, contract.Options)
            : null;
    }

    // In a positional record, an attribute lands on the constructor's parameter.
    private static object[] AttributesOf(JsonPropertyInfo? property) =>
    [
        .. property?.AssociatedParameter is { IsMemberInitializer: false, AttributeProvider: { } parameter } ? parameter.GetCustomAttributes(true) : [],
        .. property?.AttributeProvider?.GetCustomAttributes(true) ?? [],
    ];
}
