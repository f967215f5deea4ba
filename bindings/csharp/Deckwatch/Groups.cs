using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>A watch's objects, grouped by a function. Each read first takes in the changes since the last.</summary>
public sealed class Groups<TKey, T> : Handle where TKey : notnull where T : class
{
    private readonly ModelDecoder<T> decoder;
    private readonly Func<T, IEnumerable<TKey>> classify;
    private readonly NativeSubscription changes;
    private readonly Dictionary<TKey, SortedSet<string>> members = [];
    private readonly Dictionary<string, HashSet<TKey>> groupsOf = [];

    internal Groups(ModelDecoder<T> decoder, Func<T, IEnumerable<TKey>> classify)
    {
        (this.decoder, this.classify) = (decoder, classify);
        // Only each object's latest state matters, so events merge at once.
        changes = decoder.Watch.Subscribe(Documents.Encode(new SubscribeOptions { BufferBytes = 0 }));
    }

    /// <summary>The groups that have objects.</summary>
    public IReadOnlySet<TKey> Keys => Current(() => members.Keys.ToHashSet());

    /// <summary>The group's objects, sorted by key.</summary>
    public IReadOnlyList<T> this[TKey group] => Current(() => Objects(members.GetValueOrDefault(group) ?? []));

    /// <summary>All groups at one moment.</summary>
    public IReadOnlyDictionary<TKey, IReadOnlyList<T>> ToDictionary() =>
        Current(() => members.ToDictionary(it => it.Key, it => Objects(it.Value)));

    /// <summary>Stops following the watch, and frees the groups.</summary>
    public override void Dispose()
    {
        changes.Shut();
        lock (members)
        {
            members.Clear();
            groupsOf.Clear();
        }
    }

    private IReadOnlyList<T> Objects(SortedSet<string> keys) => decoder.DecodedWatch(keys.Select(key => decoder.Watch.Find(key, null)));

    private TResult Current<TResult>(Func<TResult> read)
    {
        // It throws if the watch has not synced.
        decoder.Watch.Count(false);
        lock (members)
        {
            while (changes.Take() is [_, ..] batch)
            {
                foreach (var change in batch)
                {
                    Remove(change.Row!.Key);
                    if (change.Kind != "deleted" && decoder.Fit(change.Row) is { } fitted)
                    {
                        Add(change.Row.Key, fitted);
                    }
                }
            }
            return read();
        }
    }

    private void Remove(string key)
    {
        groupsOf.Remove(key, out var groups);
        foreach (var group in groups ?? [])
        {
            if (members[group].Remove(key) && members[group].Count == 0)
            {
                members.Remove(group);
            }
        }
    }

    private void Add(string key, T value)
    {
        try
        {
            foreach (var group in groupsOf[key] = [.. classify(value).OfType<TKey>()])
            {
                members.TryAdd(group, new(StringComparer.Ordinal));
                members[group].Add(key);
            }
        }
        catch (Exception thrown)
        {
            // Its text may quote a Secret.
            Logging.Write(LogSeverity.Error, $"the GroupBy function threw {thrown.GetType().Name} on {key}, which is left out");
        }
    }
}
