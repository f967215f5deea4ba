using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Encodings.Web;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;
using Deckwatch.Internal;

namespace Deckwatch;

/// <summary>Reads and writes one type. It need know only the fields that you use.</summary>
/// <param name="Decode">From UTF-8 JSON. It throws if the object does not fit.</param>
/// <param name="Encode">To JSON text.</param>
public sealed record Model<T>(Func<ReadOnlyMemory<byte>, T> Decode, Func<T, string> Encode) where T : class
{
    /// <summary>What the serializer knows of the type, if it is <c>System.Text.Json</c>.</summary>
    internal JsonTypeInfo? Contract { get; init; }
}

/// <summary>Makes models.</summary>
public static class Model
{
    /// <summary>Camel case, and an object fits only if it has what the type requires.</summary>
    /// <remarks>A null property is written only for an anonymous type. Times, durations and bytes have Kubernetes' forms.</remarks>
    public static JsonSerializerOptions JsonOptions { get; } = DefaultOptions();

    /// <summary>Through <c>System.Text.Json</c>, by default with <see cref="JsonOptions"/>.</summary>
    public static Model<T> Json<T>(JsonSerializerOptions? options = null) where T : class =>
        KubeObject.Whole as Model<T>
        ?? Of((JsonTypeInfo<T>)(options is null ? JsonOptions : WireForms.AddedTo(options)).GetTypeInfo(typeof(T)));

    /// <summary>Through a source-generated contract.</summary>
    public static Model<T> Json<T>(JsonTypeInfo<T> contract) where T : class =>
        contract.OriginatingResolver is JsonSerializerContext ? Json<T>(contract.Options) : Of(contract);

    /// <summary>For a library that reads and writes strings.</summary>
    public static Model<T> OfText<T>(Func<string, T> decode, Func<T, string> encode) where T : class =>
        new(json => decode(Encoding.UTF8.GetString(json.Span)), encode);

    private static Model<T> Of<T>(JsonTypeInfo<T> contract) where T : class => new(
        json => JsonSerializer.Deserialize(json.Span, contract) ?? throw new JsonException(),
        value => JsonSerializer.Serialize(value, contract))
    { Contract = contract };

    private static JsonSerializerOptions DefaultOptions() => WireForms.AddedTo(new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.CamelCase,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        // Escaping for HTML could take a body past the server's limit.
        Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping,
        MaxDepth = KubeObject.MaxDepth,
        RespectNullableAnnotations = true,
        Converters = { new JsonStringEnumConverter() },
        TypeInfoResolver = new DefaultJsonTypeInfoResolver
        {
            Modifiers = { RequireWhatCannotBeNull, KeepSpelledOutNulls, WireForms.ConvertTrees },
        },
    });

    // An anonymous type has only the properties that its author wrote, and in a patch null means "remove".
    private static void KeepSpelledOutNulls(JsonTypeInfo type)
    {
        if (type.Type.IsDefined(typeof(CompilerGeneratedAttribute), inherit: false))
        {
            foreach (var property in type.Properties)
            {
                property.ShouldSerialize = static (_, _) => true;
            }
        }
    }

    // Otherwise a missing field would leave null in a record whose type says that it cannot be.
    private static void RequireWhatCannotBeNull(JsonTypeInfo type)
    {
        foreach (var property in type.Properties)
        {
            if (property.AssociatedParameter is { HasDefaultValue: false, IsNullable: false, IsMemberInitializer: false }
                && !property.PropertyType.IsValueType && property.Set is not null)
            {
                property.IsRequired = true;
            }
        }
    }
}
