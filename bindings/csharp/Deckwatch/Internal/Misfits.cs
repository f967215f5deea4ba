using System.Text.Json;
using System.Text.Json.Serialization.Metadata;
using System.Text.RegularExpressions;

namespace Deckwatch.Internal;

/// <summary>Finds the field that a decoder failed on. It never reads a value into a message.</summary>
internal static partial class Misfits
{
    private const int MaxDepth = 64;

    /// <summary>What is wrong, in words.</summary>
    public static string Describe(Exception thrown, ReadOnlyMemory<byte> json, JsonTypeInfo? contract)
    {
        var path = (thrown as JsonException)?.Path ?? Search(json, contract);
        if (thrown is JsonException && MissingProperty().Match(thrown.Message) is { Success: true } missing)
        {
            return $"{Trimmed($"{path}.{missing.Groups[1]}")} is missing";
        }
        var place = Trimmed(path) is { Length: > 0 } field ? $" at {field}" : "";
        return $"the decoder threw {thrown.GetType().Name}{place}";
    }

    private static string Trimmed(string path) => path.TrimStart('$').TrimStart('.');

    // Only the serializer's own exceptions have a path. A converter or a constructor may throw any other.
    private static string Search(ReadOnlyMemory<byte> json, JsonTypeInfo? contract)
    {
        try
        {
            using var document = JsonDocument.Parse(json, new() { MaxDepth = MaxDepth });
            return contract is null ? "" : Search(document.RootElement, contract);
        }
        catch (Exception)
        {
            // The misfit is still reported, without its place.
            return "";
        }
    }

    private static string Search(JsonElement value, JsonTypeInfo type)
    {
        foreach (var (step, child, declared) in Children(value, type))
        {
            var contract = type.Options.GetTypeInfo(declared);
            try
            {
                child.Deserialize(contract);
            }
            catch (Exception thrown) when (thrown is not JsonException)
            {
                return step + Search(child, contract);
            }
            catch (JsonException)
            {
                // The property has a converter of its own, or the whole would have thrown this.
            }
        }
        return "";
    }

    private static IEnumerable<(string Step, JsonElement Child, Type Declared)> Children(JsonElement value, JsonTypeInfo type) =>
        (value.ValueKind, type.Kind) switch
        {
            (JsonValueKind.Array, JsonTypeInfoKind.Enumerable) =>
                value.EnumerateArray().Select((it, index) => ($"[{index}]", it, type.ElementType!)),
            (JsonValueKind.Object, JsonTypeInfoKind.Dictionary) =>
                value.EnumerateObject().Select(it => ($".{it.Name}", it.Value, type.ElementType!)),
            (JsonValueKind.Object, JsonTypeInfoKind.Object) => value.EnumerateObject().Join(
                type.Properties, it => it.Name, it => it.Name, (it, property) => ($".{it.Name}", it.Value, property.PropertyType)),
            _ => [],
        };

    // The exception has the name nowhere else.
    [GeneratedRegex("^JSON deserialization for type '[^']*' was missing required properties including: '([^']+)'")]
    private static partial Regex MissingProperty();
}
