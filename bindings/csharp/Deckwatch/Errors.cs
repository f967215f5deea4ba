using Deckwatch.Internal;

namespace Deckwatch;

/// <summary>What kind of thing went wrong. The same kinds exist in every language.</summary>
public enum ErrorKind
{
    /// <summary>The kubeconfig, or something that it names, cannot be used.</summary>
    Config,
    /// <summary>An argument or a request is wrong, and will stay wrong.</summary>
    Invalid,
    /// <summary>The server did not accept the credentials.</summary>
    Unauthorized,
    /// <summary>The user lacks the right to do this.</summary>
    Forbidden,
    /// <summary>There is no such object or kind.</summary>
    NotFound,
    /// <summary>The object changed since it was read, or already exists.</summary>
    Conflict,
    /// <summary>The server cannot be reached, is overloaded, or answered nonsense.</summary>
    Unavailable,
    /// <summary>A deadline passed.</summary>
    Timeout,
    /// <summary>A subscriber fell further behind than its budget allows.</summary>
    Lagged,
    /// <summary>This replica does not hold the Lease.</summary>
    NotLeader,
    /// <summary>The handle was closed.</summary>
    Closed,
    /// <summary>A bug in deckwatch.</summary>
    Internal,
}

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

/// <inheritdoc cref="ErrorKind.Config"/>
public sealed class ConfigException : DeckwatchException
{
    internal ConfigException(Failure failure) : base(failure) { }
}

/// <inheritdoc cref="ErrorKind.Invalid"/>
public sealed class InvalidException : DeckwatchException
{
    internal InvalidException(Failure failure) : base(failure) { }

    /// <summary>What a decoder threw. It may quote the object, so it is not the inner exception.</summary>
    public Exception? Original { get; internal init; }
}

/// <inheritdoc cref="ErrorKind.Unauthorized"/>
public sealed class UnauthorizedException : DeckwatchException
{
    internal UnauthorizedException(Failure failure) : base(failure) { }
}

/// <inheritdoc cref="ErrorKind.Forbidden"/>
public sealed class ForbiddenException : DeckwatchException
{
    internal ForbiddenException(Failure failure) : base(failure) { }
}

/// <inheritdoc cref="ErrorKind.NotFound"/>
public sealed class NotFoundException : DeckwatchException
{
    internal NotFoundException(Failure failure) : base(failure) { }
}

/// <inheritdoc cref="ErrorKind.Conflict"/>
public sealed class ConflictException : DeckwatchException
{
    internal ConflictException(Failure failure) : base(failure) { }
}

/// <inheritdoc cref="ErrorKind.Unavailable"/>
public sealed class UnavailableException : DeckwatchException
{
    internal UnavailableException(Failure failure) : base(failure) { }
}

/// <inheritdoc cref="ErrorKind.Timeout"/>
/// <remarks>Its name keeps clear of <see cref="TimeoutException"/>.</remarks>
public sealed class DeadlineException : DeckwatchException
{
    internal DeadlineException(Failure failure) : base(failure) { }
}

/// <inheritdoc cref="ErrorKind.Lagged"/>
public sealed class LaggedException : DeckwatchException
{
    internal LaggedException(Failure failure) : base(failure) { }
}

/// <inheritdoc cref="ErrorKind.NotLeader"/>
public sealed class NotLeaderException : DeckwatchException
{
    internal NotLeaderException(Failure failure) : base(failure) { }
}

/// <inheritdoc cref="ErrorKind.Closed"/>
public sealed class ClosedException : DeckwatchException
{
    internal ClosedException(Failure failure) : base(failure) { }
}

/// <inheritdoc cref="ErrorKind.Internal"/>
public sealed class InternalException : DeckwatchException
{
    internal InternalException(Failure failure) : base(failure) { }
}

internal sealed record Failure(
    ErrorKind Kind, string Message, bool Retryable = false, int? Status = null, string? Reason = null)
{
    public static DeckwatchException Read(string document) => Documents.Read<Failure>(document).ToException();

    public static InvalidException Invalid(string message, Exception? original = null) =>
        new(new Failure(ErrorKind.Invalid, message)) { Original = original };

    /// <summary>It leaves out the exception's own text, which may quote a Secret.</summary>
    public static InvalidException Misfit(string what, Exception thrown) =>
        Invalid($"{what} does not fit the model: the decoder threw {thrown.GetType().Name}", thrown);

    public DeckwatchException ToException() => Kind switch
    {
        ErrorKind.Config => new ConfigException(this),
        ErrorKind.Invalid => new InvalidException(this),
        ErrorKind.Unauthorized => new UnauthorizedException(this),
        ErrorKind.Forbidden => new ForbiddenException(this),
        ErrorKind.NotFound => new NotFoundException(this),
        ErrorKind.Conflict => new ConflictException(this),
        ErrorKind.Unavailable => new UnavailableException(this),
        ErrorKind.Timeout => new DeadlineException(this),
        ErrorKind.Lagged => new LaggedException(this),
        ErrorKind.NotLeader => new NotLeaderException(this),
        ErrorKind.Closed => new ClosedException(this),
        _ => new InternalException(this),
    };
}
