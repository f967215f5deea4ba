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

    internal Context(NativeContext handle, string key, CancellationToken cancellation) =>
        (this.handle, Key, CancellationToken) = (handle, key, cancellation);

    /// <summary>The primary's key.</summary>
    public string Key { get; }

    /// <summary>1, plus the failures since this key was last reconciled.</summary>
    public int Attempt => handle.Attempt();

    /// <summary>Whether the handler should stop: its time is up, or this replica no longer leads.</summary>
    public bool Cancelled => handle.IsCancelled();

    /// <summary>Cancelled when the handler should stop. Its key and its worker stay taken until it does.</summary>
    public CancellationToken CancellationToken { get; }

    /// <summary>A forced server-side apply under the controller's name, with the primary as owner.</summary>
    public Task<KubeObject> ApplyAsync(object body, RequestOptions? options = null) => Send("apply", null, null, body, options)!;

    /// <summary>Makes an object, with the primary as owner.</summary>
    public Task<KubeObject> CreateAsync(object body, RequestOptions? options = null) => Send("create", null, null, body, options)!;

    /// <summary>Patches the object of this kind and name or key.</summary>
    public Task<KubeObject> PatchAsync(string kind, string name, object patch, RequestOptions? options = null) =>
        Send("patch", kind, name, patch, options)!;

    /// <summary>Patches the primary.</summary>
    public Task<KubeObject> PatchAsync(object patch, RequestOptions? options = null) => Send("patch", null, null, patch, options)!;

    /// <summary>Deletes the object of this kind and name or key. One that is already gone is no error.</summary>
    public Task<KubeObject?> DeleteAsync(string kind, string name, RequestOptions? options = null) =>
        Send("delete", kind, name, "", options);

    /// <summary>Deletes the object that a body describes.</summary>
    public Task<KubeObject?> DeleteAsync(object target, RequestOptions? options = null)
    {
        var address = Native.AddressOf(Documents.Text(target));
        return DeleteAsync(address[0], address[1], options);
    }

    /// <summary>Merge-patches the primary's status with exactly this.</summary>
    public Task<KubeObject> StatusAsync(object status) => One(handle.Status(Documents.Text(status)))!;

    /// <summary>Records a Kubernetes Event on the primary. A repeat raises the count of the first.</summary>
    /// <remarks>A failure is logged and not thrown, unless this replica no longer leads.</remarks>
    public Task EventAsync(string reason, string message, EventLevel type = EventLevel.Normal) =>
        One(handle.Record(reason, message, type.ToString()));

    private Task<KubeObject?> Send(string verb, string? kind, string? name, object body, RequestOptions? options) =>
        One(handle.Send(verb, kind, name, Documents.Text(body), Documents.Encode(options)));

    private async Task<KubeObject?> One(NativeOperation request) =>
        await request.Await(CancellationToken).ConfigureAwait(false) is [var row] ? new(row.Body, row.Key) : null;
}
