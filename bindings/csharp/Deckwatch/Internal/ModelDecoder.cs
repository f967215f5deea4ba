using System.Text.Json;
using Deckwatch.Interop;

namespace Deckwatch.Internal;

/// <summary>Turns the text of a watch's objects into values. No two readers share one.</summary>
internal sealed class ModelDecoder<T>(
    NativeWatch watch, Model<T> model, Serializer serializer, Action<KubeObject, InvalidException>? onInvalid)
    where T : class
{
    private static readonly Dictionary<string, EventType> Types =
        Enum.GetValues<EventType>().ToDictionary(it => JsonNamingPolicy.SnakeCaseLower.ConvertName(it.ToString()));

    public NativeWatch Watch => watch;

    public bool FitsAll => model.IsWhole;

    public Serializer Serializer => serializer;

    public bool ReportsMisfits => onInvalid is not null;

    /// <summary>Null if there is no object, or it does not fit.</summary>
    public T? Fit(NativeRow? row)
    {
        try
        {
            return row is null ? null : FitsAll ? new KubeObject(row.Body, row.Key, serializer) as T : model.Decode(row.Body);
        }
        catch (Exception thrown)
        {
            if (watch.ReportMisfit(row!))
            {
                Report(row!, Failure.Misfit(row!.Key, thrown, row.Body, model.Contract));
            }
            return null;
        }
    }

    /// <summary>Those that fit, of the whole read that this batch begins.</summary>
    public List<T> Fitting(NativeBatch batch)
    {
        List<T> values = [];
        for (var rows = batch.Objects; rows.Length > 0; rows = batch.Rest?.Take() ?? [])
        {
            values.AddRange(rows.Select(Fit).OfType<T>());
        }
        return values;
    }

    /// <summary>The event as the model sees it, unless that hides it.</summary>
    /// <remarks>
    /// A reader that has heard the whole history passes the keys that are hidden from it, which this keeps up to
    /// date. Then the state before need not be decoded unless it is read.
    /// </remarks>
    public Event<T>? Event(NativeEvent raw, HashSet<string>? hidden = null)
    {
        if (raw.Row is not { } row)
        {
            if (raw.Kind == "reset_start")
            {
                hidden?.Clear();
            }
            return new(Types[raw.Kind], "", null, null, raw.Initial, raw.Missed);
        }
        var before = raw.Previous is null ? null : Later(row.Key, raw.Previous);
        var wasHidden = hidden?.Remove(row.Key);
        var fitted = before is not null && !(wasHidden ?? before.Value is null);
        var now = Fit(row);
        if (now is null && raw.Kind != "deleted")
        {
            hidden?.Add(row.Key);
        }
        var allFit = now is not null && fitted == before is not null;
        if ((allFit ? raw.Kind : Library.Restricted(raw.Kind, fitted, now is not null)) is not { } kind)
        {
            return null;
        }
        return new(Types[kind], row.Key, now ?? before?.Value, kind == "modified" ? before : null, raw.Initial, raw.Missed);
    }

    /// <summary>An event that the function fails on passes, since extra work is the lesser harm.</summary>
    public Callback? Filter(Func<Event<T>, bool>? when) => when is null ? null : ForEach(
        message => message.Events,
        raw => Event(raw) is { } visible && when(visible),
        raw => ($"`when` failed on {raw.Row?.Key}, which passes", true),
        (calls, id, verdicts) => calls.AnswerVerdicts(id, verdicts));

    public Callback Mapper(Func<T, IEnumerable<string>> map) => ForEach<NativeRow, string[]>(
        message => message.Objects,
        row => Fit(row) is { } fitted ? [.. map(fitted).OfType<string>()] : [],
        row => ($"`map` failed on {row.Key}, which reconciles nothing", []),
        (calls, id, keys) => calls.AnswerKeys(id, keys));

    private static Callback ForEach<TIn, TOut>(
        Func<NativeCallMessage, TIn[]> items,
        Func<TIn, TOut> answer,
        Func<TIn, (string Message, TOut Answer)> onFailure,
        Action<NativeCalls, long, TOut[]> reply)
    {
        return new((calls, message, _) =>
        {
            reply(calls, message.Id, Array.ConvertAll(items(message), Safely));
            return Task.CompletedTask;
        });

        TOut Safely(TIn item)
        {
            try
            {
                return answer(item);
            }
            catch (Exception thrown)
            {
                var (message, fallback) = onFailure(item);
                Logging.Write(LogSeverity.Error, message, thrown);
                return fallback;
            }
        }
    }

    private Lazy<T?> Later(string key, byte[] body) => new(() => Fit(new(key, body)), LazyThreadSafetyMode.PublicationOnly);

    private void Report(NativeRow row, InvalidException error)
    {
        if (onInvalid is null)
        {
            Logging.Write(LogSeverity.Warn, $"{error.Message}; it is left out of the watch");
        }
        try
        {
            onInvalid?.Invoke(new KubeObject(row.Body, row.Key, serializer), error);
        }
        catch (Exception thrown)
        {
            Logging.Write(LogSeverity.Error, $"OnInvalid for {row.Key} failed", thrown);
        }
    }
}
