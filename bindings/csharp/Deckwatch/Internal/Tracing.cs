using System.Diagnostics;
using System.Text.Json;
using Deckwatch.Interop;

namespace Deckwatch.Internal;

/// <summary>Replays a handler's span, as the core describes it, to whoever listens to the source "Deckwatch".</summary>
internal static class Tracing
{
    private static readonly ActivitySource Source = new("Deckwatch");

    /// <summary>Calls a handler, in an activity if anyone listens.</summary>
    public static async Task<Requeue?> Around(NativeContext context, Func<Task> handler)
    {
        using var activity = Start(context);
        Exception? failure = null;
        try
        {
            var call = handler();
            await call.ConfigureAwait(false);
            return (call as Task<Requeue?>)?.Result;
        }
        catch (Exception thrown)
        {
            failure = thrown;
            throw;
        }
        finally
        {
            if (activity is { IsAllDataRequested: true })
            {
                var message = failure is Retry or Permanent ? failure.Message : null;
                var ended = context.EndedSpan(failure?.GetType().Name, Handlers.KindOf(failure), message);
                Replay(activity, Documents.Read<SpanRecord>(ended));
            }
        }
    }

    private static Activity? Start(NativeContext context)
    {
        if (!Source.HasListeners() || context.Span() is not { } document)
        {
            return null;
        }
        var start = Documents.Read<SpanRecord>(document);
        // A root: whatever was current when the run began would make one trace without end.
        Activity.Current = null;
        var activity = Source.StartActivity(start.Name, ActivityKind.Internal, default(ActivityContext), Tags(start));
        if (activity is { IsAllDataRequested: true })
        {
            context.RecordRequests();
        }
        return activity;
    }

    private static void Replay(Activity activity, SpanRecord record)
    {
        Tags(record).ForEach(it => activity.SetTag(it.Key, it.Value));
        if (record.Error is not null)
        {
            activity.SetStatus(ActivityStatusCode.Error, record.Error);
        }
        foreach (var it in record.Children)
        {
            using var child = Source.StartActivity(it.Name, ActivityKind.Client, activity.Context, startTime: Time(it.Start));
            if (child is not null)
            {
                Replay(child, it);
                child.SetEndTime(Time(it.End));
            }
        }
    }

    private static DateTime Time(long? microseconds) => DateTime.UnixEpoch.AddTicks(microseconds!.Value * TimeSpan.TicksPerMicrosecond);

    private static List<KeyValuePair<string, object?>> Tags(SpanRecord record) =>
        [.. record.Attributes.Select(it => KeyValuePair.Create(it.Key, Tag(it.Value)))];

    private static object? Tag(JsonElement value) => value.ValueKind switch
    {
        JsonValueKind.Array => value.Deserialize<string[]>(),
        JsonValueKind.Number => value.GetInt64(),
        _ => value.GetString(),
    };

    private sealed record SpanRecord(
        string Name, Dictionary<string, JsonElement> Attributes, string? Error, long? Start, long? End, SpanRecord[] Children);
}
