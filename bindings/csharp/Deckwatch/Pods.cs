using System.Runtime.CompilerServices;
using System.Text;
using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

public sealed partial class Resource<T>
{
    /// <summary>Runs a program in a pod, with no shell. Any exit code is a result.</summary>
    /// <remarks>Cancelling closes the connection, which may not end the program.</remarks>
    public async Task<ExecResult> ExecAsync(
        string name, IEnumerable<string> command, ExecOptions? options = null, byte[]? stdin = null, CancellationToken cancellationToken = default) =>
        new(await handle.Exec(name, [.. command], stdin, Documents.Encode(options)).Await(cancellationToken).ConfigureAwait(false));

    /// <summary>The lines of a container's log, without their line feeds. Each enumeration has a connection until it ends.</summary>
    public async IAsyncEnumerable<string> LogsAsync(
        string name, LogOptions? options = null, [EnumeratorCancellation] CancellationToken cancellationToken = default)
    {
        var reader = handle.Logs(name, Documents.Encode(options));
        using (reader.Raw)
        {
            while (reader.Take() is { } lines)
            {
                foreach (var line in lines)
                {
                    cancellationToken.ThrowIfCancellationRequested();
                    yield return line;
                }
                await reader.Ready().Await(cancellationToken).ConfigureAwait(false);
            }
        }
    }

    /// <summary>Listens on a free port of 127.0.0.1, and carries each connection to a pod's port.</summary>
    public async Task<Forward> ForwardAsync(
        string name, int port, ForwardOptions? options = null, CancellationToken cancellationToken = default) =>
        new(await handle.Forward(name, port, Documents.Encode(options)).Await(cancellationToken).ConfigureAwait(false));
}

/// <summary>How a command in a pod ended, and what it wrote.</summary>
public sealed class ExecResult
{
    private readonly NativeExecFields fields;

    internal ExecResult(NativeExecFields fields) => this.fields = fields;

    /// <summary>Its exit code.</summary>
    public int Code => fields.Code;

    /// <summary>Its standard output as text. What is not UTF-8 becomes U+FFFD.</summary>
    public string Stdout => Encoding.UTF8.GetString(fields.Stdout);

    /// <summary>Its standard error as text.</summary>
    public string Stderr => Encoding.UTF8.GetString(fields.Stderr);

    /// <summary>Its standard output, exactly.</summary>
    public ReadOnlyMemory<byte> StdoutBytes => fields.Stdout;

    /// <summary>Its standard error, exactly.</summary>
    public ReadOnlyMemory<byte> StderrBytes => fields.Stderr;
}

/// <summary>A local port that leads to a pod's, until this or its cluster is closed.</summary>
public sealed class Forward : Handle
{
    private readonly NativeForward handle;

    internal Forward(NativeForward handle) => this.handle = handle;

    /// <summary>Where it listens, as "127.0.0.1:port".</summary>
    public string Address => handle.Address();

    /// <summary>The port of <see cref="Address"/>.</summary>
    public int Port => handle.Port();

    /// <summary>Stops listening, and ends every connection.</summary>
    public override void Dispose() => handle.Close();
}
