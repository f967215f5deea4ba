// The operator of ../test_command.py: a Secret for each labelled ConfigMap.

using Deckwatch;

// The first three name the assembly and this script.
Environment.ExitCode = await Command.RunAsync(Environment.GetCommandLineArgs()[3..], async cluster =>
{
    Console.WriteLine("setting up");
    cluster.Resource<Receipt>();
    var maps = cluster.Watch("cm", new() { Namespace = cluster.Namespace, Labels = "app=web" });
    var controller = cluster.Controller(maps, new() { Name = "copier" })
        .Owns(cluster.Watch("v1/Secret", new() { Namespace = cluster.Namespace }))
        .Needs("services", "get")
        .Needs("pods/exec", ["create"], "default")
        .Reconcile(async (_, ctx) =>
        {
            await ctx.GetAsync("services", "web");
            await ctx.ApplyAsync(new { apiVersion = "v1", kind = "Secret", metadata = new { name = "copy" } });
            ctx.Log.Info("copied");
        });
    await cluster.RunAsync(controller, new() { Lease = "copier" });
});

record Metadata(string Name);

[Kind("example.com/v1")]
record Receipt(Metadata Metadata, int Total);
