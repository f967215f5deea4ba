using System.Runtime.InteropServices;
using System.Text.Json;
using System.Text.Json.Nodes;
using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>The commands <c>new</c>, <c>run</c> and <c>manifests</c>, for a program's <c>Main</c> to call.</summary>
public static class Command
{
    /// <summary>Does what the arguments say, and gives the exit code.</summary>
    /// <param name="args">The process's arguments.</param>
    /// <param name="operate">Sets up controllers, and runs them on the cluster.</param>
    /// <param name="serializer">As <see cref="ConnectOptions.Serializer"/>.</param>
    public static Task<int> RunAsync(string[] args, Func<Cluster, Task> operate, JsonSerializerOptions? serializer = null) =>
        Run(args, (cluster, _) => operate(cluster), serializer);

    internal static async Task<int> Run(string[] args, Func<Cluster, NativeInvocation, Task> operate, JsonSerializerOptions? serializer)
    {
        var invocation = Library.Invoke("csharp", args);
        if (invocation.ExitCode() is { } code)
        {
            return code;
        }
        if (invocation.ChoosesLogs() || Logging.Handler is null)
        {
            Logging.Handler = record => Write(invocation, record);
        }
        try
        {
            await Call(invocation, cluster => operate(cluster, invocation), Serializer.Of(serializer)).ConfigureAwait(false);
            return 0;
        }
        catch (Exception thrown)
        {
            Write(invocation, new(LogSeverity.Error, thrown.Message, thrown is DeckwatchException ? null : thrown));
            return 1;
        }
        finally
        {
            invocation.Close();
            Logging.Flush();
        }
    }

    private static async Task Call(NativeInvocation invocation, Func<Cluster, Task> operate, Serializer serializer)
    {
        if (invocation.PrintsManifests())
        {
            Console.SetOut(Console.Error);
        }
        var cluster = new Cluster(invocation.OpenCluster(), serializer);
        var signals = 0;
        using var terminate = On(PosixSignal.SIGTERM);
        using var interrupt = On(PosixSignal.SIGINT);
        var overdue = invocation.Overdue().Await(CancellationToken.None);
        await Task.WhenAny(Task.Run(() => operate(cluster)), overdue).Unwrap().ConfigureAwait(false);
        invocation.Finish();

        // The first signal stops the runs. A second one does what it would without us.
        PosixSignalRegistration? On(PosixSignal signal) => invocation.PrintsManifests() ? null
            : PosixSignalRegistration.Create(signal, context =>
            {
                context.Cancel |= Interlocked.Increment(ref signals) == 1;
                invocation.Stop();
            });
    }

    private static void Write(NativeInvocation invocation, LogRecord record)
    {
        var fields = new JsonObject();
        foreach (var (name, value) in record.Scope ?? new Dictionary<string, object?>())
        {
            fields[JsonNamingPolicy.CamelCase.ConvertName(name)] = value?.ToString();
        }
        var level = record.Level.ToString().ToLowerInvariant();
        invocation.WriteLog(level, record.Message, fields.ToJsonString(), record.Exception?.ToString());
    }
}
