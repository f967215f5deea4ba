package deckwatch

import java.time.Duration
import kotlin.time.toJavaDuration

/** Returned by a handler that wants another call, whether or not anything changes. */
data class Requeue(val after: Duration = Duration.ZERO) {
    constructor(after: kotlin.time.Duration) : this(after.toJavaDuration())

    init {
        if (after.isNegative) throw invalid("Requeue takes zero or more time, not $after")
    }
}

/**
 * A failure that is expected to pass. It is logged in one line, and shows on the object.
 *
 * The handler is called again [after] so long, or by default with backoff.
 */
class Retry @JvmOverloads constructor(override val message: String, val after: Duration? = null) :
    RuntimeException(message) {
    constructor(message: String, after: kotlin.time.Duration) : this(message, after.toJavaDuration())

    init {
        if (after?.isNegative == true) throw invalid("Retry takes zero or more time, not $after")
    }
}

/**
 * A failure that is not tried again until something changes. It shows on the object.
 *
 * [reason] is one word in camel case, such as "InvalidSpec".
 */
class Permanent @JvmOverloads constructor(val reason: String, override val message: String = "") :
    RuntimeException(message)
