using Deckwatch.Internal;

namespace Deckwatch.Testing;

/// <summary>Calls a function of the test's for the core.</summary>
internal static class TestFunction
{
    /// <summary><paramref name="logs"/> says whether what it threw is worth a stack trace.</summary>
    public static Callback Of(string name, Func<Task> function, Func<bool>? logs = null) => new(async (calls, message, cancellation) =>
    {
        try
        {
            await function().ConfigureAwait(false);
        }
        catch (Exception thrown) when (!cancellation.IsCancellationRequested && logs?.Invoke() != false)
        {
            Logging.Write(LogSeverity.Error, $"`{name}` threw", thrown);
            throw;
        }
        calls.AnswerJson(message.Id, "null");
    });

    public static Task Completed(Action action)
    {
        action();
        return Task.CompletedTask;
    }
}
