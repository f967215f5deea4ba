package deckwatch

import deckwatch.internal.ModelDecoder
import deckwatch.internal.NativeQueue
import deckwatch.internal.NativeTurn
import deckwatch.internal.Receiver
import deckwatch.internal.encode
import deckwatch.internal.inSeconds
import deckwatch.internal.logger
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.TimeoutCancellationException
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.FlowCollector
import java.time.Duration
import java.util.function.Consumer
import java.util.function.Predicate

/**
 * Keys that wait for any number of workers, each of which collects this flow.
 *
 * No key is with two workers at once, and any number of adds meanwhile cause one more turn. Changes go ahead of the
 * initial list and of resyncs. Cancelling a wait loses no key.
 */
class Queue internal constructor(private val handle: NativeQueue) :
    Flow<Work>,
    AutoCloseable {
    private val decoders = HashMap<Int, ModelDecoder<*>>()
    private val receiver = Receiver(handle::ready) { handle.take()?.let { Work(it, ::decoderOf) } }

    /** How many keys are due and wait for a worker. */
    @get:JvmName("size")
    val size: Int get() = handle.depth()

    /** Adds a key once [after] has passed. Of several delays, the one that ends first counts. */
    @JvmOverloads
    fun add(key: String, after: Duration = Duration.ZERO) = handle.add(key, after.inSeconds())

    /** Adds the key of each event that passes [filter], along with the event. */
    @JvmOverloads
    @Synchronized
    fun <T : Any> feed(watch: Watch<T>, options: FeedOptions = FeedOptions(), filter: Predicate<Event<T>>? = null) {
        val callback = filter?.let(watch.decoder::filter)
        decoders[handle.feed(watch.decoder.watch, callback?.calls, encode(options))] = watch.decoder
        callback?.serveInBackground()
    }

    /** The next key. It throws [TimeoutException], and [ClosedException] once closed and drained. */
    @JvmSynthetic
    suspend fun next(timeout: Duration? = null): Work = receiver.next(timeout)

    /** For a Java thread: blocks for the next key. Null once closed and drained. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun nextBlocking(timeout: Duration? = null): Work? = unlessClosed { receiver.nextBlocking(timeout) }

    @JvmSynthetic
    override suspend fun collect(collector: FlowCollector<Work>) {
        while (true) collector.emit(unlessClosed { next() } ?: return)
    }

    /** Takes no more keys, and drops the delayed ones. Those in line are still handed out. */
    override fun close() = handle.close()

    @Synchronized
    private fun decoderOf(feed: Int) = decoders.getValue(feed)
}

/** One worker's turn with one key. No other gets the key until it ends, best through [use]. */
class Work internal constructor(private val turn: NativeTurn, decoderOf: (Int) -> ModelDecoder<*>) {
    val key: String get() = turn.key

    /** 1, plus the failures since the key was last done. */
    val attempt: Int get() = turn.attempt

    /** All of the key's events since it was last done, merged if the queue passed its budget. */
    val events: List<Event<*>> by lazy {
        turn.events.zip(turn.feeds) { it, feed -> decoderOf(feed).event(it) }.filterNotNull()
    }

    /** Calls [body], and is done when that is. An exception is logged, and the key is retried with backoff. */
    @JvmSynthetic
    inline fun use(body: (Work) -> Unit) {
        try {
            body(this)
        } catch (thrown: Throwable) {
            fail(thrown)
        } finally {
            done()
        }
    }

    /** [use], for Java. */
    fun process(body: Consumer<Work>) = use(body::accept)

    /** Ends the turn, and forgets the key's events and failures. Only the first ending counts. */
    fun done() = turn.work.done()

    /** As [done], and the key comes again. */
    fun requeue(after: Duration) = turn.work.requeue(after.inSeconds())

    /** Ends the turn as a failure. The key comes again after its backoff, with its events. */
    fun retry() = turn.work.retry()

    @PublishedApi
    @JvmSynthetic
    internal fun fail(thrown: Throwable) {
        retry()
        // A `withTimeout` inside the body is a failure of the body, not the end of the worker.
        val ends = thrown !is Exception || (thrown is CancellationException && thrown !is TimeoutCancellationException)
        if (ends) throw thrown
        logger.error("attempt {} at {} failed", attempt, key, thrown)
    }
}
