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

    private readonly ReadOnlyMemory<byte> utf8;
    private readonly string? knownKey;
    private JsonObject? tree;
    private bool treeIsShared;

    /// <summary>From JSON text, or from anything that <c>System.Text.Json</c> can write.</summary>
    /// <remarks>One that is made from a model is written as that model would be, so that the fields it lacks survive.</remarks>
    public KubeObject(object body) : this(body, (body as KubeObject)?.Serializer ?? Serializer.Default) { }

    internal KubeObject(ReadOnlyMemory<byte> utf8, string? knownKey, Serializer? serializer) =>
        (this.utf8, this.knownKey, Serializer) = (utf8, knownKey, serializer ?? Serializer.Default);

    private KubeObject(object body, Serializer serializer)
        : this(Encoding.UTF8.GetBytes(Bodies.Text(body, serializer)), null, serializer) => Source = body switch
        {
            KubeObject other => other.Source,
            string or JsonNode or JsonElement or JsonDocument => null,
            _ => body,
        };

    /// <summary>The whole body, as the server wrote it unless it was changed through the indexer.</summary>
    public string Json => Encoding.UTF8.GetString(Current.Span);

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

    /// <summary>The value that this was made from, if that may be or hold a model.</summary>
    internal object? Source { get; private init; }

    /// <summary>That of the cluster which it came from, or the one that wrote <see cref="Source"/>.</summary>
    internal Serializer Serializer { get; }

    internal bool IsEdited => Edited() is not null;

    private JsonObject Tree => LazyInitializer.EnsureInitialized(ref tree, () => Parse(utf8));

    private ReadOnlyMemory<byte> Current => Edited() is { } text ? Encoding.UTF8.GetBytes(text) : utf8;

    /// <summary>A top-level field. A change inside it shows in this object and in its writes, and never in a cache.</summary>
    public JsonNode? this[string field]
    {
        get
        {
            treeIsShared = true;
            return Tree[field];
        }
    }

    /// <summary>A fresh copy of the whole body.</summary>
    public JsonObject ToJsonObject() => Parse(Current);

    /// <summary>A copy with the changes that <paramref name="edit"/> makes.</summary>
    public KubeObject With(Action<JsonObject> edit)
    {
        var copy = ToJsonObject();
        edit(copy);
        return new(copy, Serializer) { Source = Source };
    }

    /// <summary>The body as a model, through the serializer of the cluster that it came from.</summary>
    /// <exception cref="InvalidException">It does not fit.</exception>
    public T Decode<T>() where T : class => Decode<T>(Key);

    internal T Decode<T>(string subject) where T : class
    {
        var model = Serializer.ModelOf<T>();
        try
        {
            return model.Decode(Current);
        }
        catch (Exception thrown)
        {
            throw Failure.Misfit(subject, thrown, Current, model.Contract);
        }
    }

    /// <inheritdoc/>
    public bool Equals(KubeObject? other) => other is not null && Current.Span.SequenceEqual(other.Current.Span);

    /// <inheritdoc/>
    public override bool Equals(object? obj) => Equals(obj as KubeObject);

    /// <inheritdoc/>
    public override int GetHashCode() => Json.GetHashCode();

    /// <summary>No more than the key, since a body may hold secrets.</summary>
    public override string ToString() => $"KubeObject({Key})";

    /// <summary>Made again from its model by a cluster's serializer, unless that would lose a change since.</summary>
    internal KubeObject Through(Serializer serializer) =>
        Source is not null && serializer != Serializer && Bodies.Text(Source, Serializer) == Json ? new(Source, serializer) : this;

    private static JsonObject Parse(ReadOnlyMemory<byte> json)
    {
        try
        {
            return JsonNode.Parse(json.Span, null, new() { MaxDepth = MaxDepth }) as JsonObject ?? throw new JsonException();
        }
        catch (JsonException)
        {
            throw Failure.Invalid("the body is not a JSON object");
        }
    }

    // A tree tells nobody of a change, so it is compared with what it was parsed from.
    private string? Edited() => treeIsShared && Bodies.Text(Tree) is var now && now != Bodies.Text(Parse(utf8)) ? now : null;

    private JsonNode? Metadata(string field) => (Tree["metadata"] as JsonObject)?[field];

    private sealed class Converter : JsonConverter<KubeObject>
    {
        public override KubeObject Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            new(JsonElement.ParseValue(ref reader).GetRawText(), Serializer.Owning(options) ?? Serializer.Default);

        public override void Write(Utf8JsonWriter writer, KubeObject value, JsonSerializerOptions options) =>
            writer.WriteRawValue(Bodies.Nested(value, options), skipInputValidation: true);
    }
}
