package deckwatch

import deckwatch.internal.Form
import deckwatch.internal.NativeContext
import deckwatch.internal.NativeRow
import deckwatch.internal.await
import deckwatch.internal.encode
import deckwatch.internal.native
import deckwatch.internal.objectOf
import deckwatch.internal.patchText
import deckwatch.internal.promise
import deckwatch.internal.promiseEnd
import deckwatch.internal.textOf
import java.util.concurrent.CompletableFuture

/** The type of a Kubernetes Event. */
enum class EventLevel(internal val text: String) { NORMAL("Normal"), WARNING("Warning") }

/**
 * One reconcile's way to write. The namespace defaults to the primary's.
 *
 * The key's next reconcile waits until the controller's caches show these writes. None begins once this replica has
 * stopped leading. A body is anything that [KubeObject] takes. Each call has an `Async` form for Java.
 */
class Context internal constructor(
    private val handle: NativeContext,
    private val primary: NativeRow,
    /** What the handler was given for [primary]. */
    private val decoded: Any,
) {
    /** The primary's key. */
    val key: String get() = primary.key

    /** 1, plus the failures since this key was last reconciled. */
    val attempt: Int get() = handle.attempt()

    /** Whether the handler should stop: its time is up, or this replica no longer leads. */
    @get:JvmName("isCancelled")
    val cancelled: Boolean get() = handle.isCancelled()

    /**
     * A forced server-side apply under the controller's name, with the primary as owner.
     *
     * It throws [ConflictException] if the object exists and is not the primary's child; see [RequestOptions.adopt].
     */
    @JvmSynthetic
    suspend fun apply(body: Any, options: RequestOptions = RequestOptions()): KubeObject =
        send("apply", textOf(body), options).single()

    /** Makes an object, with the primary as owner. */
    @JvmSynthetic
    suspend fun create(body: Any, options: RequestOptions = RequestOptions()): KubeObject =
        send("create", textOf(body), options).single()

    /** Patches the object of this kind and name or key. */
    @JvmSynthetic
    suspend fun patch(kind: String, name: String, patch: Any, options: RequestOptions = RequestOptions()): KubeObject =
        send("patch", patchText(patch), options, kind, name).single()

    /** Patches [target], and never a later object of its name. */
    @JvmSynthetic
    suspend fun patch(target: Any, patch: Any, options: RequestOptions = RequestOptions()): KubeObject =
        send("patch", patchText(patch), options, target = targetText(target)).single()

    /** Patches the object that the patch's own kind and metadata name, else the primary. */
    @JvmSynthetic
    suspend fun patch(patch: Any, options: RequestOptions = RequestOptions()): KubeObject =
        send("patch", patchText(patch), options).single()

    /** Deletes the object of this kind and name or key. One that is already gone is no error. */
    @JvmSynthetic
    suspend fun delete(kind: String, name: String, options: RequestOptions = RequestOptions()): KubeObject? =
        send("delete", "", options, kind, name).singleOrNull()

    /** Deletes [target], and never a later object of its name. */
    @JvmSynthetic
    suspend fun delete(target: Any, options: RequestOptions = RequestOptions()): KubeObject? =
        send("delete", "", options, target = targetText(target)).singleOrNull()

    /**
     * Writes the primary's status.
     *
     * A model sets every field that it declares, and only `conditions` merge, by type. Text or a map is a merge patch,
     * unless [RequestOptions.replace] is set.
     */
    @JvmSynthetic
    suspend fun status(status: Any, options: RequestOptions = RequestOptions()): KubeObject {
        val given = objectOf(status)
        val text = given.typed?.write(Form.DECLARED)?.toString() ?: given.json
        val isModel = given.typed?.isModel ?: false
        return KubeObject(native { handle.status(text, isModel, encode(options)) }.await().single().body)
    }

    /**
     * Records a Kubernetes Event on the primary. A repeat raises the count of the first.
     *
     * A failure is logged and not thrown, unless this replica no longer leads.
     */
    @JvmSynthetic
    suspend fun event(reason: String, message: String, type: EventLevel = EventLevel.NORMAL) {
        native { handle.record(reason, message, type.text) }.await()
    }

    @JvmOverloads
    fun applyAsync(body: Any, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { apply(body, options) }

    @JvmOverloads
    fun createAsync(body: Any, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { create(body, options) }

    @JvmOverloads
    fun patchAsync(
        kind: String,
        name: String,
        patch: Any,
        options: RequestOptions = RequestOptions(),
    ): CompletableFuture<KubeObject> = promise { patch(kind, name, patch, options) }

    @JvmOverloads
    fun patchAsync(target: Any, patch: Any, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { patch(target, patch, options) }

    @JvmOverloads
    fun patchAsync(patch: Any, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { patch(patch, options) }

    @JvmOverloads
    fun deleteAsync(target: Any, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject?> =
        promise { delete(target, options) }

    @JvmOverloads
    fun deleteAsync(
        kind: String,
        name: String,
        options: RequestOptions = RequestOptions(),
    ): CompletableFuture<KubeObject?> = promise { delete(kind, name, options) }

    @JvmOverloads
    fun statusAsync(status: Any, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { status(status, options) }

    @JvmOverloads
    fun eventAsync(reason: String, message: String, type: EventLevel = EventLevel.NORMAL): CompletableFuture<Void?> =
        promiseEnd { event(reason, message, type) }

    /** The handler's own model need not declare the kind, the name or the uid. */
    private fun targetText(target: Any) = if (target === decoded) primary.body else textOf(target)

    private suspend fun send(
        verb: String,
        body: String,
        options: RequestOptions,
        kind: String? = null,
        name: String? = null,
        target: String? = null,
    ) = native { handle.send(verb, kind, name, target, body, encode(options)) }.await().map { KubeObject(it.body) }
}
