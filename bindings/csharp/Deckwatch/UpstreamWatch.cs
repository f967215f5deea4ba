namespace Deckwatch;

/// <summary>One watch on the API server.</summary>
public sealed class UpstreamWatch
{
    private readonly Document document;

    internal UpstreamWatch(Document document) => this.document = document;

    /// <summary>As RBAC names it: "deployments.apps".</summary>
    public string Kind => document.Kind;

    /// <summary>What the server is asked for.</summary>
    public Query Query => new(document.Query);

    /// <summary>Where it stands.</summary>
    public HealthState State => document.State;

    /// <summary>How many objects it holds.</summary>
    public int Objects => document.Objects;

    /// <summary>The handles that it serves. With none, it lingers or is about to take some over.</summary>
    public IReadOnlyList<ServedHandle> Handles => document.Handles;

    /// <summary>All of that, in words.</summary>
    public override string ToString() => string.Join(
        "\n  ", Handles.Select(it => $"{it.Description}: {it.Reason}").Prepend($"{Kind}: {Query}: {State}, holds {Objects}"));

    internal sealed record Document(string Kind, Query.Document Query, HealthState State, int Objects, ServedHandle[] Handles);
}

/// <summary>One handle of an <see cref="UpstreamWatch"/>.</summary>
/// <param name="Description">What it watches, in words.</param>
/// <param name="Reason">Why that upstream watch serves it.</param>
public sealed record ServedHandle(string Description, string Reason);
