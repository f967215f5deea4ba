using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>A label selector, which parses, refuses and matches as the API server does.</summary>
public sealed record Selector
{
    private readonly string text;

    /// <summary>From text, as kubectl takes it.</summary>
    public Selector(string text = "") => this.text = Library.ParseSelector(Documents.Encode(text));

    /// <summary>Each key must have its value.</summary>
    public Selector(IReadOnlyDictionary<string, string> labels) => text = Library.ParseSelector(Documents.Encode(labels));

    /// <summary>The canonical text, which is what options take.</summary>
    public static implicit operator string(Selector selector) => selector.text;

    /// <summary>Whether it matches these labels.</summary>
    public bool Matches(IReadOnlyDictionary<string, string> labels) => Library.SelectorMatches(text, Documents.Encode(labels));

    /// <summary>Whether it matches all that <paramref name="other"/> does.</summary>
    public bool Contains(Selector other) => Library.SelectorContains(text, other.text);

    /// <summary>The least selector that matches all that either does.</summary>
    public Selector Union(Selector other) => new(Library.SelectorUnion(text, other.text));

    /// <summary>The canonical text.</summary>
    public override string ToString() => text;
}

/// <summary>A namespace, a label selector and a field selector.</summary>
public sealed record Query
{
    private readonly Document document;

    /// <summary>With none of them, it selects everything.</summary>
    public Query(string? @namespace = null, string? labels = null, string? fields = null)
        : this(Documents.Read<Document>(Library.ParseQuery(Documents.Encode(new { @namespace, labels, fields })))) { }

    internal Query(Document document) => this.document = document;

    /// <summary>Null means every namespace.</summary>
    public string? Namespace => document.Namespace;

    /// <summary>The label selector.</summary>
    public Selector Labels => new(document.Labels);

    /// <summary>The field selector, as canonical text.</summary>
    public string Fields => document.Fields;

    private string Options => Documents.Encode(new { Namespace, document.Labels, Fields });

    /// <summary>Whether it selects all that <paramref name="other"/> does.</summary>
    public bool Contains(Query other) => Library.QueryContains(Options, other.Options);

    /// <summary>The least query that selects all that either does. If there is none, it throws and says why.</summary>
    public Query Union(Query other) => new(Documents.Read<Document>(Library.QueryUnion(Options, other.Options)));

    /// <summary>What it selects, in words.</summary>
    public override string ToString() => document.Description;

    internal sealed record Document(string? Namespace, string Labels, string Fields, string Description);
}
