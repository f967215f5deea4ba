package deckwatch

import kotlinx.serialization.Serializable
import java.time.Instant

/** Where a watch stands. Only a cluster is [STALLED]: its watches are current, but a controller keeps a key waiting. */
enum class HealthState { LIVE, WAITING, SYNCING, RETRYING, CLOSED, STALLED }

/** Whether a watch is current, and if not, why. */
class Health internal constructor(document: HealthDocument) {
    val state: HealthState = document.state

    /** Why it is not live, if something went wrong. */
    val error: DeckwatchException? = document.error?.exception()

    /** When the server last sent something other than an error. */
    val lastContact: Instant? = document.lastContact?.let(Instant::ofEpochMilli)

    /** For a cluster in a run with shards: those that this replica works on. */
    val shards: List<Int>? = document.shards

    override fun toString() = listOfNotNull(state, error?.message).joinToString(": ")
}

@Serializable
internal class HealthDocument(
    val state: HealthState,
    val error: Failure?,
    val lastContact: Long?,
    val shards: List<Int>?,
)
