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
public sealed partial class Context
{
    private readonly NativeContext handle;
    private readonly object primary;
    private readonly NativeRow row;
    private readonly Func<NativeRow, object?> fit;
    private readonly Serializer serializer;
    private object fitted;

    internal Context(
        NativeContext handle, object primary, NativeRow row, Func<NativeRow, object?> fit, Serializer serializer,
        CancellationToken cancellation)
    {
        (this.handle, this.primary, fitted, this.row, this.fit, CancellationToken) = (handle, primary, primary, row, fit, cancellation);
        this.serializer = serializer;
    }

    /// <summary>The primary's key.</summary>
    public string Key => row.Key;

    /// <summary>1, plus the failures since this key was last reconciled.</summary>
    public int Attempt => handle.Attempt();

    /// <summary>Whether the handler should stop: its time is up, or this replica no longer leads.</summary>
    public bool Cancelled => handle.IsCancelled();

    /// <summary>Cancelled when the handler should stop. Its key and its worker stay taken until it does.</summary>
    public CancellationToken CancellationToken { get; }

    /// <summary>Why it runs, for logs and metrics. Do the right thing whatever they are.</summary>
    public IReadOnlyList<Cause> Causes => Array.ConvertAll(
        handle.Causes(), it => new Cause(Enum.Parse<CauseType>(it.OfType, ignoreCase: true), it.Kind, it.Key));

    /// <summary>Writes lines whose scope has <c>Controller</c>, <c>Key</c> and <c>ReconcileId</c>.</summary>
    public HandlerLog Log => field ??= new(new Dictionary<string, object?>
    {
        ["Controller"] = handle.Controller(),
        ["Key"] = Key,
        ["ReconcileId"] = handle.Id(),
    });

    /// <summary>The primary as the cache has it now, or else the last state that fitted its model.</summary>
    /// <typeparam name="T">The handler's own.</typeparam>
    public T Latest<T>() where T : class => (T)(fitted = fit(handle.Latest()) ?? fitted);

    /// <summary>Spares the child of this kind, namespace and name from this reconcile's <c>PruneAsync</c>.</summary>
    public void Keep(object child) => handle.Keep(TextOf(child));

    private string TextOf(object body)
    {
        try
        {
            return Bodies.Text(body, serializer);
        }
        catch
        {
            handle.NoteBadBody();
            throw;
        }
    }

    private KubeObject Answer(NativeRow reply, object? _) => new(reply.Body, reply.Key, serializer);

    // The primary's model need not declare its kind, name or uid.
    private string TargetText(object target) =>
        ReferenceEquals(target, primary) ? Encoding.UTF8.GetString(row.Body) : Bodies.Text(target, serializer);
}
