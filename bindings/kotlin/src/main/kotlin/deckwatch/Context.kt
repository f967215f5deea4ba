package deckwatch

import deckwatch.internal.ModelDecoder
import deckwatch.internal.NativeContext
import deckwatch.internal.NativeRow
import deckwatch.internal.TypeKind
import deckwatch.internal.decodeAs
import deckwatch.internal.model
import deckwatch.internal.objectOf
import deckwatch.internal.promise
import deckwatch.internal.withFields
import kotlinx.coroutines.runBlocking
import kotlinx.serialization.json.JsonElement
import org.slf4j.Logger
import org.slf4j.LoggerFactory
import java.util.concurrent.CompletableFuture
import kotlin.time.toJavaDuration

/** The type of a Kubernetes Event. */
enum class EventLevel(internal val text: String) { NORMAL("Normal"), WARNING("Warning") }

/** What led to a call of a handler. The first three happen to an object. */
enum class CauseType { ADDED, MODIFIED, DELETED, RESYNC, REQUEUE, RETRY, ENQUEUED, TIMER, DAEMON }

/** One reason for a call of a handler. [kind] is as RBAC names it: "deployments.apps". */
data class Cause(val type: CauseType, val kind: String?, val key: String?)

private val handlerLogger = LoggerFactory.getLogger("deckwatch.handler")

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
    private val decoder: ModelDecoder<*>,
) : ContextCalls() {
    override val serializer get() = decoder.serializer

    /** The primary's key. */
    val key: String get() = primary.key

    /** 1, plus the failures since this key was last reconciled. */
    val attempt: Int get() = handle.attempt()

    /** Whether the handler should stop: its time is up, or this replica no longer leads. */
    @get:JvmName("isCancelled")
    val cancelled: Boolean get() = handle.isCancelled()

    /** Why it runs, for logs and metrics. Do the right thing whatever they are. */
    val causes: List<Cause>
        get() = handle.causes().map { Cause(CauseType.valueOf(it.ofType.uppercase()), it.kind, it.key) }

    /** The logger `deckwatch.handler`, with `controller`, `key` and `reconcileId` in the MDC. */
    val log: Logger get() = withFields(handlerLogger, fields)

    internal val fields get() = mapOf("controller" to handle.controller(), "key" to key, "reconcileId" to handle.id())

    @Volatile
    private var fitted = decoded

    /** The primary as the cache has it now, or else the last state that fitted its model. [T] is the handler's. */
    @Suppress("UNCHECKED_CAST")
    fun <T : Any> latest(): T = (decoder.fit(handle.latest())?.also { fitted = it } ?: fitted) as T

    /** Spares the child of this kind, namespace and name from this reconcile's [prune]. */
    fun keep(child: Any) {
        handle.keep(textOf(child))
    }

    /** The server's object of this name or key, and of the kind that a class declares, if there is one. */
    @JvmSynthetic
    suspend fun <T : Any> get(type: Class<T>, name: String, options: RequestOptions = RequestOptions()): T? =
        get(TypeKind.of(type).name, name, options)?.decode(type)

    @JvmSynthetic
    suspend inline fun <reified T : Any> get(name: String, options: RequestOptions = RequestOptions()): T? =
        get(T::class.java, name, options)

    @JvmOverloads
    fun <T : Any> getAsync(
        type: Class<T>,
        name: String,
        options: RequestOptions = RequestOptions(),
    ): CompletableFuture<T?> = promise { get(type, name, options) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun <T : Any> getBlocking(type: Class<T>, name: String, options: RequestOptions = RequestOptions()): T? =
        runBlocking { get(type, name, options) }

    /** As `patch`, and the answer is of the class of [target]. */
    @JvmSynthetic
    suspend fun <T : Any> patchTyped(target: T, patch: Any, options: RequestOptions = RequestOptions()): T =
        like(typed(target), patch(target, patch, options))

    @JvmOverloads
    fun <T : Any> patchTypedAsync(
        target: T,
        patch: Any,
        options: RequestOptions = RequestOptions(),
    ): CompletableFuture<T> = promise { patchTyped(target, patch, options) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun <T : Any> patchTypedBlocking(target: T, patch: Any, options: RequestOptions = RequestOptions()): T =
        runBlocking { patchTyped(target, patch, options) }

    /** As `patch`, and the answer is of the class of [patch]. */
    @JvmSynthetic
    suspend fun <T : Any> patchTyped(patch: T, options: RequestOptions = RequestOptions()): T =
        like(typed(patch), patch(patch, options))

    @JvmOverloads
    fun <T : Any> patchTypedAsync(patch: T, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { patchTyped(patch, options) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun <T : Any> patchTypedBlocking(patch: T, options: RequestOptions = RequestOptions()): T =
        runBlocking { patchTyped(patch, options) }

    /** As `status`, and the answer is the stored status, of the class of [status]. */
    @JvmSynthetic
    suspend fun <T : Any> statusTyped(status: T, options: RequestOptions = RequestOptions()): T =
        like(typed(status), statusOf(status(status, options)), key)

    @JvmOverloads
    fun <T : Any> statusTypedAsync(status: T, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { statusTyped(status, options) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun <T : Any> statusTypedBlocking(status: T, options: RequestOptions = RequestOptions()): T =
        runBlocking { statusTyped(status, options) }

    @JvmSynthetic
    suspend fun sleep(time: kotlin.time.Duration) = sleep(time.toJavaDuration())

    override fun textOf(body: Any): String =
        runCatching { objectOf(body, serializer).json }.onFailure { handle.noteBadBody() }.getOrThrow()

    override fun answer(row: NativeRow, sent: Any?) = KubeObject(row.body, null, null, serializer)

    override fun <T : Any> answerLike(row: NativeRow, sent: T): T = like(sent, answer(row, null), row.key)

    @Suppress("UNCHECKED_CAST")
    private fun <T : Any> like(sent: T, answer: KubeObject, key: String = answer.key): T = when (sent) {
        is JsonElement -> answer.toJsonObject()
        is KubeObject, is String, is Map<*, *> -> answer
        else -> serializer.model(sent.javaClass).decodeAs("the write was made, but its answer for $key", answer.json)
    } as T

    private fun statusOf(whole: KubeObject) = KubeObject(whole["status"]?.toString() ?: "{}", null, null, serializer)

    /** It is checked before the write, whose answer could not be given as a map or as text. */
    private fun <T : Any> typed(given: T): T = when (given) {
        is String, is Map<*, *> -> throw invalid("a typed write takes a model; use `patch` or `status` for others")
        else -> given
    }

    /** The handler's own model need not declare the kind, the name or the uid. */
    override fun targetText(target: Any) = if (target === decoded) primary.body else textOf(target)
}
