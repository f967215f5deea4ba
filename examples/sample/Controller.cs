// Keeps a Deployment for each Foo, and mirrors its available replicas.

using Deckwatch;

await using var cluster = Cluster.Connect();
var controller = cluster
    .Controller(cluster.Watch<Foo>("foos.example.com"), new() { Name = "foo-controller" })
    .Owns(cluster.Watch("deployments.apps", new() { Labels = "example.com/foo" }))
    .Reconcile(async (foo, ctx) =>
    {
        var labels = new Dictionary<string, string> { ["example.com/foo"] = foo.Metadata.Uid };
        var containers = new[] { new { name = "web", image = "nginx" } };
        var template = new { metadata = new { labels }, spec = new { containers } };
        var deployment = await ctx.ApplyAsync(new
        {
            apiVersion = "apps/v1",
            kind = "Deployment",
            metadata = new { name = foo.Spec.DeploymentName, labels },
            spec = new { foo.Spec.Replicas, selector = new { matchLabels = labels }, template },
        });
        await ctx.PruneAsync();
        await ctx.StatusAsync(new { availableReplicas = (int?)deployment["status"]?["availableReplicas"] ?? 0 });
        return new Requeue(TimeSpan.FromMinutes(5));
    });
var serve = Environment.GetEnvironmentVariable("SERVE");
await cluster.RunAsync(controller, new() { Lease = "foo-controller", Serve = serve, Signals = true });

record Foo(Metadata Metadata, FooSpec Spec);
record Metadata(string Uid);
record FooSpec(string DeploymentName, int Replicas);
