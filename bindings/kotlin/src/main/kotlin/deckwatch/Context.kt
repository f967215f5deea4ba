package deckwatch

import deckwatch.internal.NativeContext
import deckwatch.internal.NativeRow
import deckwatch.internal.objectOf
import deckwatch.internal.textOf

/** The type of a Kubernetes Event. */
enum class EventLevel(internal val text: String) { NORMAL("Normal"), WARNING("Warning") }

/**
 * One reconcile's way to write. The namespace defaults to the primary's.
 *
 * The key's next reconcile waits until the controller's caches show these writes. None begins once this replica has
 * stopped leading. A body is anything that [KubeObject] takes.
 */
class Context internal constructor(
    override val handle: NativeContext,
    private val primary: NativeRow,
    /** What the handler was given for [primary]. */
    private val decoded: Any,
) : ContextCalls() {
    /** The primary's key. */
    val key: String get() = primary.key

    /** 1, plus the failures since this key was last reconciled. */
    val attempt: Int get() = handle.attempt()

    /** Whether the handler should stop: its time is up, or this replica no longer leads. */
    @get:JvmName("isCancelled")
    val cancelled: Boolean get() = handle.isCancelled()

    override fun textOf(body: Any) = objectOf(body).json

    override fun answer(row: NativeRow, sent: Any?) = KubeObject(row.body)

    /** The handler's own model need not declare the kind, the name or the uid. */
    override fun targetText(target: Any) = if (target === decoded) primary.body else textOf(target)
}
