package deckwatch

import kotlinx.serialization.Serializable

/** What kind of thing went wrong. The same kinds exist in every language. */
enum class ErrorKind {
    CONFIG,
    INVALID,
    UNAUTHORIZED,
    FORBIDDEN,
    NOT_FOUND,
    CONFLICT,
    UNAVAILABLE,
    TIMEOUT,
    LAGGED,
    NOT_LEADER,
    CLOSED,
    INTERNAL,
}

/** Any failure of deckwatch. Its message never holds a credential or an object's body. */
abstract class DeckwatchException internal constructor(failure: Failure) : RuntimeException(failure.message) {
    val kind: ErrorKind = failure.kind

    /** Whether the same call may succeed later with nothing changed. */
    @get:JvmName("isRetryable")
    val retryable: Boolean = failure.retryable

    /** The HTTP status, if the server answered. */
    val status: Int? = failure.status

    /** The `reason` of the server's `Status`, such as `AlreadyExists`. */
    val reason: String? = failure.reason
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

@Serializable
internal class Failure(
    val kind: ErrorKind,
    val message: String,
    val retryable: Boolean = false,
    val status: Int? = null,
    val reason: String? = null,
) {
    fun exception(): DeckwatchException = when (kind) {
        ErrorKind.CONFIG -> ConfigException(this)
        ErrorKind.INVALID -> InvalidException(this)
        ErrorKind.UNAUTHORIZED -> UnauthorizedException(this)
        ErrorKind.FORBIDDEN -> ForbiddenException(this)
        ErrorKind.NOT_FOUND -> NotFoundException(this)
        ErrorKind.CONFLICT -> ConflictException(this)
        ErrorKind.UNAVAILABLE -> UnavailableException(this)
        ErrorKind.TIMEOUT -> TimeoutException(this)
        ErrorKind.LAGGED -> LaggedException(this)
        ErrorKind.NOT_LEADER -> NotLeaderException(this)
        ErrorKind.CLOSED -> ClosedException(this)
        ErrorKind.INTERNAL -> InternalException(this)
    }
}

internal fun invalid(message: String) = InvalidException(Failure(ErrorKind.INVALID, message))
