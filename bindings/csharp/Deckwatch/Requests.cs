// Written by `make bindings` from the declarations in core/src. Do not edit.

using Deckwatch.Internal;

namespace Deckwatch;

public sealed partial class Context
{
    /// <summary>
    /// A forced server-side apply under the controller's name, with the primary as owner. It
    /// is a conflict if the object exists and is not the primary's child, but see the option
    /// <c>adopt</c>.
    /// </summary>
    public async Task<KubeObject> ApplyAsync(object body, RequestOptions? options = null) =>
        Answer(await handle.Apply(TextOf(body), Documents.Encode(options)).Await(CancellationToken).ConfigureAwait(false), body);

    /// <summary>
    /// Deletes the children in <c>owns</c> watches that earlier reconciles applied, and that this
    /// one has neither applied nor passed to <c>keep</c>. It refuses after an apply that failed or
    /// still runs, in a timer or a daemon, and if the controller's field manager may be another's
    /// too.
    /// </summary>
    public async Task PruneAsync() =>
        await handle.Prune().Await(CancellationToken).ConfigureAwait(false);

    /// <summary>Makes an object, with the primary as owner.</summary>
    public async Task<KubeObject> CreateAsync(object body, RequestOptions? options = null) =>
        Answer(await handle.Create(TextOf(body), Documents.Encode(options)).Await(CancellationToken).ConfigureAwait(false), body);

    /// <summary>
    /// Patches the object that the patch's own kind and metadata name, else the primary.
    /// </summary>
    public async Task<KubeObject> PatchAsync(object patch, RequestOptions? options = null) =>
        Answer(await handle.Patch(Bodies.Patch(patch, serializer), Documents.Encode(options)).Await(CancellationToken).ConfigureAwait(false), patch);

    /// <summary>Patches the object of this kind and name or key.</summary>
    public async Task<KubeObject> PatchAsync(string @kind, string @name, object patch, RequestOptions? options = null) =>
        Answer(await handle.PatchNamed(@kind, @name, Bodies.Patch(patch, serializer), Documents.Encode(options)).Await(CancellationToken).ConfigureAwait(false), patch);

    /// <summary>Patches this very object, and never a later one of its name.</summary>
    public async Task<KubeObject> PatchAsync(object target, object patch, RequestOptions? options = null) =>
        Answer(await handle.PatchObject(TargetText(target), Bodies.Patch(patch, serializer), Documents.Encode(options)).Await(CancellationToken).ConfigureAwait(false), patch);

    /// <summary>
    /// Deletes the object of this kind and name or key. One that is already gone is no error.
    /// </summary>
    public async Task<KubeObject?> DeleteAsync(string @kind, string @name, RequestOptions? options = null) =>
        await handle.DeleteNamed(@kind, @name, Documents.Encode(options)).Await(CancellationToken).ConfigureAwait(false) is { } row ? Answer(row, null) : null;

    /// <summary>
    /// Deletes this very object, and never a later one of its name. One that is already gone is
    /// no error.
    /// </summary>
    public async Task<KubeObject?> DeleteAsync(object target, RequestOptions? options = null) =>
        await handle.DeleteObject(TargetText(target), Documents.Encode(options)).Await(CancellationToken).ConfigureAwait(false) is { } row ? Answer(row, null) : null;

    /// <summary>
    /// Writes the primary's status. A model sets every field that it declares, and only
    /// <c>conditions</c> merge, by type. Anything else is a merge patch, but see the option
    /// <c>replace</c>.
    /// </summary>
    public async Task<KubeObject> StatusAsync(object status, RequestOptions? options = null) =>
        Answer(await handle.Status(Bodies.Status(status, serializer), Documents.Encode(options)).Await(CancellationToken).ConfigureAwait(false), null);

    /// <summary>
    /// Sets one of the primary's conditions, and leaves the others as they are. With no status, it
    /// is <c>Unknown</c>. It sets <c>observedGeneration</c>, and moves <c>lastTransitionTime</c>
    /// only if the status changes. A reason is one word in camel case.
    /// </summary>
    public async Task<KubeObject> ConditionAsync(string @type, bool? @status, string? @reason = null, string? @message = null) =>
        Answer(await handle.Condition(@type, @status, @reason, @message).Await(CancellationToken).ConfigureAwait(false), null);

    /// <summary>The server's object of this kind and name or key, if there is one.</summary>
    public async Task<KubeObject?> GetAsync(string @kind, string @name, RequestOptions? options = null) =>
        await handle.Get(@kind, @name, Documents.Encode(options)).Await(CancellationToken).ConfigureAwait(false) is { } row ? Answer(row, null) : null;

    /// <summary>
    /// Waits on the clock that a fake cluster moves. It ends with an error, which is not logged,
    /// once the handler should stop.
    /// </summary>
    public async Task SleepAsync(TimeSpan time) =>
        await handle.Sleep(Documents.Seconds(time)).Await(CancellationToken).ConfigureAwait(false);

    /// <summary>
    /// Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure
    /// is only logged, unless this replica no longer leads.
    /// </summary>
    public async Task EventAsync(string @reason, string @message, EventLevel type = EventLevel.Normal) =>
        await handle.Event(@reason, @message, type.ToString()).Await(CancellationToken).ConfigureAwait(false);
}

public sealed partial class Resource<T>
{
    /// <summary>
    /// The object. It is an error of the kind <c>not_found</c> if there is none.
    /// </summary>
    public async Task<T> GetAsync(string @name, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        Answer(await handle.Get(@name, Documents.Encode(options)).Await(cancellationToken).ConfigureAwait(false), null);

    /// <summary>The objects in the resource's namespace, or in all if it has none.</summary>
    public async Task<IReadOnlyList<T>> ListAsync(ListOptions? options = null, CancellationToken cancellationToken = default) =>
        Array.ConvertAll(await handle.List(Documents.Encode(options)).Await(cancellationToken).ConfigureAwait(false), row => Answer(row, null));

    /// <summary>Makes an object. It is a conflict if that exists.</summary>
    public async Task<T> CreateAsync(T body, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        Answer(await handle.Create(TextOf(body), Documents.Encode(options)).Await(cancellationToken).ConfigureAwait(false), body);

    /// <summary>
    /// Changes a part of an object. A model's nulls are left out, and a field of it that holds any
    /// other default is refused, since it may never have been set.
    /// </summary>
    public async Task<T> PatchAsync(string @name, object patch, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        Answer(await handle.Patch(@name, Bodies.Patch(patch, serializer), Documents.Encode(options)).Await(cancellationToken).ConfigureAwait(false), patch);

    /// <summary>
    /// Server-side apply. It needs a field manager, or a connection with a name.
    /// </summary>
    public async Task<T> ApplyAsync(T body, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        Answer(await handle.Apply(TextOf(body), Documents.Encode(options)).Await(cancellationToken).ConfigureAwait(false), body);

    /// <summary>Deletes an object, and gives its last state if the server sends one.</summary>
    public async Task<T?> DeleteAsync(string @name, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        await handle.Delete(@name, Documents.Encode(options)).Await(cancellationToken).ConfigureAwait(false) is { } row ? Answer(row, null) : null;
}
