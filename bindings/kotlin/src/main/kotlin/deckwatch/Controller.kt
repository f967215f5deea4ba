package deckwatch

import deckwatch.internal.Callback
import deckwatch.internal.NativeCalls
import deckwatch.internal.NativeCluster
import deckwatch.internal.elastic
import deckwatch.internal.encode
import deckwatch.internal.inSeconds
import deckwatch.internal.logger
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.isActive
import kotlinx.coroutines.runInterruptible
import java.time.Duration
import java.util.concurrent.CompletionException
import java.util.concurrent.ExecutionException
import java.util.function.Function
import java.util.function.Predicate

/** Returned by a handler that wants another call, whether or not anything changes. */
data class Requeue(val after: Duration = Duration.ZERO) {
    init {
        if (after.isNegative) throw invalid("Requeue takes zero or more time, not $after")
    }
}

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
     * It may return [Requeue]. What it throws is logged, and the key is retried with backoff.
     */
    @JvmSynthetic
    fun reconcile(handler: suspend (T, Context) -> Any?): Controller<T> = register(null, handler)

    /**
     * Stores the finalizer [name] on each object before its first reconcile. Once the object is terminating,
     * [handler] is called until it succeeds, and then the finalizer is removed.
     */
    @JvmSynthetic
    fun finalize(name: String, handler: suspend (T, Context) -> Any?): Controller<T> = register(name, handler)

    /** [reconcile], for Java. */
    fun reconcileBlocking(handler: BlockingHandler<T>): Controller<T> = register(null, suspending(handler))

    /** [finalize], for Java. */
    fun finalizeBlocking(name: String, handler: BlockingHandler<T>): Controller<T> = register(name, suspending(handler))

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

    private fun register(finalizer: String?, handler: suspend (T, Context) -> Any?) = apply {
        val callback = Callback { message ->
            val (row, context) = message.objects.single() to checkNotNull(message.context)
            val obj = decoder.fit(row) ?: return@Callback answerMisfit(message.id)
            // The process may have been frozen since the core asked.
            if (context.isCancelled()) throw CancellationException("the call was cancelled before it began")
            try {
                answerHandled(message.id, (handler(obj, Context(context, row, obj)) as? Requeue)?.after?.inSeconds())
            } catch (thrown: Throwable) {
                if (thrown !is CancellationException || currentCoroutineContext().isActive) {
                    context.failure(kindOf(thrown)?.name?.lowercase())?.let { logger.error(it, thrown) }
                }
                throw thrown
            }
        }
        if (finalizer == null) handle.reconcile(callback.calls) else handle.addFinalizer(finalizer, callback.calls)
        keep(callback)
    }
}

/** A Java handler meets our errors inside those of a future. */
private fun kindOf(thrown: Throwable?): ErrorKind? = when (thrown) {
    is DeckwatchException -> thrown.kind
    is ExecutionException, is CompletionException -> kindOf(thrown.cause)
    else -> null
}
