package deckwatch

import kotlinx.serialization.Serializable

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

@Serializable
internal class Failure(
    val kind: ErrorKind,
    val message: String,
    val retryable: Boolean = false,
    val status: Int? = null,
    val reason: String? = null,
) {
    fun exception(): DeckwatchException = exceptionOf(this)
}

internal fun invalid(message: String) = InvalidException(Failure(ErrorKind.INVALID, message))
