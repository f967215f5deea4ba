using System.Text;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using Deckwatch.Internal;

namespace Deckwatch;

/// <summary>One version of one object, of any kind, with every field. It is parsed when first read.</summary>
[JsonConverter(typeof(Converter))]
public sealed class KubeObject : IEquatable<KubeObject>
{
    /// <summary>The API server's own limit.</summary>
    internal const int MaxDepth = 10_000;

    internal static readonly Model<KubeObject> Whole = new(json => new(json, null), it => it.Json);

    private readonly ReadOnlyMemory<byte> utf8;
    private readonly string? knownKey;
    private JsonObject? tree;

    /// <summary>From JSON text, or from anything that <c>System.Text.Json</c> can write.</summary>
    public KubeObject(object body) : this(Encoding.UTF8.GetBytes(Documents.Text(body)), null) { }

    internal KubeObject(ReadOnlyMemory<byte> utf8, string? knownKey) => (this.utf8, this.knownKey) = (utf8, knownKey);

    /// <summary>The whole body, as the server wrote it.</summary>
    public string Json => Encoding.UTF8.GetString(utf8.Span);

    /// <summary>"namespace/name", or "name" for a cluster-scoped object.</summary>
    public string Key => knownKey ?? (Namespace is null ? Name : $"{Namespace}/{Name}");

    /// <summary><c>metadata.name</c>; for a row of another source, its key.</summary>
    public string Name => Metadata("name")?.ToString() ?? knownKey ?? "";

    /// <summary><c>metadata.namespace</c>.</summary>
    public string? Namespace => Metadata("namespace")?.ToString();

    /// <summary><c>metadata.uid</c>.</summary>
    public string Uid => Metadata("uid")?.ToString() ?? "";

    /// <summary><c>metadata.resourceVersion</c>.</summary>
    public string ResourceVersion => Metadata("resourceVersion")?.ToString() ?? "";

    /// <summary>A copy of <c>metadata.labels</c>.</summary>
    public IReadOnlyDictionary<string, string> Labels =>
        (Metadata("labels") as JsonObject ?? []).ToDictionary(it => it.Key, it => it.Value?.ToString() ?? "");

    /// <summary>A top-level field. Changing it never reaches <see cref="Json"/> or a write.</summary>
    public JsonNode? this[string field] => (tree ??= ToJsonObject())[field];

    /// <summary>A fresh copy of the whole body.</summary>
    public JsonObject ToJsonObject()
    {
        try
        {
            return JsonNode.Parse(utf8.Span, null, new() { MaxDepth = MaxDepth }) as JsonObject ?? throw new JsonException();
        }
        catch (JsonException)
        {
            throw Failure.Invalid("the body is not a JSON object");
        }
    }

    /// <summary>A copy with the changes that <paramref name="edit"/> makes.</summary>
    public KubeObject With(Action<JsonObject> edit)
    {
        var copy = ToJsonObject();
        edit(copy);
        return new(copy);
    }

    /// <summary>The body as a model.</summary>
    public T Decode<T>() where T : class => Model.Json<T>().Decode(utf8);

    /// <inheritdoc/>
    public bool Equals(KubeObject? other) => other is not null && utf8.Span.SequenceEqual(other.utf8.Span);

    /// <inheritdoc/>
    public override bool Equals(object? obj) => Equals(obj as KubeObject);

    /// <inheritdoc/>
    public override int GetHashCode() => Json.GetHashCode();

    /// <summary>No more than the key, since a body may hold secrets.</summary>
    public override string ToString() => $"KubeObject({Key})";

    private JsonNode? Metadata(string field) => (this["metadata"] as JsonObject)?[field];

    private sealed class Converter : JsonConverter<KubeObject>
    {
        public override KubeObject Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            new(JsonElement.ParseValue(ref reader).GetRawText());

        public override void Write(Utf8JsonWriter writer, KubeObject value, JsonSerializerOptions options) =>
            writer.WriteRawValue(value.utf8.Span, skipInputValidation: true);
    }
}
