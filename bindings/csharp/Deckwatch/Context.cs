using System.Text;
using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>The type of a Kubernetes Event.</summary>
public enum EventLevel
{
    /// <summary>Something went as it should.</summary>
    Normal,
    /// <summary>Something did not.</summary>
    Warning,
}

/// <summary>One reconcile's way to write. A body is anything that <see cref="KubeObject"/> takes.</summary>
/// <remarks>
/// The key's next reconcile waits until the controller's caches show these writes. None begins once the handler is
/// cancelled, or this replica has stopped leading. The namespace defaults to the primary's.
/// </remarks>
public sealed class Context
{
    private readonly NativeContext handle;
    private readonly object primary;
    private readonly NativeRow row;

    internal Context(NativeContext handle, object primary, NativeRow row, CancellationToken cancellation) =>
        (this.handle, this.primary, this.row, CancellationToken) = (handle, primary, row, cancellation);

    /// <summary>The primary's key.</summary>
    public string Key => row.Key;

    /// <summary>1, plus the failures since this key was last reconciled.</summary>
    public int Attempt => handle.Attempt();

    /// <summary>Whether the handler should stop: its time is up, or this replica no longer leads.</summary>
    public bool Cancelled => handle.IsCancelled();

    /// <summary>Cancelled when the handler should stop. Its key and its worker stay taken until it does.</summary>
    public CancellationToken CancellationToken { get; }

    /// <summary>A forced server-side apply under the controller's name, with the primary as owner.</summary>
    /// <exception cref="ConflictException">The object exists, and is neither the primary's nor adopted.</exception>
    public Task<KubeObject> ApplyAsync(object body, RequestOptions? options = null) => Send("apply", Bodies.Text(body), options)!;

    /// <summary>Makes an object, with the primary as owner.</summary>
    public Task<KubeObject> CreateAsync(object body, RequestOptions? options = null) => Send("create", Bodies.Text(body), options)!;

    /// <summary>Patches the object of this kind and name or key.</summary>
    public async Task<KubeObject> PatchAsync(string kind, string name, object patch, RequestOptions? options = null) =>
        (await Send("patch", Bodies.Patch(patch), options, kind, name).ConfigureAwait(false))!;

    /// <summary>Patches this very object, and never a later one of its name.</summary>
    public async Task<KubeObject> PatchAsync(object target, object patch, RequestOptions? options = null) =>
        (await Send("patch", Bodies.Patch(patch), options, target: target).ConfigureAwait(false))!;

    /// <summary>Patches the object that the patch's own kind and metadata name, or else the primary.</summary>
    public async Task<KubeObject> PatchAsync(object patch, RequestOptions? options = null) =>
        (await Send("patch", Bodies.Patch(patch), options).ConfigureAwait(false))!;

    /// <summary>Deletes the object of this kind and name or key. One that is already gone is no error.</summary>
    public Task<KubeObject?> DeleteAsync(string kind, string name, RequestOptions? options = null) =>
        Send("delete", "", options, kind, name);

    /// <summary>Deletes this very object, and never a later one of its name.</summary>
    public Task<KubeObject?> DeleteAsync(object target, RequestOptions? options = null) => Send("delete", "", options, target: target);

    /// <summary>Writes the primary's status.</summary>
    /// <remarks>
    /// A model sets every field that it declares, and its null clears one; only <c>conditions</c> merge, by type. An
    /// anonymous type, a dictionary or JSON text is a merge patch.
    /// </remarks>
    public Task<KubeObject> StatusAsync(object status, RequestOptions? options = null)
    {
        var isModel = Bodies.ModelOf(status) is not null;
        var text = Bodies.Text(status, isModel ? Contracts.EveryField : Model.JsonOptions);
        return One(handle.Status(text, isModel, Documents.Encode(options)))!;
    }

    /// <summary>Records a Kubernetes Event on the primary. A repeat raises the count of the first.</summary>
    /// <remarks>A failure is logged and not thrown, unless this replica no longer leads.</remarks>
    public Task EventAsync(string reason, string message, EventLevel type = EventLevel.Normal) =>
        One(handle.Record(reason, message, type.ToString()));

    private Task<KubeObject?> Send(
        string verb, string body, RequestOptions? options, string? kind = null, string? name = null, object? target = null) =>
        One(handle.Send(verb, kind, name, target is null ? null : TextOf(target), body, Documents.Encode(options)));

    // The primary's model need not declare its kind, name or uid.
    private string TextOf(object target) => ReferenceEquals(target, primary) ? Encoding.UTF8.GetString(row.Body) : Bodies.Text(target);

    private async Task<KubeObject?> One(NativeOperation request) =>
        await request.Await(CancellationToken).ConfigureAwait(false) is [var reply] ? new(reply.Body, reply.Key) : null;
}
