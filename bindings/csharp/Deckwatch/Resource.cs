using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>Reads and writes the objects of one kind on the server. Its writes are not fenced.</summary>
/// <remarks>
/// A name may be a "namespace/name" key. The namespace is the body's or the key's, else the option's, else the
/// resource's, else the context's. A write that may have been applied is never sent again, and its error says so.
/// </remarks>
public sealed partial class Resource<T> where T : class
{
    private readonly NativeResource handle;
    private readonly Model<T> model;
    private readonly Serializer serializer;

    internal Resource(NativeResource handle, Model<T> model, Serializer serializer) =>
        (this.handle, this.model, this.serializer) = (handle, model, serializer);

    private bool IsWhole => model.IsWhole;

    /// <summary>Writes an object back. With a <c>resourceVersion</c>, any change since is a conflict.</summary>
    /// <remarks>Fields that the model does not know survive, for which the object is read first.</remarks>
    public async Task<T> ReplaceAsync(T body, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        IsWhole && Bodies.ModelOf(body, serializer) is null
            ? Decode(await handle.ReplaceWhole(TextOf(body), Documents.Encode(options)).Await(cancellationToken).ConfigureAwait(false))
            : await Rewrite(handle.ModifyNamedIn(TextOf(body), Documents.Encode(options)), _ => body, cancellationToken)
                .ConfigureAwait(false);

    /// <summary>Reads, calls <paramref name="change"/> and writes back what that returns; again after a conflict.</summary>
    public Task<T> ModifyAsync(
        string name, Func<T, T> change, RequestOptions? options = null, CancellationToken cancellationToken = default) =>
        Rewrite(handle.Modify(name, Documents.Encode(options)), change, cancellationToken);

    private bool IsStatus(NativeRow row) =>
        new KubeObject(row.Body, row.Key, serializer) is var reply && $"{reply["apiVersion"]}/{reply["kind"]}" == "v1/Status";

    private async Task<T> Rewrite(NativeModification modification, Func<T, T> change, CancellationToken cancellation)
    {
        using (modification.Raw)
        {
            while (true)
            {
                var row = await modification.Read().Await(cancellation).ConfigureAwait(false);
                var current = Decode(row);
                // Before the change, which may edit it in place.
                var known = IsWhole ? null : model.Encode(current);
                var changed = change(current);
                var writing = known is null
                    ? WriteWhole(modification, (current as KubeObject)!, changed as KubeObject)
                    : WriteModel(modification, WriteBack.Of(new(row.Body, row.Key, serializer), model.Contract, known, model.Encode(changed)));
                if (await writing.Await(cancellation).ConfigureAwait(false) is { } stored)
                {
                    return Answer(stored, changed);
                }
            }
        }
    }

    private Pending<NativeRow?> WriteWhole(NativeModification modification, KubeObject read, KubeObject? returned) =>
        WriteBack.Through(returned, read) is { } sides
            ? WriteModel(modification, sides)
            : modification.WriteBody(read.Json, returned?.Through(serializer).Json, []);

    private static Pending<NativeRow?> WriteModel(NativeModification modification, WriteBack sides) =>
        modification.WriteModel(sides.Known, sides.Changed);

    private string TextOf(T body) => model.Encode(body);

    /// <summary>A model cannot hold a <c>Status</c>, such as an eviction's, so then it gives what was sent.</summary>
    private T Answer(NativeRow row, object? sent) => sent is T given && !IsWhole && IsStatus(row) ? given : Decode(row);

    private T Decode(NativeRow row)
    {
        try
        {
            return model.Decode(row.Body);
        }
        catch (Exception thrown)
        {
            throw Failure.Misfit($"the server's answer for {row.Key}", thrown, row.Body, model.Contract);
        }
    }
}
