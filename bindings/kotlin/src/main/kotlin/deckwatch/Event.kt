package deckwatch

/** What an [Event] says. The last three come only with `resets`. */
enum class EventType { ADDED, MODIFIED, DELETED, RESYNC, RESET_START, RESET, RESET_END }

/** One step in a watch's history. Folding a subscription's events gives the watch's contents. */
class Event<out T : Any> internal constructor(
    val type: EventType,
    /** The object's "namespace/name" or "name". It is empty at the start and the end of a reset. */
    val key: String,
    private val value: T?,
    old: Lazy<T?>,
    /** Whether it belongs to the snapshot that starts a subscription. */
    @get:JvmName("isInitial") val initial: Boolean,
    /** Whether a relist found it, so that steps in between may be missing. */
    @get:JvmName("isMissed") val missed: Boolean,
) {
    /** The object; for a deletion, its last known state. The start and the end of a reset throw. */
    val `object`: T get() = value ?: throw invalid("a $type event has no object")

    /** [object], without the backticks. */
    @get:JvmSynthetic
    val obj: T get() = `object`

    /** The object before a modification. */
    val old: T? by old

    override fun toString() = "Event($type $key)"
}
