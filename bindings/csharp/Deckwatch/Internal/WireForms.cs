using System.Collections.Immutable;
using System.Globalization;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;
using Deckwatch.Interop;

namespace Deckwatch.Internal;

/// <summary>Times, durations and bytes in the forms that Kubernetes stores.</summary>
internal static class WireForms
{
    private static readonly JsonConverter[] Converters =
    [
        new DateTimeConverter(),
        new DateTimeOffsetConverter(),
        new DurationConverter(),
        new BytesConverter<ArraySegment<byte>>(it => it),
        new BytesConverter<ImmutableArray<byte>>(it => [.. it]),
        new BytesConverter<List<byte>>(it => [.. it]),
        new BytesConverter<IList<byte>>(it => it),
        new BytesConverter<IReadOnlyList<byte>>(it => it),
        new BytesConverter<IEnumerable<byte>>(it => it),
    ];

    /// <summary>A read-only copy of the options with these forms. The options' own converters come first.</summary>
    public static JsonSerializerOptions AddedTo(JsonSerializerOptions options)
    {
        var copy = new JsonSerializerOptions(options);
        foreach (var converter in Converters.Except(options.Converters))
        {
            copy.Converters.Add(converter);
        }
        copy.MakeReadOnly(populateMissingResolver: true);
        return copy;
    }

    /// <summary>A copy of a tree with these forms, since a node writes its value past all converters.</summary>
    public static JsonNode? Converted(JsonNode? node) => node switch
    {
        JsonObject fields => new JsonObject(fields.Select(it => KeyValuePair.Create(it.Key, Converted(it.Value)))),
        JsonArray items => new JsonArray([.. items.Select(Converted)]),
        JsonValue value when value.TryGetValue(out object? held) && held is DateTime or DateTimeOffset or TimeSpan =>
            JsonSerializer.SerializeToNode(held, Model.JsonOptions),
        _ => node?.DeepClone(),
    };

    /// <summary>Does the same for the trees that a type's properties hold.</summary>
    public static void ConvertTrees(JsonTypeInfo type)
    {
        foreach (var property in type.Properties)
        {
            if (property is { Get: { } get, IsExtensionData: false } && property.PropertyType.IsAssignableTo(typeof(JsonNode)))
            {
                property.Get = owner => Converted((JsonNode?)get(owner));
            }
        }
    }

    private sealed class DateTimeConverter : JsonConverter<DateTime>
    {
        public override DateTime Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            InUtc(reader.GetDateTime());

        public override void Write(Utf8JsonWriter writer, DateTime value, JsonSerializerOptions options) =>
            writer.WriteStringValue(InUtc(value));

        // A time of no kind is taken as UTC, so that it means the same on every machine.
        private static DateTime InUtc(DateTime time) =>
            time.Kind == DateTimeKind.Local ? time.ToUniversalTime() : DateTime.SpecifyKind(time, DateTimeKind.Utc);
    }

    private sealed class DateTimeOffsetConverter : JsonConverter<DateTimeOffset>
    {
        public override DateTimeOffset Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            reader.GetDateTimeOffset();

        public override void Write(Utf8JsonWriter writer, DateTimeOffset value, JsonSerializerOptions options) =>
            writer.WriteStringValue(value.UtcDateTime);
    }

    private sealed class DurationConverter : JsonConverter<TimeSpan>
    {
        private const long MostTicks = long.MaxValue / TimeSpan.NanosecondsPerTick;

        public override TimeSpan Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options)
        {
            var text = reader.GetString() ?? throw new JsonException();
            try
            {
                // Other .NET programs store "00:01:30". Go's form has no colon.
                return text.Contains(':')
                    ? TimeSpan.ParseExact(text, "c", CultureInfo.InvariantCulture)
                    : TimeSpan.FromTicks(Library.ParseDuration(text) / TimeSpan.NanosecondsPerTick);
            }
            catch (Exception thrown) when (thrown is InvalidException or FormatException or OverflowException)
            {
                // With no message of ours, the serializer names the field.
                throw new JsonException();
            }
        }

        public override void Write(Utf8JsonWriter writer, TimeSpan value, JsonSerializerOptions options) =>
            writer.WriteStringValue(value.Ticks is >= -MostTicks and <= MostTicks
                ? Library.FormatDuration(value.Ticks * TimeSpan.NanosecondsPerTick)
                : throw Failure.Invalid("a TimeSpan in the body is beyond the 292 years that a Kubernetes duration holds"));
    }

    // The serializer writes only arrays and memories as base64.
    private sealed class BytesConverter<T>(Func<byte[], T> wrap) : JsonConverter<T> where T : IEnumerable<byte>
    {
        public override bool CanConvert(Type type) => type == typeof(T);

        public override T Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) => wrap(
            reader.TokenType == JsonTokenType.StartArray
                ? [.. JsonElement.ParseValue(ref reader).EnumerateArray().Select(it => it.GetByte())]
                : reader.GetBytesFromBase64());

        public override void Write(Utf8JsonWriter writer, T value, JsonSerializerOptions options) =>
            writer.WriteBase64StringValue(value.ToArray());
    }
}
