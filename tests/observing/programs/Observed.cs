// The operator that `test_languages.py` describes.

using System.Diagnostics;
using System.Text.Json;
using Deckwatch;

static void Show(object line) => Console.WriteLine(JsonSerializer.Serialize(line).Replace("\\u0022", "\\\""));
static double Seconds(DateTime time) => (time - DateTime.UnixEpoch).TotalSeconds;

var source = new ActivitySource("test");
ActivitySource.AddActivityListener(new()
{
    ShouldListenTo = it => it.Name is "Deckwatch" or "test",
    Sample = (ref _) => ActivitySamplingResult.AllDataAndRecorded,
    ActivityStopped = it => Show(new
    {
        span = it.DisplayName,
        id = it.Id,
        parent = it.ParentId,
        kind = it.Kind.ToString(),
        attributes = it.TagObjects.ToDictionary(),
        events = it.Events,
        error = it.StatusDescription,
        start = Seconds(it.StartTimeUtc),
        end = Seconds(it.StartTimeUtc + it.Duration),
    }),
});
Logging.Handler = it => Show(new
{
    log = it.Message,
    fields = new { controller = it.Scope?["Controller"], key = it.Scope?["Key"], id = it.Scope?["ReconcileId"] },
});

async Task Reconcile(KubeObject map, Context ctx)
{
    await Task.Delay(1);
    ctx.Log.Info("hello");
    await Task.Run(() => source.StartActivity("own")?.Dispose());
    if (map.Name == "broken") throw new Broken();
    if (map.Name == "retry") throw new Retry("starting", TimeSpan.FromHours(1));
    if (map.Name == "permanent") throw new Permanent("InvalidSpec", "size must be odd");
    await ctx.GetAsync("configmaps", "absent");
    await ctx.PatchAsync(new { data = new { seen = "yes" } });
}

var monitoring = new Monitoring(new() { ReadinessTimeout = TimeSpan.FromMilliseconds(300) })
    .Readiness("fine", _ => Task.FromResult(true))
    .Readiness("database", _ => Task.FromResult(false))
    .Readiness("queue", _ => throw new Broken())
    .Readiness("cache", cancellation => new TaskCompletionSource<bool>().Task.WaitAsync(cancellation))
    .Metrics(_ => Task.FromResult("process_start_time_seconds 1\r\norders_total 3\r\n"))
    .Metrics(_ => throw new Broken());

await using var cluster = Cluster.Connect();
Watch<KubeObject> Watch(string speed) => cluster.Watch("configmaps", new() { Namespace = cluster.Namespace, Labels = $"speed={speed}" });
var seen = cluster.Controller(Watch("quick"), new() { Name = "seen", Backoff = TimeSpan.FromMinutes(2) })
    .Reconcile(Reconcile)
    .Every(TimeSpan.FromMilliseconds(500), (_, _) => Task.CompletedTask)
    .Daemon((_, _) => Task.CompletedTask);
var hasty = cluster.Controller(Watch("slow"), new() { Name = "hasty", Timeout = TimeSpan.FromMilliseconds(200) })
    .Reconcile((_, ctx) => Task.Delay(Timeout.Infinite, ctx.CancellationToken));
using var run = source.StartActivity("run");
await cluster.RunAsync([seen, hasty, monitoring], new() { Serve = Environment.GetEnvironmentVariable("SERVE"), Signals = true });

class Broken() : Exception("private-matter");
