// Carries out scenario steps with the C# API: see ../README.md.

using System.Collections.Concurrent;
using System.Text.Json;
using Deckwatch;
using Deckwatch.Testing;

internal sealed class Driver : IDisposable
{
    private static readonly JsonSerializerOptions SnakeCase = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        Converters = { new System.Text.Json.Serialization.JsonStringEnumConverter(JsonNamingPolicy.SnakeCaseLower) },
    };

    private static readonly Model<KubeObject> Sized = Model.OfText(
        json => new KubeObject(json) is var it && int.TryParse((string?)it["data"]?["size"], out _) ? it : throw new FormatException(),
        it => it.Json);

    private readonly FakeCluster fake = new();
    private readonly Cluster cluster;
    private readonly Dictionary<string, Handle> held = [];
    private readonly Dictionary<string, Feed> feeds = [];
    private readonly Dictionary<string, Work> turns = [];
    private readonly Dictionary<string, (CancellationTokenSource Stop, Task Ended)> runs = [];
    private readonly Dictionary<string, Controller> controllers = [];
    private readonly ConcurrentDictionary<(string Id, string Key), (Step Step, TaskCompletionSource<KubeObject?> Reply)> pending = new();
    private readonly ConcurrentQueue<object> calls = new();
    private IDisposable? outage;

    private Driver(Step start) => cluster = fake.Connect(new() { Sharing = start.Sharing, Name = start.Name });

    public static async Task Run()
    {
        using var input = new StreamReader(Console.OpenStandardInput());
        Driver? driver = null;
        while (input.ReadLine() is { } line)
        {
            var step = JsonSerializer.Deserialize<Step>(line, SnakeCase)!;
            object reply;
            try
            {
                if (step.Op == "start")
                {
                    driver?.Dispose();
                    driver = new(step);
                }
                reply = new { Value = await driver!.Perform(step) };
            }
            catch (DeckwatchException error)
            {
                reply = new { Error = new { error.Kind, error.Status, error.Reason, error.Message } };
            }
            using var output = Console.OpenStandardOutput();
            output.Write([.. JsonSerializer.SerializeToUtf8Bytes(reply, SnakeCase), (byte)'\n']);
        }
        driver?.Dispose();
    }

    public void Dispose()
    {
        fake.Dispose();
        feeds.Values.ToList().ForEach(it => it.Dispose());
    }

    private static TimeSpan? Time(int? seconds) => seconds is { } given ? TimeSpan.FromSeconds(given) : null;

    private static Func<Event<KubeObject>, bool>? Labelled(string? label) =>
        label is null ? null : it => it.Object.Labels.ContainsKey(label);

    private static object Told(Event<KubeObject> it) => it.Type is EventType.ResetStart or EventType.ResetEnd
        ? new { it.Type, Key = (string?)null, Object = (object?)null, it.Old, it.Initial, it.Missed }
        : new { it.Type, it.Key, it.Object, it.Old, it.Initial, it.Missed };

    private static async Task<object?> IfWaiting<T>(ValueTask<T> next, Func<T, object> describe)
    {
        try
        {
            return describe(await next);
        }
        catch (DeadlineException)
        {
            return null;
        }
    }

    private Watch<KubeObject> Watch(string id) => (Watch<KubeObject>)held[id];

    private WorkQueue Queue(string id) => (WorkQueue)held[id];

    private async Task<object?> Perform(Step step) => step.Op switch
    {
        "requests" => fake.TakeRequests(),
        "failures" => fake.Failures,
        "objects" => fake.Objects(step.Kind),
        "explain" => cluster.Explain().Select(it => new { Labels = $"{it.Query.Labels}", it.Objects, Handles = it.Handles.Count }),
        "union" => new Selector(step.Labels!).Union(new(step.Value)).ToString(),
        "list" => Watch(step.Id).List(step.Namespace, step.Labels),
        "get" => Watch(step.Id).Get(step.Name, step.Namespace),
        "lookup" => Watch(step.Id).Lookup(step.Index!, step.Value),
        "size" => Watch(step.Id).Count,
        "health" => Watch(step.Id).Health.State,
        "next" => await IfWaiting(((Subscription<KubeObject>)held[step.Id]).NextAsync(TimeSpan.Zero), Told),
        "take" => await IfWaiting(Queue(step.Id).NextAsync(TimeSpan.Zero), Hold),
        "write" => await Write(cluster.Resource(step.Kind, step.Namespace), step),
        "context" => await InHandler(step),
        "rewrite" => await cluster.Resource(step.Kind).ReplaceAsync(Watch(step.Id).Get(step.Name, step.Namespace)!),
        "calls" => Enumerable.Range(0, calls.Count).Select(_ => calls.TryDequeue(out var call) ? call : null).ToList(),
        _ => await Act(step),
    };

    private async Task<object?> Act(Step step)
    {
        var (id, after, model) = (step.Id, Time(step.Seconds) ?? default, step.Strict ? Sized : null);
        switch (step.Op)
        {
            case "start": break;
            case "load": fake.Load(step.Path); break;
            case "disconnect": outage = fake.Disconnected(step.ExpireHistory); break;
            case "reconnect": outage!.Dispose(); break;
            case "fail": fake.Fail(step.Verb, step.Kind, new(step.Status, step.Times)); break;
            case "settle": await fake.SettleAsync(step.AllowFailures); break;
            case "advance": await fake.AdvanceAsync(after); break;
            case "watch": held[id] = cluster.Watch(step.Kind, step.WatchOptions(), model); break;
            case "source": held[id] = (feeds[id] = Sources.Source(step.Key)).Watch(new() { Indexes = step.Indexes }, model); break;
            case "put": feeds[id].Put(step.Body); break;
            case "reset": feeds[id].Reset(JsonSerializer.Deserialize<object[]>(step.Body)!); break;
            case "remove": feeds[id].Remove(step.Key); break;
            case "synced": await Watch(id).SyncedAsync(); break;
            case "subscribe": held[id] = Watch(step.Of).Subscribe(step.SubscribeOptions()); break;
            case "queue": held[id] = cluster.Queue(id, new() { Backoff = Time(step.Backoff) }); break;
            case "add": Queue(id).Add(step.Key, after); break;
            case "feed": Queue(id).Feed(Watch(step.Of), when: Labelled(step.When)); break;
            case "finish" when step.Outcome == "done": turns[step.Key].Done(); break;
            case "finish" when step.Outcome == "retry": turns[step.Key].Retry(); break;
            case "finish": turns[step.Key].Requeue(after); break;
            case "controller": Control(step); break;
            case "stop": await Task.WhenAll(runs[id].Stop.CancelAsync(), runs[id].Ended); break;
            case "close": held[id].Dispose(); break;
            default: throw new NotSupportedException(step.Op);
        }
        return null;
    }

    private static async Task<KubeObject?> Write(Resource<KubeObject> resource, Step step) => step.Verb switch
    {
        "get" => await resource.GetAsync(step.Name),
        "create" => await resource.CreateAsync(new(step.Body), step.WriteOptions()),
        "replace" => await resource.ReplaceAsync(new(step.Body), step.WriteOptions()),
        "apply" => await resource.ApplyAsync(new(step.Body), step.WriteOptions()),
        "patch" => await resource.PatchAsync(step.Name, step.Body, step.WriteOptions()),
        "delete" => await resource.DeleteAsync(step.Name),
        _ => throw new NotSupportedException(step.Verb),
    };

    private static async Task<KubeObject?> Write(Context ctx, KubeObject primary, Step step)
    {
        if (step.Verb == "event")
        {
            await ctx.EventAsync(step.Reason, step.Message, Enum.Parse<EventLevel>(step.Type ?? "Normal"));
            return null;
        }
        if (step.Verb == "condition")
        {
            return await ctx.ConditionAsync(step.Type!, step.Holds, step.Reason, step.Message);
        }
        var options = step.ContextOptions();
        var target = step.Target switch { null => null, "primary" => primary, var json => new KubeObject(json) };
        if (step.Verb == "prune")
        {
            if (target is not null)
            {
                ctx.Keep(target);
            }
            await ctx.PruneAsync();
            return null;
        }
        return step.Verb switch
        {
            "get" => await ctx.GetAsync(step.Kind, step.Name, options),
            "apply" => await ctx.ApplyAsync(step.Body, options),
            "create" => await ctx.CreateAsync(step.Body, options),
            "status" => await ctx.StatusAsync(step.Body, options),
            "patch" when target is not null => await ctx.PatchAsync(target, step.Body, options),
            "patch" when step.Name is not null => await ctx.PatchAsync(step.Kind, step.Name, step.Body, options),
            "patch" => await ctx.PatchAsync(step.Body, options),
            "delete" when target is not null => await ctx.DeleteAsync(target, options),
            "delete" => await ctx.DeleteAsync(step.Kind, step.Name, options),
            _ => throw new NotSupportedException(step.Verb),
        };
    }

    private Task<KubeObject?> InHandler(Step step)
    {
        var reply = new TaskCompletionSource<KubeObject?>(TaskCreationOptions.RunContinuationsAsynchronously);
        pending[(step.Id, step.Key)] = (step, reply);
        controllers[step.Id].Enqueue(step.Key);
        return reply.Task;
    }

    private object Hold(Work work)
    {
        turns[work.Key] = work;
        return new { work.Key, work.Attempt, Events = work.Events.Cast<Event<KubeObject>>().Select(Told) };
    }

    private void Control(Step step)
    {
        var options = new ControllerOptions
        {
            Name = step.Unnamed ? null : step.Id,
            Replaces = step.Replaces,
            Ready = step.Ready,
            Workers = 1,
            Trigger = step.Trigger,
            Backoff = Time(step.Backoff),
        };
        var controller = cluster.Controller(Watch(step.Of), options, Labelled(step.When)).Reconcile(Handler("reconcile", step));
        if (step.Finalizer is not null)
        {
            controller.Finalize(step.Finalizer, Handler("finalize", step));
        }
        if (Time(step.Every) is { } period)
        {
            controller.Every(period, Handler("timer", step));
        }
        if (Time(step.Daemon) is { } pause)
        {
            controller.Daemon((it, ctx) => Follow(step, pause, it, ctx));
        }
        if (step.Owns is not null)
        {
            controller.Owns(Watch(step.Owns));
        }
        if (step.Index is not null)
        {
            controller.Watches(Watch(step.Watches), step.Index);
        }
        if (step.Map is not null)
        {
            controller.Watches(Watch(step.Watches), it => it.Labels.TryGetValue(step.Map, out var name) ? [name] : []);
        }
        var stop = new CancellationTokenSource();
        controllers[step.Id] = controller;
        runs[step.Id] = (stop, cluster.RunAsync(controller, new() { Lease = step.Lease, Shards = step.Shards }, stop.Token));
    }

    private void Record(Step step, string handler, KubeObject it, Context ctx) =>
        calls.Enqueue(new { Controller = step.Id, handler, ctx.Key, ctx.Attempt, Object = it, ctx.Causes });

    private static void Fail(Step step, string handler, Context ctx)
    {
        if (ctx.Attempt <= step.Failures && (step.Failing ?? handler) == handler)
        {
            throw step.Raises switch
            {
                "retry" => new Retry("not yet", Time(step.Seconds)),
                "permanent" => new Permanent("InvalidSpec", "it cannot work"),
                _ => new InvalidOperationException("the scenario asks for a failure"),
            };
        }
    }

    private async Task Follow(Step step, TimeSpan pause, KubeObject it, Context ctx)
    {
        try
        {
            while (true)
            {
                Record(step, "daemon", ctx.Latest<KubeObject>(), ctx);
                Fail(step, "daemon", ctx);
                await ctx.SleepAsync(pause);
            }
        }
        catch when (ctx.Cancelled)
        {
            Record(step, "cancelled", it, ctx);
            throw;
        }
    }

    private Func<KubeObject, Context, Task<Requeue?>> Handler(string handler, Step step) => async (it, ctx) =>
    {
        if (pending.TryRemove((step.Id, ctx.Key), out var asked))
        {
            var write = Write(ctx, it, asked.Step);
            await Task.WhenAny(write);
            asked.Reply.SetFromTask(write);
            return null;
        }
        Record(step, handler, it, ctx);
        Fail(step, handler, ctx);
        if (step.Apply is not null)
        {
            await ctx.ApplyAsync(step.Apply);
        }
        if (step.Prune)
        {
            await ctx.PruneAsync();
        }
        return Time(step.Requeue) is { } after ? new(after) : null;
    };

    /// <summary>The fields of every step. One that is not nullable is there when its step needs it.</summary>
    private sealed record Step(
        string Op, string Id, string Of, string Kind, string Verb, string Name, string Key, string Value, string Body, string Path,
        string Outcome, string Watches, string? Namespace, string? Labels, string? Index, string? When, string? Map, string? Owns,
        string? Finalizer, string? Apply, string? Lease, bool Strict, bool ExpireHistory, bool AllowFailures, bool? Initial, bool? Resets,
        int Failures, int? Seconds, int? Status, int? Times, int? Backoff, int? Requeue, int? Resync, int? Shards, long? BufferBytes,
        string[]? Keep, Dictionary<string, string>? Indexes, Sharing? Sharing, IfMissing? IfMissing, OnLag? OnLag, Trigger? Trigger,
        ShardBy? ShardBy, string Reason, string Message, string? Target, string? Type, string? FieldManager, string[]? Replaces,
        string? Subresource, string? Ready, string? Raises, string? Failing, int? Every, int? Daemon, bool? Holds,
        string? NamespaceLabels,
        bool Unnamed, bool Prune, bool? Owned, bool? Adopt, bool? Replace, FieldValidation? FieldValidation)
    {
        public RequestOptions WriteOptions() => new() { FieldManager = FieldManager, FieldValidation = FieldValidation };

        public RequestOptions ContextOptions() => WriteOptions() with
        {
            Namespace = Namespace,
            Subresource = Subresource,
            Owned = Owned,
            Adopt = Adopt,
            Replace = Replace,
            Type = Type is null ? null : Enum.Parse<PatchType>(Type, ignoreCase: true),
        };

        public WatchOptions WatchOptions() => new()
        {
            Namespace = Namespace,
            Labels = Labels,
            Indexes = Indexes,
            Keep = Keep,
            IfMissing = IfMissing,
            ShardBy = ShardBy,
            NamespaceLabels = NamespaceLabels,
        };

        public SubscribeOptions SubscribeOptions() =>
            new() { Initial = Initial, Resets = Resets, Resync = Time(Resync), BufferBytes = BufferBytes, OnLag = OnLag };
    }
}
