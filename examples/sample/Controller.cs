// Keeps a Deployment for each Foo, and mirrors its available replicas.

using System.ComponentModel.DataAnnotations;
using Deckwatch;

return await Command.RunAsync(args, Operator.OperateAsync);

record Metadata(string Uid);
record FooSpec(string DeploymentName, [Range(0, int.MaxValue)] int Replicas);
record FooStatus(int? AvailableReplicas = null);

[Kind("example.com/v1")]
record Foo(Metadata Metadata, FooSpec Spec, FooStatus? Status = null);

static class Operator
{
    public static async Task OperateAsync(Cluster cluster)
    {
        var controller = cluster
            .Controller(cluster.Watch<Foo>(), new() { Name = "foo-controller" })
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
                await ctx.StatusAsync(new FooStatus((int?)deployment["status"]?["availableReplicas"] ?? 0));
                ctx.Log.Info("reconciled");
                return new Requeue(TimeSpan.FromMinutes(5));
            });
        await cluster.RunAsync(controller, new() { Lease = "foo-controller" });
    }
}
