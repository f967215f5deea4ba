using System.Text;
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

    /// <summary>Whether it is deckwatch's own for <see cref="KubeObject"/>, which every object fits.</summary>
    internal bool IsWhole { get; init; }
}

/// <summary>Makes models.</summary>
public static class Model
{
    /// <summary>Camel case, and an object fits only if it has what the type requires.</summary>
    /// <remarks>A null property is written only for an anonymous type. Times, durations and bytes have Kubernetes' forms.</remarks>
    public static JsonSerializerOptions JsonOptions => Serializer.Default.Options;

    /// <summary>Through <c>System.Text.Json</c>, by default with <see cref="JsonOptions"/>.</summary>
    public static Model<T> Json<T>(JsonSerializerOptions? options = null) where T : class =>
        options is null || typeof(T) == typeof(KubeObject)
            ? Serializer.Default.ModelOf<T>()
            : Of((JsonTypeInfo<T>)WireForms.AddedTo(options).GetTypeInfo(typeof(T)));

    /// <summary>Through a source-generated contract.</summary>
    public static Model<T> Json<T>(JsonTypeInfo<T> contract) where T : class =>
        contract.OriginatingResolver is JsonSerializerContext ? Json<T>(contract.Options) : Of(contract);

    /// <summary>For a library that reads and writes strings.</summary>
    public static Model<T> OfText<T>(Func<string, T> decode, Func<T, string> encode) where T : class =>
        new(json => decode(Encoding.UTF8.GetString(json.Span)), encode);

    internal static Model<T> Of<T>(JsonTypeInfo<T> contract) where T : class => new(
        json => JsonSerializer.Deserialize(json.Span, contract) ?? throw new JsonException(),
        value => JsonSerializer.Serialize(value, contract))
    { Contract = contract };
}
