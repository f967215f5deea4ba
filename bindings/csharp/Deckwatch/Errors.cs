using System.Text.Json.Serialization.Metadata;
using Deckwatch.Internal;

namespace Deckwatch;

/// <summary>Any failure of deckwatch. Its message never holds a credential or an object's body.</summary>
public abstract class DeckwatchException : Exception
{
    private readonly Failure failure;

    private protected DeckwatchException(Failure failure) : base(failure.Message) => this.failure = failure;

    /// <summary>What kind of thing went wrong.</summary>
    public ErrorKind Kind => failure.Kind;

    /// <summary>Whether the same call may succeed later with nothing changed.</summary>
    public bool Retryable => failure.Retryable;

    /// <summary>The HTTP status, if the server answered.</summary>
    public int? Status => failure.Status;

    /// <summary>The <c>reason</c> of the server's <c>Status</c>, such as <c>AlreadyExists</c>.</summary>
    public string? Reason => failure.Reason;
}

internal sealed partial record Failure(
    ErrorKind Kind, string Message, bool Retryable = false, int? Status = null, string? Reason = null)
{
    public static DeckwatchException Read(string document) => Documents.Read<Failure>(document).ToException();

    public static InvalidException Invalid(string message, Exception? original = null) =>
        new(new Failure(ErrorKind.Invalid, message)) { Original = original };

    /// <summary>It leaves out the exception's own text, which may quote a Secret.</summary>
    public static InvalidException Misfit(string what, Exception thrown, ReadOnlyMemory<byte> json, JsonTypeInfo? contract) =>
        Invalid($"{what} does not fit the model: {Misfits.Describe(thrown, json, contract)}", thrown);
}
