package deckwatch

import deckwatch.internal.NativeContext
import deckwatch.internal.addressOf
import deckwatch.internal.await
import deckwatch.internal.encode
import deckwatch.internal.native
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
    /** The primary's key. */
    val key: String,
) {
    /** 1, plus the failures since this key was last reconciled. */
    val attempt: Int get() = handle.attempt()

    /** Whether the handler should stop: its time is up, or this replica no longer leads. */
    @get:JvmName("isCancelled")
    val cancelled: Boolean get() = handle.isCancelled()

    /** A forced server-side apply under the controller's name, with the primary as owner. */
    @JvmSynthetic
    suspend fun apply(body: Any, options: RequestOptions = RequestOptions()): KubeObject =
        send("apply", null, null, textOf(body), options).single()

    /** Makes an object, with the primary as owner. */
    @JvmSynthetic
    suspend fun create(body: Any, options: RequestOptions = RequestOptions()): KubeObject =
        send("create", null, null, textOf(body), options).single()

    /** Patches the object of this kind and name or key. */
    @JvmSynthetic
    suspend fun patch(kind: String, name: String, patch: Any, options: RequestOptions = RequestOptions()): KubeObject =
        send("patch", kind, name, textOf(patch), options).single()

    /** Patches the primary. */
    @JvmSynthetic
    suspend fun patch(patch: Any, options: RequestOptions = RequestOptions()): KubeObject =
        send("patch", null, null, textOf(patch), options).single()

    /** Deletes the object of this kind and name or key. One that is already gone is no error. */
    @JvmSynthetic
    suspend fun delete(kind: String, name: String, options: RequestOptions = RequestOptions()): KubeObject? =
        send("delete", kind, name, "", options).singleOrNull()

    /** Deletes the object that a body describes. */
    @JvmSynthetic
    suspend fun delete(target: Any, options: RequestOptions = RequestOptions()): KubeObject? =
        native { addressOf(textOf(target)) }.let { (kind, name) -> delete(kind, name, options) }

    /** Merge-patches the primary's status with exactly this. */
    @JvmSynthetic
    suspend fun status(status: Any): KubeObject =
        KubeObject(native { handle.status(textOf(status)) }.await().single().body)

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

    fun statusAsync(status: Any): CompletableFuture<KubeObject> = promise { status(status) }

    @JvmOverloads
    fun eventAsync(reason: String, message: String, type: EventLevel = EventLevel.NORMAL): CompletableFuture<Void?> =
        promiseEnd { event(reason, message, type) }

    private suspend fun send(verb: String, kind: String?, name: String?, body: String, options: RequestOptions) =
        native { handle.send(verb, kind, name, body, encode(options)) }.await().map { KubeObject(it.body) }
}
