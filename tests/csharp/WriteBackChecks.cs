using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using Deckwatch;
using static Checking;

/// <summary>Writes through partial models and edited objects, on the real server.</summary>
internal static partial class WriteBackChecks
{
    private const string Web = """
        {"metadata": {"name": "web"},
         "spec": {"replicas": 3, "selector": {"matchLabels": {"app": "web"}}, "template": {
            "metadata": {"labels": {"app": "web"}},
            "spec": {"volumes": [{"name": "data", "emptyDir": {}}], "containers": [{
                "name": "web", "image": "web:1", "args": ["--kept"], "securityContext": {"runAsUser": 7},
                "volumeMounts": [{"name": "data", "mountPath": "/old", "readOnly": true, "subPath": "part"}]}]}}}}
        """;

    public static async Task AChangedMountPathKeepsItsHiddenFields()
    {
        using var cluster = await WithWeb();
        var deployments = cluster.Resource<Deployment<Mounting>>("deployments");
        await deployments.ModifyAsync("web", it => MountedAt(it, "/modified"));
        await MountIs(cluster, "/modified");
        await deployments.ReplaceAsync(MountedAt(await deployments.GetAsync("web"), "/replaced"));
        await MountIs(cluster, "/replaced");
    }

    public static async Task AKubeObjectMadeFromAModelIsWrittenBackAsThatModel()
    {
        using var cluster = await WithWeb();
        var deployments = cluster.Resource("deployments");
        static KubeObject Moved(KubeObject it, string path) => new(MountedAt(it.Decode<Deployment<Mounting>>(), path));
        await deployments.ModifyAsync("web", it => Moved(it, "/modified"));
        await MountIs(cluster, "/modified");
        var copy = Moved(await deployments.GetAsync("web"), "/replaced").With(it => it["spec"]!["paused"] = true);
        Equal(true, (bool?)(await deployments.ReplaceAsync(new(copy)))["spec"]!["paused"]);
        await MountIs(cluster, "/replaced");

        await Refused(() => deployments.ModifyAsync("web", it =>
        {
            it["spec"]!["replicas"] = 9;
            return Moved(it, "/both");
        }), "in place");
    }

    public static async Task AnIngressRuleNeverGetsTheBackendOfAnother()
    {
        using var cluster = Cluster.Connect();
        static object Rule(string name)
        {
            var backend = new { service = new { name, port = new { number = 80 } } };
            return new { host = $"{name}.example.com", http = new { paths = new[] { new { path = "/", pathType = "Prefix", backend } } } };
        }
        var (whole, ingresses) = (cluster.Resource("ingresses"), cluster.Resource<Ingress>("ingresses"));
        object[] rules = [Rule("admin"), Rule("public")];
        var before = await whole.CreateAsync(new(new { metadata = new { name = "a" }, spec = new { rules } }));

        await Refused(() => ingresses.ModifyAsync("a", it => it with { Spec = new([new("www.example.com")]) }), "spec.rules");
        Equal(before, await whole.GetAsync("a"));
        await ingresses.ModifyAsync("a", it => it with { Spec = new([it.Spec.Rules[1]]) });
        SameJson(JsonSerializer.Serialize(new[] { Rule("public") }), (await whole.GetAsync("a"))["spec"]!["rules"]);
    }

    public static async Task AFalseThatTheStoredObjectLacksMustBeNullable()
    {
        using var cluster = await WithWeb();
        static Deployment<Secured<T>> Hardened<T>(Deployment<Secured<T>> it, T no) => it.Holding(new("web", new(no)));
        var plain = cluster.Resource<Deployment<Secured<bool>>>("deployments");
        await Refused(() => plain.ModifyAsync("web", it => Hardened(it, false)), "allowPrivilegeEscalation", "nullable");
        await Refused(async () => await plain.ReplaceAsync(Hardened(await plain.GetAsync("web"), false)), "allowPrivilegeEscalation");

        await cluster.Resource<Deployment<Secured<bool?>>>("deployments").ModifyAsync("web", it => Hardened(it, false));
        SameJson("""{"runAsUser": 7, "allowPrivilegeEscalation": false}""", (await ContainerOf(cluster))["securityContext"]);
    }

    public static async Task ATypedPatchOfTheImageAloneLeavesTheReplicas()
    {
        using var cluster = await WithWeb();
        var deployments = cluster.Resource("deployments");
        var template = new Template<Imaged>(new([new("web", "web:2")]));
        Task<KubeObject> Patch(object patch) => deployments.PatchAsync("web", patch, new() { Type = PatchType.Strategic });
        object[] specs = [new ZeroSpec { Template = template }, new DeclaredSpec(template), new InitializedSpec(template)];
        foreach (var spec in specs)
        {
            await Refused(() => Patch(new { spec }), "spec.replicas", "nullable");
            await Refused(() => Patch(new Patch(spec)), "spec.replicas");
            await Refused(() => Patch(new { spec = new KubeObject(spec) }), "spec.replicas");
            await Refused(() => Patch(new KubeObject(new Patch(spec)).With(it => it["spec"]!["paused"] = true)), "spec.replicas");
        }
        Equal("web:1", (string?)(await ContainerOf(cluster))["image"]);

        async Task<int?> ReplicasAfter(object patch) => (int?)(await Patch(patch))["spec"]!["replicas"];
        Equal(3, await ReplicasAfter(new Patch(new NullableSpec(template))));
        Equal("web:2", (string?)(await ContainerOf(cluster))["image"]);
        Equal(0, await ReplicasAfter(new Patch(new NullableSpec(template, 0))));
        Equal(5, await ReplicasAfter(new KubeObject(new Patch(specs[0])).With(it => it["spec"]!["replicas"] = 5)));
        Equal(0, await ReplicasAfter(new Patch(new DeclaredSpec(template, 0))));
        Equal(0, await ReplicasAfter(new { spec = new { replicas = 0 } }));
    }

    public static async Task AModelFromAPrunedWatchErasesNothing()
    {
        using var cluster = Cluster.Connect();
        var maps = cluster.Resource<Map>("configmaps");
        await maps.CreateAsync(new(new("a"), new() { ["kept"] = "1", ["dropped"] = "2" }));
        var watch = cluster.Watch<Map>("configmaps", new() { Namespace = cluster.Namespace, Drop = ["data.dropped"] });
        await watch.SyncedAsync(Patience);
        var pruned = watch.Get("a")!;

        await Refused(() => maps.ReplaceAsync(pruned), "data.dropped");
        await Refused(() => maps.ReplaceAsync(pruned with { Data = new(pruned.Data) { ["kept"] = "3" } }), "data.dropped");
        await Refused(() => cluster.Resource("configmaps").ReplaceAsync(new(pruned)), "data.dropped");
        var stored = await maps.ModifyAsync("a", it => it with { Data = new(it.Data) { ["kept"] = "3" } });
        Equal(("3", "2"), (stored.Data["kept"], stored.Data["dropped"]));
    }

    public static async Task AComputedPropertyDoesNotFailAWriteBack()
    {
        using var cluster = await WithWeb();
        static Deployment<Tagged> At(Deployment<Tagged> it, int tag) => it.Holding(new("web", $"web:{tag}"));
        var deployments = cluster.Resource<Deployment<Tagged>>("deployments");
        await deployments.ModifyAsync("web", it => At(it, 2));
        await deployments.ReplaceAsync(At(await deployments.GetAsync("web"), 3));
        await cluster.Resource("deployments").ModifyAsync("web", it => new(At(it.Decode<Deployment<Tagged>>(), 4)));
        await cluster.Resource("deployments", model: Model.Json(Generated.Default.Deployment)).ModifyAsync("web", it => At(it, 5));
        Equal("web:5", (string?)(await ContainerOf(cluster))["image"]);
    }

    public static async Task AComputedPropertyThatIsAStoredFieldIsWritten()
    {
        using var cluster = Cluster.Connect();
        await cluster.Resource("flywheels").CreateAsync(Flywheel("a", new { size = 1, twice = 2 }));
        await cluster.Resource<Doubling>("flywheels").ModifyAsync("a", _ => new(new(4)));
        SameJson("""{"size": 4, "twice": 8}""", (await cluster.Resource("flywheels").GetAsync("a"))["spec"]);
    }

    public static async Task AnEditThroughTheIndexerIsWrittenAndNeverCached()
    {
        using var cluster = Cluster.Connect(new() { Name = "checks" });
        var maps = cluster.Resource("configmaps");
        static KubeObject Edited(KubeObject it, string mode)
        {
            it["data"]!["mode"] = mode;
            return it;
        }
        static void Holds(string mode, KubeObject? it) => Equal(mode, (string?)it!["data"]!["mode"]);
        static KubeObject Blank() => ConfigMap("a", new { mode = "blank" });

        Holds("applied", await maps.ApplyAsync(Edited(Blank(), "applied")));
        var watch = cluster.Watch("configmaps", new() { Namespace = cluster.Namespace });
        await watch.SyncedAsync(Patience);
        var cached = Edited(watch.Get("a")!, "replaced");
        Holds("applied", watch.Get("a"));
        Holds("replaced", await maps.ReplaceAsync(cached));
        Holds("modified", await maps.ModifyAsync("a", it => Edited(it, "modified")));
        Holds("copied", await maps.ModifyAsync("a", it => Edited(it, "copied").With(_ => { })));
        Holds("patched", await maps.PatchAsync("a", Edited(Blank(), "patched")));
        await Refused(() => maps.ModifyAsync("a", _ => new(new { data = new { mode = "part" } })));
        Holds("patched", await maps.GetAsync("a"));
    }

    private static async Task<Cluster> WithWeb()
    {
        var cluster = Cluster.Connect();
        await cluster.Resource("deployments").CreateAsync(new(Web));
        return cluster;
    }

    private static async Task<JsonNode> ContainerOf(Cluster cluster) =>
        (await cluster.Resource("deployments").GetAsync("web"))["spec"]!["template"]!["spec"]!["containers"]![0]!;

    private static async Task MountIs(Cluster cluster, string path) => SameJson(
        $$"""[{"name": "data", "mountPath": "{{path}}", "readOnly": true, "subPath": "part"}]""",
        (await ContainerOf(cluster))["volumeMounts"]);

    private static Deployment<Mounting> MountedAt(Deployment<Mounting> it, string path) => it.Holding(new("web", [new("data", path)]));

    private sealed record Metadata(string Name, string? ResourceVersion = null);

    private sealed record Map(Metadata Metadata, Dictionary<string, string> Data);

    private sealed record Deployment<T>(Metadata Metadata, DeploymentSpec<T> Spec)
    {
        public Deployment<T> Holding(T container) => this with { Spec = new(new(new([container]))) };
    }

    private sealed record DeploymentSpec<T>(Template<T> Template);

    private sealed record Template<T>(PodSpec<T> Spec);

    private sealed record PodSpec<T>(T[] Containers);

    private sealed record Mounting(string Name, Mount[] VolumeMounts);

    private sealed record Mount(string Name, string MountPath);

    private sealed record Secured<T>(string Name, Security<T> SecurityContext);

    private sealed record Security<T>(T AllowPrivilegeEscalation);

    private sealed record Imaged(string Name, string Image);

    private sealed record Tagged(string Name, string Image)
    {
        public string Tag => Image.Split(':')[1];

        public bool IsLatest { get; } = Image.EndsWith(":latest");
    }

    private sealed record Doubling(DoublingSpec Spec);

    private sealed record DoublingSpec(int Size)
    {
        public int Twice => 2 * Size;
    }

    private sealed record Ingress(Metadata Metadata, IngressSpec Spec);

    private sealed record IngressSpec(IngressRule[] Rules);

    private sealed record IngressRule(string Host);

    private sealed record Patch(object Spec);

    private sealed record NullableSpec(Template<Imaged> Template, int? Replicas = null);

    private sealed record DeclaredSpec(Template<Imaged> Template, int Replicas = 1);

    private sealed record InitializedSpec(Template<Imaged> Template)
    {
        public Template<Imaged> Template { get; init; } = Template ?? throw new ArgumentNullException(nameof(Template));

        public int? Replicas { get; init; } = 1;
    }

    private sealed class ZeroSpec
    {
        public int Replicas { get; set; }

        public Template<Imaged>? Template { get; set; }
    }

    [JsonSourceGenerationOptions(PropertyNamingPolicy = JsonKnownNamingPolicy.CamelCase)]
    [JsonSerializable(typeof(Deployment<Tagged>), TypeInfoPropertyName = "Deployment")]
    private sealed partial class Generated : JsonSerializerContext;
}
