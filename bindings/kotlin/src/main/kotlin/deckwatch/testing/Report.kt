package deckwatch.testing

import kotlinx.serialization.Serializable

/** One bug, with the shortest run that shows it. [toString] tells all of it. */
@Serializable
class Finding private constructor(
    val kind: String,
    val message: String,
    /** The steps, the fault and the writes after it, a line each. */
    val trace: String,
    /** The value of the option `replay` that repeats it. */
    val replay: String,
    /** How many faults led to it. */
    val count: Int,
    private val text: String,
) {
    override fun toString() = text
}

/** The outcome of a check. [toString] tells every finding. */
@Serializable
class Report private constructor(
    val runs: Int,
    val findings: List<Finding>,
    /** How many faults were left when the time budget ran out. */
    val untried: Int,
    private val text: String,
) {
    /** Throws an [AssertionError] with the findings, if there are any. */
    fun raiseIfAny() {
        if (findings.isNotEmpty()) throw AssertionError(text)
    }

    override fun toString() = text
}
