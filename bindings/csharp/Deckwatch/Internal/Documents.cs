using System.Text.Json;
using System.Text.Json.Serialization;

namespace Deckwatch.Internal;

/// <summary>Options as the core reads them, and what it reports.</summary>
internal static class Documents
{
    private static readonly JsonStringEnumConverter Enums = new(JsonNamingPolicy.SnakeCaseLower);

    private static readonly JsonSerializerOptions Outgoing = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        Converters = { Enums, new SecondsConverter() },
    };

    private static readonly JsonSerializerOptions Incoming = new(JsonSerializerDefaults.Web) { Converters = { Enums } };

    public static string Encode(object? options) => options is null ? "{}" : JsonSerializer.Serialize(options, Outgoing);

    public static T Read<T>(string document) => JsonSerializer.Deserialize<T>(document, Incoming)!;

    public static double Seconds(TimeSpan time) => time == Timeout.InfiniteTimeSpan ? double.MaxValue : time.TotalSeconds;

    public static double? Seconds(TimeSpan? time) => time is null ? null : Seconds(time.Value);

    /// <summary>A key or an index's value, as JSON writes it.</summary>
    public static string Scalar(object value) => value as string ?? JsonSerializer.SerializeToElement(value, Model.JsonOptions) switch
    {
        { ValueKind: JsonValueKind.String } text => text.GetString()!,
        var other => other.GetRawText(),
    };

    private sealed class SecondsConverter : JsonConverter<TimeSpan>
    {
        public override TimeSpan Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            TimeSpan.FromSeconds(reader.GetDouble());

        public override void Write(Utf8JsonWriter writer, TimeSpan value, JsonSerializerOptions options) =>
            writer.WriteNumberValue(Seconds(value));
    }
}
