using System.Collections.Concurrent;
using System.Text;
using System.Text.Json.Nodes;
using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>Who makes a request.</summary>
public sealed record User
{
    /// <summary>The name that RBAC knows.</summary>
    public string Username { get; init; } = "";

    /// <summary>Tells apart users who had the same name.</summary>
    public string? Uid { get; init; }

    /// <summary>The groups that it is in.</summary>
    public IReadOnlyList<string> Groups { get; init; } = [];

    /// <summary>What else the authenticator said.</summary>
    public IReadOnlyDictionary<string, string[]> Extra { get; init; } = new Dictionary<string, string[]>();
}

/// <summary>The type of an object.</summary>
/// <param name="Group">Such as "apps". The core group's name is empty.</param>
/// <param name="Version">Such as "v1".</param>
/// <param name="Kind">Such as "Deployment".</param>
public sealed record GroupVersionKind(string Group, string Version, string Kind);

/// <summary>What a request's path names.</summary>
/// <param name="Group">Such as "apps". The core group's name is empty.</param>
/// <param name="Version">Such as "v1".</param>
/// <param name="Resource">Such as "deployments".</param>
public sealed record GroupVersionResource(string Group, string Version, string Resource);

/// <summary>A write that the API server is about to make.</summary>
public sealed class Admission
{
    private readonly Fields fields;
    private readonly KubeObject? changed;

    internal Admission(NativeRow[] parts, Serializer serializer, CancellationToken cancellation)
    {
        fields = Documents.Read<Fields>(Encoding.UTF8.GetString(parts[0].Body));
        (changed, Old, CancellationToken) = (ObjectIn(parts[1], serializer), ObjectIn(parts[2], serializer), cancellation);
    }

    /// <summary>What is to be stored. A deletion has none, and throws.</summary>
    public KubeObject Object => changed ?? throw Failure.Invalid($"a {Operation} request has no object");

    /// <summary>What is stored now, for an update or a deletion.</summary>
    public KubeObject? Old { get; }

    /// <summary>"CREATE", "UPDATE", "DELETE" or "CONNECT".</summary>
    public string Operation => fields.Operation;

    /// <summary>The type of <see cref="Object"/>. For a subresource it may be another, such as a Scale.</summary>
    public GroupVersionKind Kind => fields.Kind;

    /// <summary>What is written to.</summary>
    public GroupVersionResource Resource => fields.Resource;

    /// <summary>The operation's CreateOptions, UpdateOptions or DeleteOptions. Empty for a CONNECT.</summary>
    public JsonObject Options => fields.Options;

    /// <summary>Who asks.</summary>
    public User User => fields.User;

    /// <summary>Whether nothing will be stored, so that the handler must have no side effect.</summary>
    public bool DryRun => fields.DryRun;

    /// <summary>The object's name, unless the server has yet to make one up.</summary>
    public string? Name => fields.Name;

    /// <summary>Its namespace, if it has one.</summary>
    public string? Namespace => fields.Namespace;

    /// <summary>Such as "status" or "scale".</summary>
    public string? Subresource => fields.Subresource;

    /// <summary>Tells this request from others.</summary>
    public string Uid => fields.Uid;

    /// <summary>Cancelled when the handler's time is up.</summary>
    public CancellationToken CancellationToken { get; }

    internal KubeObject? EditedObject => changed is { IsEdited: true } ? changed : null;

    internal ConcurrentQueue<string> Warnings { get; } = new();

    /// <summary>Adds a line that kubectl shows, whether or not the request passes.</summary>
    public void Warn(string message) => Warnings.Enqueue(message);

    private static KubeObject? ObjectIn(NativeRow part, Serializer serializer) =>
        part.Body.AsSpan().SequenceEqual("{}"u8) ? null : new(part.Body, null, serializer);

    private sealed record Fields(
        string Uid, string Operation, bool DryRun, string? Name, string? Namespace, string? Subresource, User User,
        GroupVersionKind Kind, GroupVersionResource Resource, JsonObject Options);
}
