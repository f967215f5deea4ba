using System.ComponentModel;
using System.ComponentModel.DataAnnotations;
using System.Text.Json.Nodes;
using ClientShapes;
using Deckwatch;
using static Checking;

/// <summary>CRDs from types, as the real server enforces them.</summary>
internal static class CrdChecks
{
    private enum Tier { Small, Large }

    public static Task TheServerEnforcesWhatATypeSays() => Installed(Crd.Of<Turbine>(), async cluster =>
    {
        var raw = cluster.Resource("turbines.crd.csharp.example.com");
        Task<KubeObject> Create(string spec) => raw.CreateAsync(new($$"""{"metadata": {"name": "a"}, "spec": {{spec}} }"""), new() { DryRun = true });
        SameJson(
            """{"name": "ab", "replicas": 1, "tier": "Small", "limits": {"min": 2, "max": 9, "unit": "rpm"}}""",
            (await Create("""{"name": "ab", "limits": {}}"""))["spec"]);
        await Refused(() => Create("{}"), "spec.name", "Required");
        (string Field, string Words)[] refused =
        [
            (""" "name": "ab1" """, "should match"),
            (""" "name": "abcdefghi" """, "spec.name"),
            (""" "replicas": 6 """, "less than or equal to 5"),
            (""" "replicas": "2" """, "spec.replicas"),
            (""" "ratio": 0 """, "greater than 0"),
            (""" "tier": "Huge" """, "Unsupported value"),
            (""" "backup": "Huge" """, "Unsupported value"),
            (""" "limits": {"min": 10} """, "min is above max"),
            (""" "spare": {"min": 10} """, "min is above max"),
            (""" "limits": {"max": 3000000000} """, "spec.limits.max"),
            (""" "limits": {"unit": "mph"} """, "spec.limits.unit"),
            (""" "blades": [{"id": "a"}, {"id": "a", "size": 1}] """, "Duplicate value"),
            (""" "tags": ["a", "a"] """, "Duplicate value"),
            (""" "labels": {"a": "1", "b": "2"} """, "spec.labels"),
            (""" "since": "yesterday" """, "spec.since"),
            (""" "every": 90 """, "spec.every"),
            (""" "key": "%" """, "spec.key"),
            (""" "service": {"ports": [{"targetPort": true}]} """, "targetPort"),
            (""" "owner": {"team": null} """, "spec.owner.team"),
            (""" "owner": {"team": ""} """, "spec.owner.team"),
            (""" "unknown": 1 """, "unknown field"),
        ];
        foreach (var (field, words) in refused)
        {
            var write = Create(field.Contains("\"name\"") ? $"{{{field}}}" : $$"""{"name": "ab", {{field}} }""");
            var outcome = await write.ContinueWith(it => it.Exception?.InnerException is InvalidException error ? error.Message : "no refusal");
            Require(outcome.Contains(words), $"for {field}, \"{outcome}\" has {words}");
        }

        var turbines = cluster.Resource<Turbine>();
        var spec = new TurbineSpec(
            "ab", 0.5, Backup: Tier.Large, Since: DateTimeOffset.UnixEpoch, Every: TimeSpan.FromSeconds(90), Key: [1, 2],
            Service: new() { Ports = [new() { TargetPort = new("80") }, new() { TargetPort = new("http") }] }, Extra: new() { ["any"] = 1 });
        var stored = (await turbines.CreateAsync(new(new() { Name = "a" }, spec))).Spec;
        Equal((spec.Since, spec.Every, 2, 1), (stored.Since, stored.Every, stored.Key!.Length, (int)stored.Extra!["any"]!));
        await Refused(() => turbines.PatchAsync("a", new { spec = new { name = "cd" } }), "name is immutable");
        await raw.PatchAsync("a", new { spec = new { replicas = 3 } }, new() { Subresource = "scale" });
        var status = new { status = new { replicas = 2, conditions = new[] { new { type = "Ready", status = "True" } } } };
        var scaled = await turbines.PatchAsync("a", status, new() { Subresource = "status" });
        Equal((3, 2), (scaled.Spec.Replicas, scaled.Status!.Replicas));

        var definition = (await cluster.Resource("customresourcedefinitions").GetAsync("turbines.crd.csharp.example.com"))["spec"]!;
        var version = definition["versions"]![0]!;
        SameJson("""["tb"]""", definition["names"]!["shortNames"]);
        SameJson("""[{"name": "Size", "type": "integer", "jsonPath": ".spec.replicas"}]""", version["additionalPrinterColumns"]);
        Equal("What it is called.", (string?)version["schema"]!["openAPIV3Schema"]!["properties"]!["spec"]!["properties"]!["name"]!["description"]);
    });

    public static Task EachTypeReadsItsOwnVersion() => Installed(Crd.Of([typeof(GridV1), typeof(GridV2)]), async cluster =>
    {
        var made = await cluster.Resource<GridV1>().CreateAsync(new(new() { Name = "a" }));
        Equal(("crd.csharp.example.com/v1", null), (made.ApiVersion, made.Metadata.NamespaceProperty));
        Equal("crd.csharp.example.com/v2", (await cluster.Resource<GridV2>().GetAsync("a")).ApiVersion);
    });

    public static async Task WhatACrdCannotExpressIsAnErrorThatNamesTheField()
    {
        await Refused(() => Task.FromResult(Crd.Of<Holder<Tree>>()), "spec.children", "recursive");
        await Refused(() => Task.FromResult(Crd.Of<Holder<Card>>()), "Card.number", "CreditCardAttribute");
        await Refused(() => Task.FromResult(Crd.Of<Blade>()), "Blade declares no kind");
    }

    private static async Task Installed(KubeObject definition, Func<Cluster, Task> body)
    {
        using var cluster = Cluster.Connect();
        var definitions = cluster.Resource("customresourcedefinitions");
        await definitions.CreateAsync(definition);
        try
        {
            await Until(() => cluster.Resource(definition.Name).ListAsync().ContinueWith(it => it.Exception is null).Result);
            await body(cluster);
        }
        finally
        {
            await definitions.DeleteAsync(definition.Name);
        }
    }

    [Kind("crd.csharp.example.com/v1", ShortNames = ["tb"])]
    [PrinterColumn("Size", ".spec.replicas")]
    [Scale(".spec.replicas", ".status.replicas")]
    private sealed record Turbine(V1ObjectMeta Metadata, TurbineSpec Spec, TurbineStatus? Status = null);

    private sealed record TurbineSpec(
        [Description("What it is called."), RegularExpression("[a-z]+"), StringLength(8), CelRule("self == oldSelf", Message = "name is immutable")]
        string Name,
        [Range(0.0, double.MaxValue, MinimumIsExclusive = true)] double? Ratio,
        [property: Range(0, 5)] int Replicas = 1,
        Tier Tier = Tier.Small,
        Tier? Backup = null,
        Limits? Limits = null,
        Limits? Spare = null,
        [ListKeys("id")] Blade[]? Blades = null,
        [ListKeys] List<string>? Tags = null,
        [MaxLength(1)] Dictionary<string, string>? Labels = null,
        DateTimeOffset? Since = null,
        TimeSpan? Every = null,
        byte[]? Key = null,
        V1ServiceSpec? Service = null,
        Owner? Owner = null,
        JsonObject? Extra = null);

    [CelRule("self.min <= self.max", Message = "min is above max")]
    private sealed class Limits
    {
        public int Min { get; set; } = 2;

        [DefaultValue(9)]
        public int Max { get; set; }

        [AllowedValues("rpm", "hz")]
        public string Unit { get; set; } = "rpm";
    }

    private sealed record Blade(string Id, int? Size);

    private sealed record Owner([Required] string? Team);

    private sealed record TurbineStatus(int? Replicas);

    [Kind("crd.csharp.example.com/v1", Name = "Grid", Scope = KindScope.Cluster, Storage = true)]
    private sealed record GridV1(V1ObjectMeta Metadata, string? ApiVersion = null);

    [Kind("crd.csharp.example.com/v2", Name = "Grid")]
    private sealed record GridV2(string ApiVersion);

    [Kind("crd.csharp.example.com/v1", Name = "Holder")]
    private sealed record Holder<T>(T Spec);

    private sealed record Tree(Tree[] Children);

    private sealed record Card([CreditCard] string Number);
}
