using System.Text.Json;

namespace Deckwatch.Internal;

/// <summary>Calls a controller's handlers, and tells the core how each ended.</summary>
internal static class Handlers
{
    public static Callback Calling<T>(Func<T, Context, Task> handler, ModelDecoder<T> decoder) where T : class =>
        new(async (calls, message, cancellation) =>
        {
            var (row, context) = (message.Objects[0], message.Context!);
            if (decoder.Fit(row) is not { } primary)
            {
                calls.AnswerMisfit(message.Id);
                return;
            }
            var ctx = new Context(context, primary, row, decoder.Fit, decoder.Serializer, cancellation);
            try
            {
                // The process may have been frozen since the core asked.
                var call = context.IsCancelled() ? throw new OperationCanceledException()
                    : Tracing.Around(context, () => handler(primary, ctx));
                calls.AnswerHandled(message.Id, Documents.Seconds((await call.ConfigureAwait(false))?.After), null);
            }
            catch (Retry retry)
            {
                calls.AnswerRetry(message.Id, retry.Message, Documents.Seconds(retry.After));
            }
            catch (Permanent failure)
            {
                calls.AnswerPermanent(message.Id, failure.Reason, failure.Message);
            }
            catch (Exception thrown) when (context.Failure(KindOf(thrown)) is { } line)
            {
                ctx.Log.Error(line, thrown);
                throw;
            }
        });

    public static string? KindOf(Exception? thrown) => thrown switch
    {
        OperationCanceledException => "cancelled",
        DeckwatchException error => JsonNamingPolicy.SnakeCaseLower.ConvertName(error.Kind.ToString()),
        _ => null,
    };
}
