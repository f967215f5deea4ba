package deckwatch

import deckwatch.internal.Callback
import deckwatch.internal.Logs
import deckwatch.internal.NativeRow
import deckwatch.internal.elastic
import deckwatch.internal.encode
import deckwatch.internal.library
import deckwatch.internal.logger
import deckwatch.internal.read
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.isActive
import kotlinx.coroutines.runInterruptible
import kotlinx.serialization.Serializable
import kotlinx.serialization.json.JsonObject
import java.util.concurrent.CopyOnWriteArrayList
import java.util.function.BiFunction
import java.util.function.Consumer
import java.util.function.Function

/** Thrown by a webhook to refuse the request. Whoever asked sees the message, with [status], by default 403. */
class Deny @JvmOverloads constructor(message: String, val status: Int? = null) : RuntimeException(message)

/** Who makes a request. */
@Serializable
class User internal constructor(
    val username: String = "",
    val uid: String? = null,
    val groups: List<String> = emptyList(),
    val extra: Map<String, List<String>> = emptyMap(),
)

/** The type of an object. The core group's name is empty. */
@Serializable
data class GroupVersionKind(val group: String, val version: String, val kind: String)

/** What a request's path names. The core group's name is empty. */
@Serializable
data class GroupVersionResource(val group: String, val version: String, val resource: String)

/** A write that the API server is about to make. */
class Admission internal constructor(parts: List<NativeRow>, serializer: ModelSerializer) {
    private val fields = read<Fields>(parts[0].body)
    private val objects = parts.drop(1).map { row ->
        row.body.takeIf { it != "{}" }?.let { KubeObject(it, serializer) }
    }
    internal val warnings = CopyOnWriteArrayList<String>()

    /** What is to be stored. A deletion has none, and throws. */
    val `object`: KubeObject get() = objects[0] ?: throw invalid("a $operation request has no object")

    /** [object], without the backticks. */
    @get:JvmSynthetic
    val obj: KubeObject get() = `object`

    /** What is stored now, for an update or a deletion. */
    val old: KubeObject? get() = objects[1]

    /** "CREATE", "UPDATE", "DELETE" or "CONNECT". */
    val operation: String get() = fields.operation
    val user: User get() = fields.user

    /** The type of [object]. For a subresource it may be another, such as a Scale. */
    val kind: GroupVersionKind get() = fields.kind

    /** What is written to. */
    val resource: GroupVersionResource get() = fields.resource

    /** The operation's CreateOptions, UpdateOptions or DeleteOptions. Empty for a CONNECT. */
    val options: JsonObject get() = fields.options

    /** Whether nothing will be stored, so that the handler must have no side effect. */
    @get:JvmName("isDryRun")
    val dryRun: Boolean get() = fields.dryRun

    /** Null if the server has yet to make one up. */
    val name: String? get() = fields.name
    val namespace: String? get() = fields.namespace
    val subresource: String? get() = fields.subresource

    /** Tells this request from others. */
    val uid: String get() = fields.uid

    /** Adds a line that kubectl shows, whether or not the request passes. */
    fun warn(message: String) {
        warnings += message
    }

    @Serializable
    private class Fields(
        val uid: String,
        val operation: String,
        val dryRun: Boolean,
        val name: String?,
        val namespace: String?,
        val subresource: String?,
        val user: User,
        val kind: GroupVersionKind,
        val resource: GroupVersionResource,
        val options: JsonObject,
    )
}

/**
 * Admission and conversion webhooks, which every replica of [Cluster.run] serves over TLS.
 *
 * A handler that throws anything but [Deny], or runs past its time, refuses the request.
 */
class Webhooks(options: WebhookOptions) : Service() {
    private val handle = library.newWebhooks(encode(options)).also { Logs.start() }

    /** Calls [handler] for the requests that come to [path]. It throws [Deny] to refuse. */
    @JvmSynthetic
    fun validate(path: String, handler: suspend (Admission) -> Unit): Webhooks =
        route(path, false, null) { handler(it).let { null } }

    /**
     * As [validate], and [handler] returns the whole object as it should be stored, or null for no change.
     *
     * If that is a model, or was made from one, the fields that the model lacks survive.
     */
    @JvmSynthetic
    fun mutate(path: String, handler: suspend (Admission) -> Any?): Webhooks = route(path, true, null, handler)

    /** [validate], for Java. The handler may block, and is interrupted when its time is up. */
    fun validateBlocking(path: String, handler: Consumer<Admission>): Webhooks =
        validate(path) { runInterruptible(elastic) { handler.accept(it) } }

    /** [mutate], for Java. */
    fun mutateBlocking(path: String, handler: Function<Admission, out Any?>): Webhooks =
        mutate(path) { runInterruptible(elastic) { handler.apply(it) } }

    /** As [validate]. The manifests hold a configuration that sends it the writes of [kind]. */
    @JvmSynthetic
    fun validate(path: String, kind: String, handler: suspend (Admission) -> Unit): Webhooks =
        route(path, false, kind) { handler(it).let { null } }

    /** As [mutate]. The manifests hold a configuration that sends it the writes of [kind]. */
    @JvmSynthetic
    fun mutate(path: String, kind: String, handler: suspend (Admission) -> Any?): Webhooks =
        route(path, true, kind, handler)

    /** [validate] with a kind, for Java. */
    fun validateBlocking(path: String, kind: String, handler: Consumer<Admission>): Webhooks =
        validate(path, kind) { runInterruptible(elastic) { handler.accept(it) } }

    /** [mutate] with a kind, for Java. */
    fun mutateBlocking(path: String, kind: String, handler: Function<Admission, out Any?>): Webhooks =
        mutate(path, kind) { runInterruptible(elastic) { handler.apply(it) } }

    /** [handler] gets an object and an `apiVersion`, and returns it in that version. [kind] is the name of the CRD. */
    @JvmSynthetic
    fun convert(path: String, kind: String, handler: suspend (KubeObject, String) -> Any): Webhooks = apply {
        val callback = Callback { message ->
            val (wanted, given) = message.objects.map { KubeObject(it.body, serializer) }
            try {
                val converted = handler(given, wanted.text("apiVersion").orEmpty())
                answerJson(message.id, KubeObject(converted, serializer).json)
            } catch (thrown: Throwable) {
                if (currentCoroutineContext().isActive) logger.error("the webhook {} failed", path, thrown)
                throw thrown
            }
        }
        handle.convert(path, kind, callback.calls)
        callbacks += callback
    }

    /** [convert], for Java. */
    fun convertBlocking(path: String, kind: String, handler: BiFunction<KubeObject, String, out Any>): Webhooks =
        convert(path, kind) { given, version -> runInterruptible(elastic) { handler.apply(given, version) } }

    override fun service() = handle.service()

    private fun route(path: String, mutates: Boolean, kind: String?, handler: suspend (Admission) -> Any?) = apply {
        val callback = Callback { message ->
            val request = Admission(message.objects, serializer)
            val verdict = try {
                val answer = handler(request)?.let { KubeObject(it, serializer) }
                val known = answer?.typed?.known(request.obj.toJsonObject())
                """"object":${answer?.json}""" + known?.let { ""","known":$it""" }.orEmpty()
            } catch (denial: Deny) {
                """"deny":${encode(denial.message.orEmpty())},"status":${denial.status}"""
            } catch (thrown: Throwable) {
                if (currentCoroutineContext().isActive) logger.error("the webhook {} failed", path, thrown)
                throw thrown
            }
            answerJson(message.id, """{$verdict,"warnings":${encode(request.warnings.toList())}}""")
        }
        handle.route(path, mutates, kind, callback.calls)
        callbacks += callback
    }
}
