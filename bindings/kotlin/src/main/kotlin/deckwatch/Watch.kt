package deckwatch

import deckwatch.internal.ModelDecoder
import deckwatch.internal.encode
import deckwatch.internal.inSeconds
import deckwatch.internal.promiseEnd
import deckwatch.internal.read
import kotlinx.coroutines.runBlocking
import java.time.Duration
import java.util.concurrent.CompletableFuture
import java.util.function.Consumer
import java.util.function.Function

/**
 * A cache of the objects that a query selects, kept current through any fault. Any thread may use it.
 *
 * After faults end it holds exactly what the server holds; until then [health] says why not. Before the first sync,
 * reads throw. They never answer "empty". Each read gives values of its own.
 */
class Watch<T : Any> internal constructor(internal val decoder: ModelDecoder<T>) : AutoCloseable {
    private val handle = decoder.watch

    init {
        // With onInvalid every object is decoded, whether or not anybody reads it.
        if (decoder.onInvalid != null) Subscription(decoder, handle.subscribeForMisfits(), true).listen {}
    }

    /** Whether the cache is current, and if not, why. */
    val health: Health get() = Health(read(handle.health()))

    /** How many objects it holds. */
    @get:JvmName("size")
    val size: Int
        @Synchronized get() {
            if (decoder.fitsAll) return handle.count()
            handle.unjudged().forEach { get(it) }
            return handle.countFitting()
        }

    /**
     * Waits for the first whole listing.
     *
     * It throws at once on a bad selector, an unknown kind or a refusal, and at [timeout] with the last cause. The
     * watch goes on trying either way.
     */
    @JvmSynthetic
    suspend fun synced(timeout: Duration? = null) {
        handle.synced(timeout?.inSeconds()).await()
        if (decoder.onInvalid != null) size
    }

    /** [synced], for Java. */
    @JvmOverloads
    fun syncedAsync(timeout: Duration? = null): CompletableFuture<Void?> = promiseEnd { synced(timeout) }

    /** [synced], for a Java thread. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun syncedBlocking(timeout: Duration? = null): Unit = runBlocking { synced(timeout) }

    /** The object of this name or "namespace/name" key. With no [namespace], it is in the watch's only one. */
    @JvmOverloads
    operator fun get(name: String, namespace: String? = null): T? = handle.get(name, namespace)?.let(decoder::fit)

    /** The objects in [namespace], or in all, that have these [labels], sorted by key. */
    @JvmOverloads
    fun list(namespace: String? = null, labels: String = ""): List<T> =
        decoder.fitting(handle.list(namespace, encode(labels)))

    /** The objects that have [value] in the named index, sorted by key. */
    fun lookup(index: String, value: Any): List<T> = decoder.fitting(handle.lookup(index, value.toString()))

    /** A live map from what [classify] returns to the objects that gave it. Null leaves an object out. */
    fun <K : Any> groupBy(classify: Function<in T, out K?>): Groups<K, T> =
        groupByEach { listOfNotNull(classify.apply(it)) }

    /** As [groupBy], with any number of groups for each object. */
    fun <K : Any> groupByEach(classify: Function<in T, out Iterable<K>>): Groups<K, T> = Groups(decoder, classify)

    /** Starts a subscription now, whether or not the watch has synced. */
    @JvmOverloads
    fun subscribe(options: SubscribeOptions = SubscribeOptions()): Subscription<T> =
        Subscription(decoder, handle.subscribe(encode(options)), options.initial != false)

    /** Calls back with each event, in order, on a background thread. What the callback throws is logged. */
    @JvmSynthetic
    fun onEvent(options: SubscribeOptions = SubscribeOptions(), callback: suspend (Event<T>) -> Unit): Listener =
        subscribe(options).listen(callback)

    /** For Java. The callback may block. */
    @JvmOverloads
    fun onEvent(options: SubscribeOptions = SubscribeOptions(), callback: Consumer<Event<T>>): Listener =
        subscribe(options).listen({ callback.accept(it) })

    /** Frees the cache and ends its subscriptions. */
    override fun close() = handle.close()

    /** What is watched, in words. */
    override fun toString() = handle.describe()
}
