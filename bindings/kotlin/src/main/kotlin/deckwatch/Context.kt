package deckwatch

import deckwatch.internal.Form
import deckwatch.internal.NativeContext
import deckwatch.internal.NativeRow
import deckwatch.internal.await
import deckwatch.internal.encode
import deckwatch.internal.native
import deckwatch.internal.objectOf
import deckwatch.internal.textOf

/** The type of a Kubernetes Event. */
enum class EventLevel(internal val text: String) { NORMAL("Normal"), WARNING("Warning") }

/**
 * One reconcile's way to write. The namespace defaults to the primary's.
 *
 * The key's next reconcile waits until the controller's caches show these writes. None begins once this replica has
 * stopped leading. A body is anything that [KubeObject] takes. Each call has an `Async` and a `Blocking` form for Java.
 */
class Context internal constructor(
    private val handle: NativeContext,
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

    override suspend fun call(method: String, arguments: List<String>, options: RequestOptions): KubeObject? = native {
        handle.dispatch(method, arguments, encode(options))
    }.await().singleOrNull()?.let { KubeObject(it.body) }

    /** The handler's own model need not declare the kind, the name or the uid. */
    override fun targetText(target: Any) = if (target === decoded) primary.body else textOf(target)

    override fun statusTexts(status: Any): Array<String> {
        val given = objectOf(status)
        val text = given.typed?.write(Form.DECLARED)?.toString() ?: given.json
        return arrayOf(text, if (given.typed?.isModel == true) "model" else "mapping")
    }
}
