using System.Collections.Concurrent;
using Deckwatch;
using Deckwatch.Testing;
using static Checking;

/// <summary>Events as LINQ and Rx take them, and what is built on events.</summary>
internal static class EventChecks
{
    public static async Task LinqTakesEventsAndTheNextQueryGoesOnFromThere()
    {
        using var feed = Sources.Source("id");
        using var events = feed.Watch<Row>().Subscribe();
        Enumerable.Range(0, 6).ToList().ForEach(step => feed.Put(new Row("a", step)));
        var changes = events.Where(it => it.Type == EventType.Modified).Select(it => $"{it.Old!.Step}>{it.Object.Step}");
        Sequence("0>1, 1>2", await changes.Take(2).ToListAsync());
        await Throws<OperationCanceledException>(() => changes.ToListAsync(new CancellationToken(true)).AsTask());
        var rest = changes.ToListAsync();
        feed.Dispose();
        Sequence("2>3, 3>4, 4>5", await rest);
    }

    public static async Task ObserversHearEventsInOrderAndThenOneEndUnlessTheyLeft()
    {
        using var feed = Sources.Source("id");
        var (observable, staying, leaving, late) = (feed.Watch<Row>().Observe(), new Recorder(), new Recorder(), new Recorder());
        observable.Subscribe(staying);
        using (observable.Subscribe(leaving))
        {
            feed.Put(new Row("a"));
            await Until(() => leaving.Heard.Count == 1);
        }
        feed.Put(new Row("b"));
        await Until(() => staying.Heard.Count == 2);
        feed.Dispose();
        observable.Subscribe(late);
        await Until(() => staying.Heard.Count == 3 && !late.Heard.IsEmpty);
        Sequence("Added a, Added b, completed", staying.Heard);
        Sequence("Added a", leaving.Heard);
        Sequence("completed", late.Heard);
    }

    public static async Task AnObserverHearsOfAnUnknownKindAsAnError()
    {
        CaptureLogs();
        using var fake = new FakeCluster();
        var observer = new Recorder();
        fake.Connect().Watch<Row>("gadgets").Observe().Subscribe(observer);
        await Until(() => !observer.Heard.IsEmpty);
        Sequence(nameof(NotFoundException), observer.Heard);
    }

    public static async Task APollDeliversDifferencesAndOutlivesAFailedFetch()
    {
        var (logs, fetches) = (CaptureLogs(), 0);
        Task<IEnumerable<object>> Fetch(CancellationToken _) => Task.FromResult<IEnumerable<object>>(++fetches switch
        {
            1 => [new Row("gone"), new Row("same")],
            2 => throw new IOException("no database"),
            _ => [new Row("same"), new Row("new")],
        });
        using var rows = Sources.Poll<Row>(Fetch, "id", TimeSpan.FromMilliseconds(200));
        var events = await rows.Subscribe().Take(4).Select(it => $"{it}").ToListAsync();
        Sequence("Added gone, Added new, Added same, Deleted gone", events.Order());
        await Until(() => logs.Any(it => it.Message.Contains("no database")));
    }

    public static Task GroupsFollowTheirWatch()
    {
        using var feed = Sources.Source("id");
        feed.Reset([new Row("a", 1), new Row("b", 1), new Row("c", 2)]);
        using var groups = feed.Watch<Row>().GroupBy(it => it.Step);
        Sequence("a, b", groups[1].Select(it => it.Id));
        feed.Put(new Row("a", 3));
        feed.Remove("c");
        Sequence("1, 3", groups.Keys.Order());
        Sequence("b", groups[1].Select(it => it.Id));
        return Task.CompletedTask;
    }

    public static async Task ChangesOfGroupsStartWholeAndEndWithTheGroups()
    {
        using var feed = Sources.Source("id");
        feed.Put(new Row("a", 1));
        var groups = feed.Watch<Row>().GroupBy(it => it.Step);
        var heard = new List<string>();
        await foreach (var (step, rows) in groups.Changes())
        {
            heard.Add($"{step}:{rows.Count}");
            feed.Put(new Row("a", 2));
            if (step == 2)
            {
                groups.Dispose();
            }
        }
        Sequence("1:1, 1:0, 2:1", heard);
    }

    private sealed class Recorder : IObserver<Event<Row>>
    {
        public ConcurrentQueue<string> Heard { get; } = new();

        public void OnNext(Event<Row> value) => Heard.Enqueue($"{value}");

        public void OnError(Exception error) => Heard.Enqueue(error.GetType().Name);

        public void OnCompleted() => Heard.Enqueue("completed");
    }
}
