// Written by `make bindings` from the declarations in core/src. Do not edit.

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
    /// <summary>In a test, an operator has died or its handler keeps failing.</summary>
    Failing,
}

/// <summary>The kubeconfig, or something that it names, cannot be used.</summary>
public sealed class ConfigException : DeckwatchException
{
    internal ConfigException(Failure failure) : base(failure) { }
}

/// <summary>An argument or a request is wrong, and will stay wrong.</summary>
public sealed class InvalidException : DeckwatchException
{
    internal InvalidException(Failure failure) : base(failure) { }

    /// <summary>
    /// What a decoder threw. It may quote the object, so it is not the inner exception.
    /// </summary>
    public Exception? Original { get; internal init; }
}

/// <summary>The server did not accept the credentials.</summary>
public sealed class UnauthorizedException : DeckwatchException
{
    internal UnauthorizedException(Failure failure) : base(failure) { }
}

/// <summary>The user lacks the right to do this.</summary>
public sealed class ForbiddenException : DeckwatchException
{
    internal ForbiddenException(Failure failure) : base(failure) { }
}

/// <summary>There is no such object or kind.</summary>
public sealed class NotFoundException : DeckwatchException
{
    internal NotFoundException(Failure failure) : base(failure) { }
}

/// <summary>The object changed since it was read, or already exists.</summary>
public sealed class ConflictException : DeckwatchException
{
    internal ConflictException(Failure failure) : base(failure) { }
}

/// <summary>The server cannot be reached, is overloaded, or answered nonsense.</summary>
public sealed class UnavailableException : DeckwatchException
{
    internal UnavailableException(Failure failure) : base(failure) { }
}

/// <summary>A deadline passed.</summary>
public sealed class DeadlineException : DeckwatchException
{
    internal DeadlineException(Failure failure) : base(failure) { }
}

/// <summary>A subscriber fell further behind than its budget allows.</summary>
public sealed class LaggedException : DeckwatchException
{
    internal LaggedException(Failure failure) : base(failure) { }
}

/// <summary>This replica does not hold the Lease.</summary>
public sealed class NotLeaderException : DeckwatchException
{
    internal NotLeaderException(Failure failure) : base(failure) { }
}

/// <summary>The handle was closed.</summary>
public sealed class ClosedException : DeckwatchException
{
    internal ClosedException(Failure failure) : base(failure) { }
}

/// <summary>A bug in deckwatch.</summary>
public sealed class InternalException : DeckwatchException
{
    internal InternalException(Failure failure) : base(failure) { }
}

/// <summary>In a test, an operator has died or its handler keeps failing.</summary>
public sealed class FailingException : DeckwatchException
{
    internal FailingException(Failure failure) : base(failure) { }
}

internal sealed partial record Failure
{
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
        ErrorKind.Internal => new InternalException(this),
        ErrorKind.Failing => new FailingException(this),
        _ => new InternalException(this),
    };
}
