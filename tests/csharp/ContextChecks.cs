using Deckwatch;
using static Checking;

/// <summary>The writes of a reconcile, on the real server.</summary>
internal static class ContextChecks
{
    public static async Task AStatusModelSetsEveryFieldThatItDeclares()
    {
        using var cluster = await WithFlywheel();
        var before = new
        {
            error = "old",
            ready = 2,
            foreign = "kept",
            zones = new { a = 1, b = 2 },
            conditions = new[] { new { type = "Other", status = "True" }, new { type = "Ready", status = "False" } },
        };
        var model = new Status(null, 0, new() { ["a"] = 1 }, [new("Ready", "True")]);
        await ReconcileOnce<KubeObject>(cluster, async (_, ctx) =>
        {
            var edited = new KubeObject(model with { Ready = 7 }).With(it => it["ready"] = 0);
            foreach (var status in new object[] { model, new KubeObject(model), edited })
            {
                await ctx.StatusAsync(before);
                var stored = (await ctx.StatusAsync(status))["status"]!.AsObject();
                Sequence("Other True, Ready True", stored["conditions"]!.AsArray().Select(it => $"{it!["type"]} {it["status"]}"));
                stored.Remove("conditions");
                SameJson("""{"ready": 0, "foreign": "kept", "zones": {"a": 1}}""", stored);
            }
        });
    }

    public static async Task AStatusMappingIsAMergePatchUnlessItReplaces()
    {
        using var cluster = await WithFlywheel();
        await ReconcileOnce<KubeObject>(cluster, async (_, ctx) =>
        {
            await ctx.StatusAsync(new { error = "old", zones = new { a = 1 } });
            var merged = await ctx.StatusAsync(new { error = (string?)null, zones = new { b = 2 } });
            SameJson("""{"zones": {"a": 1, "b": 2}}""", merged["status"]);
            await ctx.StatusAsync(new { dry = true }, new() { DryRun = true });
            var replaced = await ctx.StatusAsync(new { zones = new { c = 3 } }, new() { Replace = true });
            SameJson("""{"zones": {"c": 3}}""", replaced["status"]);
        });
    }

    public static async Task APatchHasThreeForms()
    {
        using var cluster = await WithFlywheel();
        var map = await cluster.Resource("configmaps").CreateAsync(ConfigMap("map"));
        await ReconcileOnce<Partial>(cluster, async (primary, ctx) =>
        {
            await ctx.PatchAsync(map, new { data = new { byObject = "1" } });
            await ctx.PatchAsync("configmaps", "map", new { data = new { byName = "1" } });
            await ctx.PatchAsync(ConfigMap("map", new { byItself = "1" }));
            await ctx.PatchAsync(primary, new { spec = new { byObject = 1 } });
            await ctx.PatchAsync(new Partial(new(2)));
            await ctx.PatchAsync(new { spec = new { dry = 1 } }, new() { DryRun = true });
            await Refused(() => ctx.PatchAsync(new Partial(new(0))), "spec.size");
            await Refused(() => ctx.PatchAsync(primary, new Partial(new(0))), "spec.size");
            await Refused(() => ctx.PatchAsync("flywheels", "a", new Partial(new(0))), "spec.size");
        });
        SameJson("""{"byObject": "1", "byName": "1", "byItself": "1"}""", (await cluster.Resource("configmaps").GetAsync("map"))["data"]);
        SameJson("""{"size": 2, "byObject": 1}""", (await cluster.Resource("flywheels").GetAsync("a"))["spec"]);
    }

    public static async Task AWriteThatWasGivenAnObjectSparesALaterOneOfItsName()
    {
        using var cluster = await WithFlywheel();
        var maps = cluster.Resource("configmaps");
        var first = await maps.CreateAsync(ConfigMap("map"));
        await maps.DeleteAsync("map");
        var second = await maps.CreateAsync(ConfigMap("map"));
        await ReconcileOnce<KubeObject>(cluster, async (_, ctx) =>
        {
            await Throws<NotFoundException>(() => ctx.PatchAsync(first, new { data = new { seen = "yes" } }));
            await ctx.DeleteAsync(first);
            Equal(second, await maps.GetAsync("map"));
            await ctx.DeleteAsync(second);
        });
        await Throws<NotFoundException>(() => maps.GetAsync("map"));
    }

    public static async Task AnApplyTakesAStrangersObjectOnlyToAdoptIt()
    {
        using var cluster = await WithFlywheel();
        var maps = cluster.Resource("configmaps");
        var theirs = await maps.ApplyAsync(ConfigMap("map", new { mode = "theirs", stale = "1" }), new() { FieldManager = "kopf" });
        var ours = ConfigMap("map", new { mode = "ours" });
        await ReconcileOnce<KubeObject>(cluster, async (_, ctx) =>
        {
            await Throws<ConflictException>(() => ctx.ApplyAsync(ours));
            Equal(theirs, await maps.GetAsync("map"));
            SameJson("""{"mode": "ours", "stale": "1"}""", (await ctx.ApplyAsync(ours, new() { Adopt = true }))["data"]);
        });
        await ReconcileOnce<KubeObject>(
            cluster,
            async (_, ctx) => SameJson("""{"mode": "ours"}""", (await ctx.ApplyAsync(ours))["data"]),
            new() { Name = "checks", Replaces = ["kopf"] });
    }

    public static async Task AReconcileEndsQuietlyOnlyIfItIsThePrimaryThatIsGone()
    {
        var logs = CaptureLogs();
        using var cluster = await WithFlywheel();
        using var stop = new CancellationTokenSource();
        var (flywheels, gone) = (cluster.Resource("flywheels"), Signal());
        var watch = cluster.Watch("flywheels", new() { Namespace = cluster.Namespace });
        var controller = cluster.Controller(watch, new() { Name = "checks" }).Reconcile(async (_, ctx) =>
        {
            if (ctx.Attempt == 1)
            {
                await ctx.PatchAsync("configmaps", "missing", new { data = new { seen = "yes" } });
            }
            await flywheels.DeleteAsync("a");
            var apply = ctx.ApplyAsync(Flywheel("a", new { seen = "yes" }), new() { Owned = false });
            await Throws<NotFoundException>(() => apply);
            gone.SetResult();
            await apply;
        });
        var run = cluster.RunAsync(controller, null, stop.Token);
        await gone.Task.WaitAsync(Patience);
        await Task.WhenAll(stop.CancelAsync(), run);

        await Throws<NotFoundException>(() => flywheels.GetAsync("a"));
        Sequence("True", logs.Where(it => it.Level >= LogSeverity.Warn).Select(it => it.Message.EndsWith("failed on attempt 1")));
    }

    private static async Task<Cluster> WithFlywheel()
    {
        var cluster = Cluster.Connect();
        await cluster.Resource("flywheels").CreateAsync(Flywheel("a", new { size = 1 }));
        return cluster;
    }

    private sealed record Partial(Spec Spec);

    private sealed record Spec(int Size);

    private sealed record Status(string? Error, int Ready, Dictionary<string, int> Zones, Condition[] Conditions);

    private sealed record Condition(string Type, string Status, string? Message = null);
}
