using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>Reads and writes the objects of one kind on the server. Its writes are not fenced.</summary>
/// <remarks>
/// A name may be a "namespace/name" key. The namespace is the body's or the key's, else the option's, else the
/// resource's, else the context's. A write that may have been applied is never sent again, and its error says so.
/// </remarks>
public sealed class Resource<T> where T : class
{
    private readonly NativeResource handle;
    private readonly Model<T> model;

    internal Resource(NativeResource handle, Model<T> model) => (this.handle, this.model) = (handle, model);

    private bool IsWhole => ReferenceEquals(model, KubeObject.Whole);

    /// <summary>The object. It throws <see cref="NotFoundException"/> if there is none.</summary>
    public Task<T> GetAsync(string name, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        One(handle.Send("get", name, "", Documents.Encode(options)), cancellationToken)!;

    /// <summary>The objects in the resource's namespace, or in all if it has none.</summary>
    public async Task<IReadOnlyList<T>> ListAsync(ListOptions? options = null, CancellationToken cancellationToken = default) =>
        Array.ConvertAll(await handle.List(Documents.Encode(options)).Await(cancellationToken).ConfigureAwait(false), Decode);

    /// <summary>Makes an object. It throws <see cref="ConflictException"/> if that exists.</summary>
    public Task<T> CreateAsync(T body, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        Write("create", body, options, cancellationToken);

    /// <summary>Writes an object back. With a <c>resourceVersion</c>, any change since is a conflict.</summary>
    /// <remarks>Fields that the model does not know survive, for which the object is read first.</remarks>
    public async Task<T> ReplaceAsync(T body, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        await (IsWhole && Bodies.ModelOf(body) is null
            ? Write("replace", body, options, cancellationToken)
            : Rewrite(handle.ModifyNamedIn(model.Encode(body), Documents.Encode(options)), _ => body, cancellationToken))
            .ConfigureAwait(false);

    /// <summary>Changes a part of an object.</summary>
    /// <remarks>
    /// Null removes a field, in an anonymous type, a dictionary or JSON text. A model's nulls are left out, and a field
    /// that holds any other default is refused, since it may never have been set.
    /// </remarks>
    public async Task<T> PatchAsync(
        string name, object patch, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        (await One(handle.Send("patch", name, Bodies.Patch(patch), Documents.Encode(options)), cancellationToken, patch as T)
            .ConfigureAwait(false))!;

    /// <summary>Server-side apply. It needs a name: the connection's, or a <see cref="RequestOptions.FieldManager"/>.</summary>
    public Task<T> ApplyAsync(T body, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        Write("apply", body, options, cancellationToken);

    /// <summary>Deletes an object, and gives its last state if the server sends one.</summary>
    public Task<T?> DeleteAsync(string name, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        One(handle.Send("delete", name, "", Documents.Encode(options)), cancellationToken);

    /// <summary>Reads, calls <paramref name="change"/> and writes back what that returns; again after a conflict.</summary>
    public Task<T> ModifyAsync(
        string name, Func<T, T> change, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        Rewrite(handle.Modify(name, Documents.Encode(options)), change, cancellationToken);

    private static bool IsStatus(NativeRow row) =>
        new KubeObject(row.Body, row.Key) is var reply && $"{reply["apiVersion"]}/{reply["kind"]}" == "v1/Status";

    private async Task<T> Rewrite(NativeModification modification, Func<T, T> change, CancellationToken cancellation)
    {
        using (modification)
        {
            while (true)
            {
                var row = (await modification.Read().Await(cancellation).ConfigureAwait(false))[0];
                var current = Decode(row);
                // Before the change, which may edit it in place.
                var known = IsWhole ? null : model.Encode(current);
                var changed = change(current);
                var writing = known is null
                    ? WriteWhole(modification, (current as KubeObject)!, changed as KubeObject)
                    : WriteModel(modification, WriteBack.Of(new(row.Body, row.Key), model.Contract, known, model.Encode(changed)));
                if (await One(writing, cancellation, changed).ConfigureAwait(false) is { } stored)
                {
                    return stored;
                }
            }
        }
    }

    private static NativeOperation WriteWhole(NativeModification modification, KubeObject read, KubeObject? returned) =>
        WriteBack.Through(returned, read) is { } sides
            ? WriteModel(modification, sides)
            : modification.WriteBody(read.Json, returned?.Json, []);

    private static NativeOperation WriteModel(NativeModification modification, WriteBack sides) =>
        modification.WriteModel(sides.Known, sides.Changed);

    private Task<T> Write(string verb, T body, RequestOptions? options, CancellationToken cancellation) =>
        One(handle.Send(verb, null, model.Encode(body), Documents.Encode(options)), cancellation, body)!;

    /// <summary>A model cannot hold a <c>Status</c>, such as an eviction's, so then it gives what was sent.</summary>
    private async Task<T?> One(NativeOperation request, CancellationToken cancellation, T? sent = null) =>
        await request.Await(cancellation).ConfigureAwait(false) is not [var row] ? null
        : sent is not null && !IsWhole && IsStatus(row) ? sent
        : Decode(row);

    private T Decode(NativeRow row)
    {
        try
        {
            return model.Decode(row.Body);
        }
        catch (Exception thrown)
        {
            throw Failure.Misfit($"the server's answer for {row.Key}", thrown);
        }
    }
}
