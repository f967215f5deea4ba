using Deckwatch;
using static Checking;

/// <summary>Typed models, on the real server.</summary>
internal static class ModelChecks
{
    private const string WholePod = """
        {"metadata": {"name": "a", "labels": {"app": "web"}, "annotations": {"note": "kept"}},
         "spec": {"containers": [
            {"name": "one", "image": "one:1", "args": ["--first"]},
            {"name": "two", "image": "two:1", "env": [{"name": "MODE", "value": "second"}]}]}}
        """;

    public static Task ReplaceKeepsWhatAModelDoesNotKnow() =>
        KeepsUnknownFields(async pods => await pods.ReplaceAsync(Upgraded(await pods.GetAsync("a"))));

    public static Task ModifyKeepsWhatAModelDoesNotKnow() => KeepsUnknownFields(pods => pods.ModifyAsync("a", Upgraded));

    public static async Task AStaleModelConflictsWhereModifyTriesAgain()
    {
        using var cluster = Cluster.Connect();
        await cluster.Resource("pods").CreateAsync(new(WholePod));
        var pods = cluster.Resource<Pod>("pods");
        var (stale, calls) = (await pods.GetAsync("a"), 0);
        Task Touch() => pods.PatchAsync("a", new { metadata = new { annotations = new { note = $"{calls}" } } });
        await Touch();
        Equal(409, (await Throws<ConflictException>(() => pods.ReplaceAsync(Upgraded(stale)))).Status);

        var stored = await pods.ModifyAsync("a", pod =>
        {
            (++calls == 1 ? Touch() : Task.CompletedTask).Wait();
            return Upgraded(pod);
        });
        Equal((2, "two:2"), (calls, stored.Spec.Containers[1].Image));
    }

    public static async Task ANullRemovesAFieldUnlessItIsAModelsOwn()
    {
        using var cluster = Cluster.Connect();
        var maps = cluster.Resource("configmaps");
        await maps.CreateAsync(ConfigMap("a", new { a = "1", b = "2", c = "3" }));
        await maps.PatchAsync("a", new { data = new { a = (string?)null } });
        await maps.PatchAsync("a", new Map(Data: new() { ["b"] = null }));
        Equal("""{"c":"3"}""", (await maps.PatchAsync("a", new Map()))["data"]!.ToJsonString());
    }

    public static async Task ASixMegabyteObjectIsDeliveredAndWrittenBack()
    {
        using var cluster = Cluster.Connect();
        var (text, maps) = (new string('<', 1_000_000), cluster.Resource<Map>("configmaps"));
        var watch = cluster.Watch("configmaps", new() { Namespace = cluster.Namespace });
        await watch.SyncedAsync(Patience);
        using var events = watch.Subscribe();
        await maps.CreateAsync(new(new("big"), new() { ["text"] = text }));
        var whole = (await events.NextAsync(Patience)).Object;
        Require((string?)(await cluster.Resource("configmaps").ReplaceAsync(whole))["data"]!["text"] == text);
        Require((await maps.ReplaceAsync(whole.Decode<Map>())).Data!["text"] == text);
    }

    public static async Task AMisfitIsReportedOnceAndASecretsDataIsInNoLogOrError()
    {
        const string Password = "aHVudGVyMg==";
        var logs = CaptureLogs();
        using var cluster = Cluster.Connect();
        await cluster.Resource("secrets").CreateAsync(new(new { metadata = new { name = "bad" }, data = new { Password } }));
        await cluster.Resource("secrets").CreateAsync(new(new { metadata = new { name = "good" } }));
        var quoting = Model.OfText(json => json.Contains(Password) ? throw new FormatException(json) : json, json => json);
        var (options, reports) = (new WatchOptions { Namespace = cluster.Namespace }, new List<(string Name, Exception Error)>());
        var told = cluster.Watch("secrets", options with { OnInvalid = (it, error) => reports.Add((it.Name, error)) }, quoting);
        foreach (var watch in new[] { told, cluster.Watch("secrets", options, quoting) })
        {
            await watch.SyncedAsync(Patience);
            Equal((1, 1, null), (watch.Count, watch.List().Count, watch.Get("bad")));
        }
        var refusal = await Throws<InvalidException>(() => cluster.Resource("secrets", model: quoting).GetAsync("bad"));

        await Until(() => reports.Count > 0);
        Sequence("bad", reports.Select(it => it.Name));
        Equal(1, logs.Count(it => it.Message.Contains("bad does not fit")));
        Require(refusal.Original!.Message.Contains(Password));
        Require(!$"{refusal} {reports[0].Error} {string.Concat(logs)}".Contains(Password));
    }

    public static async Task AnObjectThatLacksARequiredFieldDoesNotFit()
    {
        using var cluster = Cluster.Connect();
        await cluster.Resource("configmaps").CreateAsync(ConfigMap("a"));
        await Throws<InvalidException>(() => cluster.Resource<Pod>("configmaps").GetAsync("a"));
    }

    private static Pod Upgraded(Pod pod) =>
        new(pod.Metadata with { Labels = null }, new([pod.Spec.Containers[0], new("two", "two:2")]));

    private static async Task KeepsUnknownFields(Func<Resource<Pod>, Task> upgrade)
    {
        using var cluster = Cluster.Connect();
        var before = await cluster.Resource("pods").CreateAsync(new(WholePod));
        await upgrade(cluster.Resource<Pod>("pods"));
        var after = await cluster.Resource("pods").GetAsync("a");
        Equal(before["spec"]!.ToJsonString().Replace("two:1", "two:2"), after["spec"]!.ToJsonString());
        Equal((0, "kept"), (after.Labels.Count, (string?)after["metadata"]!["annotations"]!["note"]));
    }

    private sealed record Metadata(string Name, string? ResourceVersion = null, Dictionary<string, string>? Labels = null);

    private sealed record Map(Metadata? Metadata = null, Dictionary<string, string?>? Data = null);

    private sealed record Pod(Metadata Metadata, PodSpec Spec);

    private sealed record PodSpec(Container[] Containers);

    private sealed record Container(string Name, string Image);
}
