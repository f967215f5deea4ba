// Written by `make bindings` from the declarations in core/src. Do not edit.
@file:Suppress("ktlint")

package deckwatch

import kotlinx.serialization.SerialName

/** What kind of thing went wrong. The same kinds exist in every language. */
enum class ErrorKind {
    /** The kubeconfig, or something that it names, cannot be used. */
    @SerialName("config")
    CONFIG,

    /** An argument or a request is wrong, and will stay wrong. */
    @SerialName("invalid")
    INVALID,

    /** The server did not accept the credentials. */
    @SerialName("unauthorized")
    UNAUTHORIZED,

    /** The user lacks the right to do this. */
    @SerialName("forbidden")
    FORBIDDEN,

    /** There is no such object or kind. */
    @SerialName("not_found")
    NOT_FOUND,

    /** The object changed since it was read, or already exists. */
    @SerialName("conflict")
    CONFLICT,

    /** The server cannot be reached, is overloaded, or answered nonsense. */
    @SerialName("unavailable")
    UNAVAILABLE,

    /** A deadline passed. */
    @SerialName("timeout")
    TIMEOUT,

    /** A subscriber fell further behind than its budget allows. */
    @SerialName("lagged")
    LAGGED,

    /** This replica does not hold the Lease. */
    @SerialName("not_leader")
    NOT_LEADER,

    /** The handle was closed. */
    @SerialName("closed")
    CLOSED,

    /** A bug in deckwatch. */
    @SerialName("internal")
    INTERNAL,

    /** In a test, an operator has died or its handler keeps failing. */
    @SerialName("failing")
    FAILING,
}

/** The kubeconfig, or something that it names, cannot be used. */
class ConfigException internal constructor(failure: Failure) : DeckwatchException(failure)

/** An argument or a request is wrong, and will stay wrong. */
class InvalidException internal constructor(failure: Failure) : DeckwatchException(failure) {
    /** What a decoder threw, for `onInvalid`. It may quote the object, so it is not the cause. */
    var original: Exception? = null
        internal set
}

/** The server did not accept the credentials. */
class UnauthorizedException internal constructor(failure: Failure) : DeckwatchException(failure)

/** The user lacks the right to do this. */
class ForbiddenException internal constructor(failure: Failure) : DeckwatchException(failure)

/** There is no such object or kind. */
class NotFoundException internal constructor(failure: Failure) : DeckwatchException(failure)

/** The object changed since it was read, or already exists. */
class ConflictException internal constructor(failure: Failure) : DeckwatchException(failure)

/** The server cannot be reached, is overloaded, or answered nonsense. */
class UnavailableException internal constructor(failure: Failure) : DeckwatchException(failure)

/** A deadline passed. */
class TimeoutException internal constructor(failure: Failure) : DeckwatchException(failure)

/** A subscriber fell further behind than its budget allows. */
class LaggedException internal constructor(failure: Failure) : DeckwatchException(failure)

/** This replica does not hold the Lease. */
class NotLeaderException internal constructor(failure: Failure) : DeckwatchException(failure)

/** The handle was closed. */
class ClosedException internal constructor(failure: Failure) : DeckwatchException(failure)

/** A bug in deckwatch. */
class InternalException internal constructor(failure: Failure) : DeckwatchException(failure)

/** In a test, an operator has died or its handler keeps failing. */
class FailingException internal constructor(failure: Failure) : DeckwatchException(failure)

internal fun exceptionOf(failure: Failure): DeckwatchException = when (failure.kind) {
    ErrorKind.CONFIG -> ConfigException(failure)
    ErrorKind.INVALID -> InvalidException(failure)
    ErrorKind.UNAUTHORIZED -> UnauthorizedException(failure)
    ErrorKind.FORBIDDEN -> ForbiddenException(failure)
    ErrorKind.NOT_FOUND -> NotFoundException(failure)
    ErrorKind.CONFLICT -> ConflictException(failure)
    ErrorKind.UNAVAILABLE -> UnavailableException(failure)
    ErrorKind.TIMEOUT -> TimeoutException(failure)
    ErrorKind.LAGGED -> LaggedException(failure)
    ErrorKind.NOT_LEADER -> NotLeaderException(failure)
    ErrorKind.CLOSED -> ClosedException(failure)
    ErrorKind.INTERNAL -> InternalException(failure)
    ErrorKind.FAILING -> FailingException(failure)
}
