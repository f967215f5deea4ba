using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using ClientShapes;
using Deckwatch;
using Deckwatch.Testing;
using static Checking;

/// <summary>A cluster's serializer, and types that declare their kind.</summary>
internal static class SerializerChecks
{
    private static readonly JsonSerializerOptions Custom = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        DictionaryKeyPolicy = JsonNamingPolicy.SnakeCaseUpper,
        Converters = { new SpeedConverter() },
    };

    public static async Task OneSerializerServesWatchesResourcesPatchesAndTheContext()
    {
        using var cluster = Cluster.Connect(new() { Serializer = Custom });
        var (wheels, raw) = (cluster.Resource<Wheel>(), cluster.Resource("flywheels"));
        Equal(new(1), (await wheels.CreateAsync(new(new("a"), new(new(1))))).Spec.TopSpeed);
        await wheels.PatchAsync("a", new { spec = new Spin(new(2)) });
        await wheels.ModifyAsync("a", it => it with { Spec = it.Spec with { Notes = new() { ["byHand"] = "yes" } } });
        SameJson("""{"top_speed": "2rpm", "notes": {"byHand": "yes"}}""", (await raw.GetAsync("a"))["spec"]);
        Equal(new(2), (await raw.GetAsync("a")).Decode<Wheel>().Spec.TopSpeed);

        await ReconcileOnce<Wheel>(cluster, async (wheel, ctx) =>
        {
            SameJson("""{"top_speed": "2rpm"}""", (await ctx.StatusAsync(new Spin(wheel.Spec.TopSpeed)))["status"]);
            Wheel child = await ctx.ApplyAsync(new Wheel(new("child"), new(new(3))));
            Equal(new(3), child.Spec.TopSpeed);
            Equal(new(4), (await ctx.PatchAsync<Wheel>("child", new { spec = new Spin(new(4)) })).Spec.TopSpeed);
            await ctx.DeleteAsync<Wheel>("child");
            Equal(null, await ctx.GetAsync<Wheel>("child"));
            var wrapped = await ctx.CreateAsync(new KubeObject(new Wheel(new("wrapped"), new(new(5)))));
            SameJson("""{"top_speed": "5rpm"}""", wrapped["spec"]);
        });
    }

    public static async Task AFakesSerializerLoadsModelsAndPassesToItsClusters()
    {
        using var fake = new FakeCluster(Custom);
        fake.Load(Crd.Of<Wheel>(Custom), new Wheel(new("a"), new(new(7))));
        var cluster = fake.Connect();
        SameJson("""{"top_speed": "7rpm"}""", (await cluster.Resource("flywheels").GetAsync("a"))["spec"]);
        using var watch = cluster.Watch<Wheel>(new() { Namespace = "default" });
        await watch.SyncedAsync(Patience);
        Equal(new(7), watch.Get("a")!.Spec.TopSpeed);
    }

    public static async Task AClassOfTheClientsShapeNamesItsKindAndComesBackFromAWrite()
    {
        using var cluster = Cluster.Connect();
        await cluster.Resource("flywheels").CreateAsync(Flywheel("a"));
        await ReconcileOnce<KubeObject>(cluster, async (_, ctx) =>
        {
            V1Service made = await ctx.ApplyAsync(new V1Service
            {
                Metadata = new() { Name = "web" },
                Spec = new() { ClusterIP = "None", Ports = [new() { Name = "a", Port = 80 }, new() { Name = "b", Port = 81, TargetPort = new("http") }] },
            });
            Equal(("Service", cluster.Namespace, DateTimeKind.Utc), (made.Kind, made.Metadata.NamespaceProperty, made.Metadata.CreationTimestamp!.Value.Kind));
            Sequence("80, http", made.Spec.Ports.Select(it => it.TargetPort.Value));
            await ctx.PatchAsync(new V1Service { Metadata = new() { Name = "web", Labels = new Dictionary<string, string> { ["seen"] = "yes" } } });
        });
        using var services = cluster.Watch<V1Service>(new() { Namespace = cluster.Namespace });
        await services.SyncedAsync(Patience);
        Equal("yes", services.Get("web")!.Metadata.Labels["seen"]);
        Equal(1, (await cluster.Resource<V1Service>(@namespace: cluster.Namespace).ListAsync()).Count);
    }

    public static async Task AWriteOfAnythingButAModelGivesAKubeObject()
    {
        using var cluster = Cluster.Connect();
        await cluster.Resource("flywheels").CreateAsync(Flywheel("a"));
        await ReconcileOnce<KubeObject>(cluster, async (_, ctx) =>
        {
            var map = ConfigMap("a");
            KubeObject[] answers =
            [
                await ctx.ApplyAsync(map),
                await ctx.ApplyAsync(map.Json),
                await ctx.ApplyAsync(map.ToJsonObject()),
                await ctx.ApplyAsync(JsonSerializer.Deserialize<Dictionary<string, object>>(map.Json)!),
                await ctx.ApplyAsync(new { apiVersion = "v1", kind = "ConfigMap", metadata = new { name = "a" } }),
            ];
            Sequence($"{cluster.Namespace}/a", answers.Select(it => it.Key).Distinct());
        });
    }

    public static async Task AMisfitNamesTheFieldAndNeverTheValue()
    {
        using var cluster = Cluster.Connect(new() { Serializer = Custom });
        (string Spec, string Words)[] cases =
        [
            ("""{"top_speed": "hunter2"}""", "FormatException at spec.top_speed"),
            ("""{"top_speed": "1rpm", "notes": {"a": ["hunter2"]}}""", "at spec.notes.a"),
            ("""{"other": "hunter2"}""", "spec.top_speed is missing"),
        ];
        foreach (var (index, (spec, words)) in cases.Index())
        {
            await cluster.Resource("flywheels").CreateAsync(Flywheel($"n{index}", JsonNode.Parse(spec)));
            var error = await Throws<InvalidException>(() => cluster.Resource<Wheel>().GetAsync($"n{index}"));
            Require(error.Message.Contains(words) && !$"{error}".Contains("hunter2"), error.Message);
        }
        await Refused(() => Task.FromResult(cluster.Watch<Spin>()), "Spin declares no kind");
    }

    [Kind("csharp.example.com/v1", Name = "Flywheel")]
    private sealed record Wheel(Metadata Metadata, Spin Spec);

    private sealed record Metadata(string Name);

    private sealed record Spin(Speed TopSpeed, Dictionary<string, string>? Notes = null);

    [Schema("""{"type": "string"}""")]
    private sealed record Speed(int Turns);

    private sealed class SpeedConverter : JsonConverter<Speed>
    {
        public override Speed Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            new(int.Parse(reader.GetString()!.Replace("rpm", "")));

        public override void Write(Utf8JsonWriter writer, Speed value, JsonSerializerOptions options) =>
            writer.WriteStringValue($"{value.Turns}rpm");
    }
}
