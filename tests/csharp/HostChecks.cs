using Deckwatch;
using Deckwatch.Testing;
using static Checking;

/// <summary>Living inside a .NET process.</summary>
internal static class HostChecks
{
    public static async Task ReadsCancelledTenThousandTimesLoseNoEvent()
    {
        using var feed = Sources.Source("id");
        using var events = feed.Watch<Row>().Subscribe();
        var (cancelled, sent, heard) = (0, 0, 0);
        while (cancelled < 10_000)
        {
            Require(sent < 200_000);
            using var cancellation = new CancellationTokenSource();
            var read = events.NextAsync(cancellationToken: cancellation.Token);
            // The event and the cancellation race for the read that now waits.
            var put = Task.Run(() => feed.Put(new Row("a", sent++)));
            Thread.SpinWait(Random.Shared.Next(300));
            cancellation.Cancel();
            await put;
            try
            {
                Equal(heard, (await read).Object.Step);
            }
            catch (OperationCanceledException)
            {
                cancelled++;
                Equal(heard, (await events.NextAsync(Patience)).Object.Step);
            }
            heard++;
        }
        await Throws<DeadlineException>(() => events.NextAsync(TimeSpan.Zero).AsTask());
    }

    public static async Task AMillionCallsLeakNoNativeMemory()
    {
        using var feed = Sources.Source("id");
        using var watch = feed.Watch();
        using var events = watch.Subscribe();
        var longName = new string('x', 4096);
        feed.Put(new Row("a"));
        await events.NextAsync();

        async Task<long> MemoryAfter(int rounds)
        {
            for (var round = 1; round <= rounds; round++)
            {
                Require(watch.Get("a") is not null && watch.Get("b") is null && watch.Count == 1 && watch.ToString() != "");
                if (round % 50 == 0)
                {
                    feed.Put(new { id = "a", round, longName });
                    await events.NextAsync(Patience);
                    feed.Put(new Row("a"));
                    await events.NextAsync(Patience);
                    await watch.SyncedAsync();
                    await Throws<InvalidException>(() => Task.FromResult(watch.Lookup(longName, "a")));
                }
            }
            CollectGarbage();
            return Environment.WorkingSet;
        }

        var warm = await MemoryAfter(10_000);
        // One smallest allocation lost in each round would come to 8 MB.
        var growth = await MemoryAfter(250_000) - warm;
        Require(growth < 4_000_000, $"{growth} more bytes are little");
    }

    public static async Task DisposingEverythingInsideACallbackEndsIt()
    {
        var fake = new FakeCluster();
        fake.Load(ConfigMap("a"), ConfigMap("b"));
        var cluster = fake.Connect();
        var watch = cluster.Watch("configmaps");
        var (listener, disposed, calls) = (new TaskCompletionSource<Listener>(), Signal(), 0);
        listener.SetResult(watch.OnEvent(async _ =>
        {
            calls++;
            new List<Handle> { await listener.Task, watch, cluster, fake }.ForEach(it => it.Dispose());
            disposed.SetResult();
        }));
        await disposed.Task.WaitAsync(Patience);
        Equal((HealthState.Closed, 1), (watch.Health.State, calls));
    }

    public static async Task DisposingTheClusterInsideAHandlerEndsTheRun()
    {
        using var fake = new FakeCluster();
        fake.Load(ConfigMap("a"));
        var cluster = fake.Connect();
        var controller = cluster.Controller(cluster.Watch("configmaps")).Reconcile(async (_, _) => await cluster.DisposeAsync());
        await cluster.RunAsync(controller).WaitAsync(Patience);
    }

    public static async Task AProgramExitsWithoutDisposingWhileEventsFlow()
    {
        var cluster = Cluster.Connect();
        var (maps, watch) = (cluster.Resource("configmaps"), cluster.Watch("configmaps", new() { Namespace = cluster.Namespace }));
        var heard = 0;
        watch.OnEvent(_ => heard++);
        _ = cluster.RunAsync(cluster.Controller(watch).Reconcile((_, ctx) => ctx.PatchAsync(new { data = new { step = Guid.NewGuid() } })));
        await maps.CreateAsync(ConfigMap("a"));
        await Until(() => heard > 10);
    }

    public static async Task ASubscriptionKeepsWhatItCameFromAlive()
    {
        static (Subscription<KubeObject>, Resource<KubeObject>, Watch<Row>) Open()
        {
            var (cluster, feed) = (new FakeCluster().Connect(), Sources.Source("id"));
            feed.Put(new Row("a"));
            return (cluster.Watch("configmaps").Subscribe(), cluster.Resource("configmaps"), feed.Watch<Row>());
        }

        var (events, maps, rows) = Open();
        CollectGarbage();
        await maps.CreateAsync(ConfigMap("a"));
        Equal("default/a", (await events.NextAsync(Timeout.InfiniteTimeSpan)).Key);
        Equal(new Row("a"), rows.Get("a"));
    }

    public static async Task TheLogHandlerHearsTheCoreAndWhatACallbackThrew()
    {
        var logs = CaptureLogs();
        using var fake = new FakeCluster();
        fake.Load(ConfigMap("a"));
        fake.Fail("watch", "configmaps", new(Status: 403));
        var thrown = new FormatException();
        fake.Connect().Watch("configmaps").OnEvent(_ => throw thrown);
        await Until(() => logs.Any(it => it.Level >= LogSeverity.Warn && it.Exception is null && it.Message.Contains("configmaps")));
        await Until(() => logs.Any(it => it.Level == LogSeverity.Error && it.Exception == thrown));
    }

    public static Task NoInternalTypeIsPublic()
    {
        Sequence("Deckwatch, Deckwatch.Testing", typeof(Cluster).Assembly.ExportedTypes.Select(it => it.Namespace).Distinct().Order());
        return Task.CompletedTask;
    }
}
