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
    public Task<KubeObject> ApplyAsync(object body, RequestOptions? options = null) =>
        Call("apply", () => [Bodies.Text(body)], options)!;

    /// <summary>Makes an object, with the primary as owner.</summary>
    public Task<KubeObject> CreateAsync(object body, RequestOptions? options = null) =>
        Call("create", () => [Bodies.Text(body)], options)!;

    /// <summary>
    /// Patches the object that the patch's own kind and metadata name, else the primary.
    /// </summary>
    public Task<KubeObject> PatchAsync(object patch, RequestOptions? options = null) =>
        Call("patch", () => [Bodies.Patch(patch)], options)!;

    /// <summary>Patches the object of this kind and name or key.</summary>
    public Task<KubeObject> PatchAsync(string kind, string name, object patch, RequestOptions? options = null) =>
        Call("patch_named", () => [kind, name, Bodies.Patch(patch)], options)!;

    /// <summary>Patches this very object, and never a later one of its name.</summary>
    public Task<KubeObject> PatchAsync(object target, object patch, RequestOptions? options = null) =>
        Call("patch_object", () => [TargetText(target), Bodies.Patch(patch)], options)!;

    /// <summary>
    /// Deletes the object of this kind and name or key. One that is already gone is no error.
    /// </summary>
    public Task<KubeObject?> DeleteAsync(string kind, string name, RequestOptions? options = null) =>
        Call("delete_named", () => [kind, name], options);

    /// <summary>
    /// Deletes this very object, and never a later one of its name. One that is already gone is
    /// no error.
    /// </summary>
    public Task<KubeObject?> DeleteAsync(object target, RequestOptions? options = null) =>
        Call("delete_object", () => [TargetText(target)], options);

    /// <summary>
    /// Writes the primary's status. A model sets every field that it declares, and only
    /// <c>conditions</c> merge, by type. Anything else is a merge patch, but see the option
    /// <c>replace</c>.
    /// </summary>
    public Task<KubeObject> StatusAsync(object status, RequestOptions? options = null) =>
        Call("status", () => [.. StatusTexts(status)], options)!;

    /// <summary>
    /// Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure
    /// is only logged, unless this replica no longer leads.
    /// </summary>
    public Task EventAsync(string reason, string message, EventLevel type = EventLevel.Normal) =>
        Call("event", () => [reason, message, type.ToString()], null);
}
