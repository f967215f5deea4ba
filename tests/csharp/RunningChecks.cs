using System.Collections.Concurrent;
using Deckwatch;
using Deckwatch.Testing;
using static Checking;

/// <summary>Queues, controllers and elections.</summary>
internal static class RunningChecks
{
    private static readonly ElectionOptions Quick = new()
    {
        LeaseDuration = TimeSpan.FromSeconds(60),
        RenewDeadline = TimeSpan.FromSeconds(30),
        RetryPeriod = TimeSpan.FromMilliseconds(100),
    };

    public static async Task ATurnThatThrowsIsLoggedAndComesAgain()
    {
        var logs = CaptureLogs();
        using var fake = new FakeCluster();
        using var queue = fake.Connect().Queue("audit");
        queue.Add("a");
        await foreach (var work in queue.Take(2))
        {
            await work.RunAsync(() => work.Attempt == 1 ? throw new FormatException() : Task.CompletedTask);
        }
        await fake.SettleAsync();
        Sequence("attempt 1 at a failed", logs.Where(it => it.Exception is FormatException).Select(it => it.Message));
    }

    public static Task ATurnCannotBeEndedByUsing()
    {
        Sequence("", typeof(Work).GetInterfaces());
        Sequence("", typeof(Work).GetMethods().Where(it => it.Name.StartsWith("Dispose")));
        return Task.CompletedTask;
    }

    public static async Task HandlersThatBlockDoNotStarveTheCallsThatTheyWaitFor()
    {
        using var fake = new FakeCluster();
        Enumerable.Range(0, 64).ToList().ForEach(it => fake.Load(ConfigMap($"m{it}")));
        var (cluster, answered) = (fake.Connect(), new ConcurrentDictionary<string, KubeObject>());
        var controller = cluster.Controller(cluster.Watch("configmaps"), new() { Workers = 64 }).Reconcile((_, ctx) =>
        {
            answered[ctx.Key] = ctx.PatchAsync(new { data = new { seen = "yes" } }).Result;
            return Task.CompletedTask;
        });
        _ = cluster.RunAsync(controller);
        await fake.SettleAsync(TimeSpan.FromSeconds(40));
        Sequence("64", [answered.Count]);
    }

    public static async Task OnlyAHandlerThatReturnsARequeueIsCalledAgain()
    {
        using var fake = new FakeCluster();
        fake.Load(ConfigMap("a"));
        var (cluster, calls) = (fake.Connect(), new ConcurrentQueue<string>());
        Controller<KubeObject> Named(string name) => cluster.Controller(cluster.Watch("configmaps"), new() { Name = name });
        async Task Note(string name) => await Task.Run(() => calls.Enqueue(name));
        _ = cluster.RunAsync([
            Named("task").Reconcile((_, _) => Note("task")),
            Named("async").Reconcile(async (_, _) => await Note("async")),
            Named("null").Reconcile(async (_, _) => { await Note("null"); return null; }),
            Named("again").Reconcile(async (_, _) => { await Note("again"); return new Requeue(TimeSpan.FromMinutes(5)); }),
        ]);
        await fake.AdvanceAsync(TimeSpan.FromMinutes(6));
        Sequence("again, again, async, null, task", calls.Order());
    }

    public static async Task AHandlerIsCancelledAtItsTimeOutAndTriedAgain()
    {
        CaptureLogs();
        using var fake = new FakeCluster();
        fake.Load(ConfigMap("a"));
        var (cluster, attempt) = (fake.Connect(), 0);
        _ = cluster.RunAsync(cluster
            .Controller(cluster.Watch("configmaps"), new() { Timeout = TimeSpan.FromMilliseconds(100) })
            .Reconcile((_, ctx) => Task.Delay((attempt = ctx.Attempt) == 1 ? Timeout.Infinite : 0, ctx.CancellationToken)));
        await Until(() => attempt >= 2);
    }

    public static async Task ACancelledRunDrainsAndThenReleasesItsLease()
    {
        using var cluster = Cluster.Connect();
        using var stop = new CancellationTokenSource();
        await cluster.Resource("configmaps").CreateAsync(ConfigMap("a"));
        var (began, proceed) = (Signal(), Signal());
        var controller = cluster.Controller(cluster.Watch("configmaps", new() { Namespace = cluster.Namespace }));
        controller.Reconcile(async (_, ctx) =>
        {
            began.TrySetResult();
            await proceed.Task;
            await ctx.PatchAsync(new { data = new { drained = "yes" } });
        });
        var run = cluster.RunAsync(controller, new() { Lease = "lease" }, stop.Token);
        await began.Task.WaitAsync(Patience);
        stop.Cancel();
        Require(await Holder(cluster) != "" && !run.IsCompleted);
        proceed.SetResult();
        await run.WaitAsync(Patience);
        Equal("", await Holder(cluster));
        Equal("yes", (string?)(await cluster.Resource("configmaps").GetAsync("a"))["data"]?["drained"]);
    }

    public static async Task ALeaderReleasesItsLeaseHoweverItsBodyEnds()
    {
        using var cluster = Cluster.Connect();
        await cluster.LeaderAsync("lease", async (term, _) => Require(term.IsLeading && await Holder(cluster) != ""));
        Equal("", await Holder(cluster));
        await Throws<FormatException>(() => cluster.LeaderAsync("lease", (_, _) => throw new FormatException()));
        Equal("", await Holder(cluster));
        using var stop = new CancellationTokenSource();
        await Throws<OperationCanceledException>(() => cluster.LeaderAsync(
            "lease", (_, token) => Task.WhenAll(stop.CancelAsync(), Task.Delay(Timeout.Infinite, token)), null, stop.Token));
        Equal("", await Holder(cluster));
    }

    public static async Task LosingTheLeaseCancelsTheBodyAndThrows()
    {
        CaptureLogs();
        using var cluster = Cluster.Connect();
        async Task Body(Leadership term, CancellationToken lost)
        {
            await cluster.Resource("leases").PatchAsync("lease", new { spec = new { holderIdentity = "rival" } });
            await Task.Delay(Timeout.Infinite, lost);
        }
        await Throws<NotLeaderException>(() => cluster.LeaderAsync("lease", Body, Quick));
        Equal("rival", await Holder(cluster));
    }

    private static async Task<string> Holder(Cluster cluster) =>
        (string?)(await cluster.Resource("leases").GetAsync("lease"))["spec"]!["holderIdentity"] ?? "";
}
