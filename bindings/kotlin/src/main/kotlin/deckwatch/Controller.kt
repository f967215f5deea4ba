package deckwatch

import deckwatch.internal.Callback
import deckwatch.internal.NativeCalls
import deckwatch.internal.NativeCluster
import deckwatch.internal.elastic
import deckwatch.internal.encode
import deckwatch.internal.handling
import deckwatch.internal.inSeconds
import kotlinx.coroutines.runInterruptible
import java.time.Duration
import java.util.function.Function
import java.util.function.Predicate
import kotlin.time.toJavaDuration

/** A handler for Java. It may block, and is interrupted when it should stop. It returns null or a [Requeue]. */
fun interface BlockingHandler<T> {
    @Throws(Exception::class)
    fun handle(obj: T, ctx: Context): Requeue?
}

/**
 * Calls a handler for each object of a primary watch, when it or a related object changes.
 *
 * Nothing is called until all its watches have synced, nor for an absent object. One key is with one worker at a
 * time, and a change meanwhile causes exactly one more call. Set it up first, and then pass it to [Cluster.run].
 */
class Controller<T : Any> internal constructor(
    cluster: NativeCluster,
    primary: Watch<T>,
    options: ControllerOptions,
    filter: Predicate<Event<T>>?,
) : Service() {
    private val decoder = primary.decoder
    private val handle =
        cluster.controller(decoder.watch, keep(filter?.let(decoder::filter)), encode(options))

    /** Its name in logs and metrics, and the field manager of its writes. */
    val name: String get() = handle.name()

    /**
     * Sets what is called for each object that is not terminating, on the dispatcher of `run`.
     *
     * It may return [Requeue], or throw [Retry] or [Permanent]. Anything else that it throws is logged, and the key
     * is retried with backoff.
     */
    @JvmSynthetic
    fun reconcile(handler: suspend (T, Context) -> Any?): Controller<T> = register(handler, handle::reconcile)

    /**
     * Stores the finalizer [name] on each object before its first reconcile. Once the object is terminating,
     * [handler] is called until it succeeds, and then the finalizer is removed.
     */
    @JvmSynthetic
    fun finalize(name: String, handler: suspend (T, Context) -> Any?): Controller<T> =
        register(handler) { handle.addFinalizer(name, it) }

    /**
     * Calls [handler] for each object once in each [period], whether or not it fails.
     *
     * The first calls are spread over the period. None overlaps its key's reconcile.
     */
    @JvmSynthetic
    fun every(period: Duration, handler: suspend (T, Context) -> Any?): Controller<T> =
        register(handler) { handle.every(period.inSeconds(), it) }

    @JvmSynthetic
    fun every(period: kotlin.time.Duration, handler: suspend (T, Context) -> Any?): Controller<T> =
        every(period.toJavaDuration(), handler)

    /**
     * Runs one long task for each object. After a failure it starts again, with backoff.
     *
     * It holds no worker. It is cancelled before its object is finalized, and when that, its shard or the Lease goes.
     * [Context.latest] gives the object as it is now.
     */
    @JvmSynthetic
    fun daemon(handler: suspend (T, Context) -> Any?): Controller<T> = register(handler, handle::daemon)

    /** [every], for Java. */
    fun everyBlocking(period: Duration, handler: BlockingHandler<T>): Controller<T> = every(period, suspending(handler))

    /** [daemon], for Java. Each takes a thread, which is interrupted when it should stop. */
    fun daemonBlocking(handler: BlockingHandler<T>): Controller<T> = daemon(suspending(handler))

    /** [reconcile], for Java. */
    fun reconcileBlocking(handler: BlockingHandler<T>): Controller<T> = reconcile(suspending(handler))

    /** [finalize], for Java. */
    fun finalizeBlocking(name: String, handler: BlockingHandler<T>): Controller<T> = finalize(name, suspending(handler))

    /** Reconciles the owner of any object of [watch] whose event passes [filter]. */
    @JvmOverloads
    fun <U : Any> owns(watch: Watch<U>, filter: Predicate<Event<U>>? = null): Controller<T> =
        apply { handle.owns(watch.decoder.watch, keep(filter?.let(watch.decoder::filter))) }

    /** Reconciles the primary objects that have the name or key of an object of [watch] in their [index]. */
    @JvmOverloads
    fun <U : Any> watches(watch: Watch<U>, index: String, filter: Predicate<Event<U>>? = null): Controller<T> =
        relate(watch, index, null, filter)

    /** Reconciles the keys that [map] gives for an object of [watch]. A bare name is in that object's namespace. */
    @JvmOverloads
    fun <U : Any> watches(
        watch: Watch<U>,
        filter: Predicate<Event<U>>? = null,
        map: Function<U, out Iterable<String>>,
    ): Controller<T> = relate(watch, null, watch.decoder.mapper(map), filter)

    /**
     * Declares a right that no watch or `owns` implies, for the `manifests` command.
     *
     * [resource] is a kind with an optional subresource, as in "pods/exec". The right holds wherever the primaries are.
     */
    fun needs(resource: String, vararg verbs: String): Controller<T> = needs(resource, verbs.toList(), null)

    /** The same in [namespace], or in all for "*". */
    fun needs(resource: String, verbs: List<String>, namespace: String?): Controller<T> =
        apply { handle.needs(resource, verbs, namespace) }

    /** Reconciles a key once [after] has passed. Any thread may call this, at any time. */
    @JvmOverloads
    fun enqueue(key: String, after: Duration = Duration.ZERO) = handle.enqueue(key, after.inSeconds())

    override fun service() = handle.service()

    private fun <U : Any> relate(watch: Watch<U>, index: String?, map: Callback?, filter: Predicate<Event<U>>?) =
        apply {
            handle.watches(watch.decoder.watch, index, keep(map), keep(filter?.let(watch.decoder::filter)))
        }

    private fun keep(callback: Callback?): NativeCalls? = callback?.also(callbacks::add)?.calls

    private fun suspending(handler: BlockingHandler<T>): suspend (T, Context) -> Any? =
        { obj, ctx -> runInterruptible(elastic) { handler.handle(obj, ctx) } }

    private fun register(handler: suspend (T, Context) -> Any?, add: (NativeCalls) -> Unit) = apply {
        val callback = decoder.handling(handler)
        add(callback.calls)
        keep(callback)
    }
}
