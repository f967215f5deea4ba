using System.Collections.Immutable;
using System.Text.Json;
using Deckwatch;
using static Checking;

/// <summary>What is stored for a value, and what a write's options do, on the real server.</summary>
internal static class ValueChecks
{
    public static async Task AnEmojiIsApplied()
    {
        using var cluster = Cluster.Connect(new() { Name = "checks" });
        var stored = await cluster.Resource("configmaps").ApplyAsync(ConfigMap("a", new { mood = "é 🚀" }));
        Equal("é 🚀", (string?)stored["data"]!["mood"]);
    }

    public static async Task EveryKindOfTimeFitsALease()
    {
        Environment.SetEnvironmentVariable("TZ", "Asia/Tokyo");
        TimeZoneInfo.ClearCachedData();
        using var cluster = Cluster.Connect();
        var (leases, whole) = (cluster.Resource<Lease>("leases"), cluster.Resource("leases"));
        await leases.CreateAsync(new(new("a"), new(DateTime.UtcNow)));
        for (var round = 0; round < 20; round++)
        {
            var now = DateTime.UtcNow;
            var stored = (await leases.ModifyAsync("a", it => it with { Spec = new(now) })).Spec.RenewTime;
            Equal((now.Ticks / 10, DateTimeKind.Utc), (stored.Ticks / 10, stored.Kind));
        }

        var utc = new DateTime(2030, 1, 2, 3, 4, 5, DateTimeKind.Utc);
        DateTime[] times = [utc, utc.ToLocalTime(), DateTime.SpecifyKind(utc, DateTimeKind.Unspecified)];
        static void Holds(KubeObject lease) => Equal("2030-01-02T03:04:05.000000Z", (string?)lease["spec"]!["renewTime"]);
        foreach (var renewTime in times.Cast<object>().Append(new DateTimeOffset(utc).ToOffset(TimeSpan.FromHours(-7))))
        {
            Holds(await whole.PatchAsync("a", new { spec = new { renewTime } }));
        }
        foreach (var time in times)
        {
            Holds(await whole.ModifyAsync("a", lease => lease.With(it => it["spec"]!["renewTime"] = time)));
        }
    }

    public static async Task TimesDurationsAndBytesHaveKubernetesFormsBothWays()
    {
        using var cluster = Cluster.Connect();
        var at = new DateTimeOffset(2030, 1, 2, 5, 4, 5, TimeSpan.FromHours(2));
        var spec = new Forms(at, TimeSpan.FromSeconds(90), [0, 255], [1, 2], [3]);
        var own = Model.Json<Formed>(new JsonSerializerOptions(JsonSerializerDefaults.Web));
        foreach (var (name, model) in new[] { ("default", null), ("own", own) })
        {
            var read = (await cluster.Resource("flywheels", model: model).CreateAsync(new(new(name), spec))).Spec;
            SameJson(
                """{"at": "2030-01-02T03:04:05Z", "every": "1m30s", "array": "AP8=", "list": "AQI=", "frozen": "Aw=="}""",
                (await cluster.Resource("flywheels").GetAsync(name))["spec"]);
            Equal((at, spec.Every), (read.At, read.Every));
            Sequence("0, 255, 1, 2, 3", [.. read.Array, .. read.List, .. read.Frozen]);
        }

        var flywheels = cluster.Resource<Formed>("flywheels");
        async Task<TimeSpan> Read(object every) => (await flywheels.PatchAsync("own", new { spec = new { every } })).Spec.Every;
        Equal(TimeSpan.FromMinutes(90), await Read("1.5h"));
        Equal(TimeSpan.FromSeconds(90), await Read("00:01:30"));
        Equal(TimeSpan.FromMilliseconds(-250), await Read(TimeSpan.FromMilliseconds(-250)));
        await Refused(() => Read("soon"), "does not fit");
        await Refused(() => Read(TimeSpan.MaxValue), "292 years");
    }

    public static async Task AnUnknownFieldIsRefusedUnlessValidationIsRelaxed()
    {
        var logs = CaptureLogs();
        using var cluster = Cluster.Connect();
        var maps = cluster.Resource("configmaps");
        static KubeObject Typo(string name) => ConfigMap(name).With(it => it[$"dta{name}"] = 1);
        await Refused(() => maps.CreateAsync(Typo("a")), "dtaa");
        await maps.CreateAsync(Typo("b"), new() { FieldValidation = FieldValidation.Ignore });
        await maps.CreateAsync(Typo("c"), new() { FieldValidation = FieldValidation.Warn });
        await Until(() => logs.Any(it => it.Message.Contains("dtac")));
        Require(!logs.Any(it => it.Message.Contains("dtab")));
    }

    public static async Task AnApplyNeedsAChosenName()
    {
        using var unnamed = Cluster.Connect();
        using var named = Cluster.Connect(new() { Name = "shop" });
        static string? Manager(KubeObject it) => (string?)it["metadata"]!["managedFields"]![0]!["manager"];
        var data = new { mode = "a" };
        await Refused(() => unnamed.Resource("configmaps").ApplyAsync(ConfigMap("a", data)), "name");
        Equal("mine", Manager(await unnamed.Resource("configmaps").ApplyAsync(ConfigMap("a", data), new() { FieldManager = "mine" })));
        Equal("shop", Manager(await named.Resource("configmaps").ApplyAsync(ConfigMap("b", data))));
    }

    public static async Task AnEvictionSucceeds()
    {
        using var cluster = Cluster.Connect();
        var pods = cluster.Resource("pods");
        var options = new RequestOptions { Subresource = "eviction" };
        foreach (var name in new[] { "a", "b" })
        {
            await pods.CreateAsync(new(new { metadata = new { name }, spec = new { containers = new[] { new { name, image = "web" } } } }));
        }
        var eviction = new Eviction("policy/v1", "Eviction", new("a"));
        Equal(eviction, await cluster.Resource<Eviction>("pods").CreateAsync(eviction, options));
        Equal("Success", (string?)(await pods.CreateAsync(new(eviction with { Metadata = new("b") }), options))["status"]);
        Equal(0, (await pods.ListAsync(new() { Namespace = cluster.Namespace })).Count);
    }

    private sealed record Metadata(string Name);

    private sealed record Lease(Metadata Metadata, LeaseSpec Spec);

    private sealed record LeaseSpec(DateTime RenewTime);

    private sealed record Formed(Metadata Metadata, Forms Spec);

    private sealed record Forms(DateTimeOffset At, TimeSpan Every, byte[] Array, List<byte> List, ImmutableArray<byte> Frozen);

    private sealed record Eviction(string ApiVersion, string Kind, Metadata Metadata);
}
