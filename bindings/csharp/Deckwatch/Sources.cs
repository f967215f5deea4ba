using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>Watches on sources other than Kubernetes. A row is anything that <see cref="KubeObject"/> takes.</summary>
public static class Sources
{
    /// <summary>Watches anything that can be listed. Subscribers hear the differences between listings.</summary>
    /// <param name="fetch">Gives all the rows. Calls never overlap.</param>
    /// <param name="key">The field path that names each row.</param>
    /// <param name="every">The time from the end of one fetch to the start of the next.</param>
    /// <param name="options">What the cache keeps.</param>
    /// <param name="model">How rows are read; by default through <c>System.Text.Json</c>.</param>
    public static Watch<T> Poll<T>(
        Func<CancellationToken, Task<IEnumerable<object>>> fetch,
        string key,
        TimeSpan every,
        SourceOptions? options = null,
        Model<T>? model = null)
        where T : class
    {
        var callback = new Callback(async (calls, message, cancellation) =>
            calls.AnswerJson(message.Id, Bodies.Array(await fetch(cancellation).ConfigureAwait(false))));
        Logging.Flush();
        var watch = Library.Poll(callback.Calls, key, Documents.Seconds(every), Documents.Encode(options));
        _ = callback.Serve();
        return new(watch, model, options);
    }

    /// <summary>As <see cref="Poll{T}"/>, with no model.</summary>
    public static Watch<KubeObject> Poll(
        Func<CancellationToken, Task<IEnumerable<object>>> fetch, string key, TimeSpan every, SourceOptions? options = null) =>
        Poll<KubeObject>(fetch, key, every, options);

    /// <summary>A feed to push rows into. <paramref name="key"/> is the field path that names each row.</summary>
    public static Feed Source(string key) => new(key);
}

/// <summary>Rows that the program pushes, from any thread. A write shows in every watch by the time it returns.</summary>
public sealed class Feed : Handle
{
    private readonly NativeFeed handle;

    internal Feed(string key)
    {
        Logging.Flush();
        handle = Library.NewFeed(key);
    }

    /// <summary>Makes it hold exactly these rows. Subscribers hear the differences.</summary>
    public void Reset(IEnumerable<object> rows) => handle.Reset(Bodies.Array(rows));

    /// <summary>Adds or replaces one row.</summary>
    public void Put(object row) => handle.Put(Bodies.Text(row));

    /// <summary>Removes the row with this key, if there is one.</summary>
    public void Remove(object key) => handle.Remove(Documents.Scalar(key));

    /// <summary>Says that the rows may be stale. Watches are retrying until the next <see cref="Reset"/>.</summary>
    public void Fail(string cause) => handle.Fail(cause);

    /// <summary>A watch on the rows, which syncs at the first write.</summary>
    public Watch<KubeObject> Watch(SourceOptions? options = null) => Watch<KubeObject>(options);

    /// <summary>The same, with rows read as a model.</summary>
    public Watch<T> Watch<T>(SourceOptions? options = null, Model<T>? model = null) where T : class =>
        new(handle.Watch(Documents.Encode(options)), model, options);

    /// <summary>Frees the rows and closes the watches.</summary>
    public override void Dispose() => handle.Close();
}
