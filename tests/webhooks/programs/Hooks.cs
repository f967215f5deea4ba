// The webhooks that `test_languages.py` describes.

using System.Text.Json;
using Deckwatch;

static string Setting(string name) => Environment.GetEnvironmentVariable(name)!;
static int Size(KubeObject? widget) => (int?)widget?["spec"]?["size"] ?? 0;

var options = new WebhookOptions { Cert = Setting("CERT"), Key = Setting("KEY"), Address = Setting("ADDRESS") };
var hooks = new Webhooks(options)
    .Mutate("/mutate", "widgets.example.com", request =>
    {
        request.Warn("copied");
        var widget = request.Object.With(it => it["spec"]!["copy"] = (long)it["spec"]!["big"]!);
        return Task.FromResult<KubeObject?>(widget);
    })
    .Validate("/validate", "widgets.example.com", request =>
    {
        var size = request.Operation == "DELETE" ? 0 : Size(request.Object);
        object[] seen = [request.Operation, request.User.Username, request.DryRun, size, Size(request.Old)];
        object?[] target = [request.Kind.Kind, request.Resource.Resource, request.Options["kind"]];
        request.Warn(JsonSerializer.Serialize(seen.Concat(target)));
        if (request.Name == "denied") throw new Deny("size must be \"odd\"", 422);
        if (request.Name == "broken") throw new InvalidOperationException("private-matter");
        return Task.CompletedTask;
    })
    .Convert("/convert", "widgets.example.com", (widget, version, _) => widget.Name == "broken"
        ? throw new InvalidOperationException("cannot-convert")
        : Task.FromResult(widget.With(it => it["spec"]!["to"] = version)));
var hasty = new Webhooks(options with { Address = Setting("HASTY"), Timeout = TimeSpan.FromMilliseconds(200) })
    .Validate("/hang", request => Task.Delay(Timeout.Infinite, request.CancellationToken));

await using var cluster = Cluster.Connect();
await cluster.RunAsync([hooks, hasty], new() { Signals = true });
