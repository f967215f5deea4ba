using System.Collections.Concurrent;
using Deckwatch;
using Deckwatch.Testing;
using static Checking;

/// <summary>Checks and running operators. What settling tells is in the shared scenarios.</summary>
internal static class TestingChecks
{
    private static readonly object Example = new
    {
        apiVersion = "example.com/v1",
        kind = "Foo",
        metadata = new { name = "example" },
        spec = new { deploymentName = "web", replicas = 2 },
    };

    public static async Task ABugIsFoundAndRepeatedAndItsTwinLeavesNothingOpen()
    {
        CaptureLogs();
        var report = await Lister(isFixed: false).RunAsync();
        var finding = report.Findings[0];
        Equal("diverged", finding.Kind);
        Require($"{finding}".Contains(finding.Replay));
        Require((await Throws<FindingsException>(() => Task.Run(report.RaiseIfAny))).Message.Contains($"{finding}"));
        var again = await Lister(isFixed: false).RunAsync(new() { Replay = finding.Replay });
        Equal(finding.Message, again.Findings.Single().Message);

        var before = Sockets();
        var marked = 0;
        var twin = await Lister(isFixed: true).Invariant((fake, listed) =>
        {
            if (fake.Objects("configmaps").Any(it => it["data"]?["listed"] is not null))
            {
                marked++;
                Sequence("default/a", listed.Keys);
            }
        }).RunAsync();
        twin.RaiseIfAny();
        Require(twin.Runs > 5 && marked >= twin.Runs && twin.Untried == 0);
        await Until(() => Sockets() <= before);
    }

    public static async Task TheSamplePassesItsCheck()
    {
        CaptureLogs();
        var check = Check.Of(Sample.Operator.OperateAsync, (fake, _) => fake.LoadAsync(Example));
        (await check.Load(typeof(Sample.Foo)).RunAsync()).RaiseIfAny();
    }

    public static async Task AnOperatorWorksUntilItIsDisposedOrTellsWhyNot()
    {
        var logs = CaptureLogs();
        using var fake = new FakeCluster(new FakeOptions { Workloads = false });
        fake.Load(typeof(Sample.Foo), Example);
        await using (await fake.RunningAsync(Sample.Operator.OperateAsync))
        {
            Require(Holder() != "");
            await fake.SettleAsync();
        }
        Equal(0, fake.Objects<Sample.Foo>().Single().Status?.AvailableReplicas);
        Equal("", Holder());

        await using var named = await fake.RunningAsync(_ => Task.CompletedTask, new() { User = "system:serviceaccount:ops:db" });
        Equal("ops", named.Cluster.Namespace);
        var death = await Throws<FailingException>(() => fake.RunningAsync(_ => throw new FormatException("no catalog")));
        Require(death.Message.Contains("no catalog") && logs.Any(it => it.Exception is FormatException));

        string Holder() => (string?)fake.Objects("leases").Single()["spec"]?["holderIdentity"] ?? "";
    }

    /// <summary>Lists each ConfigMap outside, and marks it. Unless <paramref name="isFixed"/>, the mark comes first.</summary>
    private static Check<ConcurrentDictionary<string, bool>> Lister(bool isFixed) => Check.Of(
        () => new ConcurrentDictionary<string, bool>(),
        (cluster, listed) => cluster.RunAsync(cluster.Controller(cluster.Watch("configmaps")).Reconcile(async (map, ctx) =>
        {
            if (isFixed)
            {
                listed[ctx.Key] = true;
            }
            if (map["data"]?["listed"] is null)
            {
                await ctx.PatchAsync(new { data = new { listed = "yes" } });
                listed[ctx.Key] = true;
            }
        })),
        (fake, _, _) => fake.LoadAsync(ConfigMap("a")));

    // Not files, since the runtime keeps each assembly open that it loads.
    private static int Sockets() => new DirectoryInfo("/dev/fd").GetFileSystemInfos().Count(it => it.LinkTarget?.StartsWith('/') == false);
}
