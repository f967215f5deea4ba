using System.Runtime.CompilerServices;
using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>A group and its objects. With none, it is gone.</summary>
/// <param name="Group">What the function gave for them.</param>
/// <param name="Objects">Sorted by key.</param>
public sealed record GroupChange<TKey, T>(TKey Group, IReadOnlyList<T> Objects);

/// <summary>A watch's objects, grouped by a function. Each read first takes in the changes since the last.</summary>
public sealed class Groups<TKey, T> : Handle where TKey : notnull where T : class
{
    private readonly ModelDecoder<T> decoder;
    private readonly Func<T, IEnumerable<TKey>> classify;
    private readonly NativeGroups handle;
    private readonly Dictionary<TKey, long> numbers = [];
    private readonly Dictionary<long, TKey> groups = [];
    private long lastNumber;

    internal Groups(ModelDecoder<T> decoder, Func<T, IEnumerable<TKey>> classify) =>
        (this.decoder, this.classify, handle) = (decoder, classify, decoder.Watch.Group());

    /// <summary>The groups that have objects.</summary>
    public IReadOnlySet<TKey> Keys => Current(() => handle.All().Select(it => groups[it]).ToHashSet());

    /// <summary>The group's objects, sorted by key.</summary>
    public IReadOnlyList<T> this[TKey group] => Current(() => Objects(numbers.GetValueOrDefault(group)));

    /// <summary>All groups at one moment.</summary>
    public IReadOnlyDictionary<TKey, IReadOnlyList<T>> ToDictionary() =>
        Current(() => handle.All().ToDictionary(it => groups[it], Objects));

    /// <summary>Each group with its objects, and again whenever those change.</summary>
    /// <remarks>Changes that you have yet to read merge. It ends when the groups or their watch are closed.</remarks>
    public async IAsyncEnumerable<GroupChange<TKey, T>> Changes(
        [EnumeratorCancellation] CancellationToken cancellationToken = default)
    {
        NativeGroupChanges changes;
        lock (numbers)
        {
            changes = handle.Follow();
        }
        using var _ = changes.Raw;
        var receiver = new Receiver<GroupChange<TKey, T>>(changes.Ready, () => Current(Take, isRead: false));
        await foreach (var change in receiver.All(cancellationToken).ConfigureAwait(false))
        {
            yield return change;
        }

        GroupChange<TKey, T>? Take() => changes.Take() is { } number ? new(groups[number], Objects(number)) : null;
    }

    /// <summary>Stops following the watch, and frees the groups.</summary>
    public override void Dispose()
    {
        lock (numbers)
        {
            handle.Close();
            numbers.Clear();
            groups.Clear();
        }
    }

    private IReadOnlyList<T> Objects(long number) => decoder.Fitting(handle.Members(number));

    private TResult Current<TResult>(Func<TResult> read, bool isRead = true)
    {
        lock (numbers)
        {
            while (handle.Changed(isRead) is [_, ..] rows)
            {
                handle.Assign(Array.ConvertAll(rows, NumbersOf));
            }
            foreach (var number in handle.Unused())
            {
                numbers.Remove(groups[number]);
                groups.Remove(number);
            }
            return read();
        }
    }

    private long[] NumbersOf(NativeRow row)
    {
        try
        {
            TKey[] found = decoder.Fit(row) is { } fitted ? [.. classify(fitted).OfType<TKey>()] : [];
            foreach (var group in found.Where(it => numbers.TryAdd(it, ++lastNumber)))
            {
                groups[lastNumber] = group;
            }
            return Array.ConvertAll(found, it => numbers[it]);
        }
        catch (Exception thrown)
        {
            // Its text may quote a Secret.
            Logging.Write(LogSeverity.Error, $"the GroupBy function threw {thrown.GetType().Name} on {row.Key}, which is left out");
            return [];
        }
    }
}
