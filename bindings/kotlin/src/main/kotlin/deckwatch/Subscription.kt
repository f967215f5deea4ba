package deckwatch

import deckwatch.internal.ModelDecoder
import deckwatch.internal.NativeEvent
import deckwatch.internal.NativeSubscription
import deckwatch.internal.Receiver
import deckwatch.internal.background
import deckwatch.internal.logger
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.FlowCollector
import kotlinx.coroutines.launch
import java.time.Duration

/**
 * A watch's history from the moment of `subscribe()`, with no gap or repeat between the snapshot and the changes.
 *
 * As a flow it ends when it, its watch or its cluster is closed. Each event is delivered once: a collection that is
 * cancelled loses none, and the next one goes on from there.
 */
class Subscription<T : Any> internal constructor(
    private val decoder: ModelDecoder<T>,
    private val handle: NativeSubscription,
    hearsAll: Boolean,
) : Flow<Event<T>>,
    AutoCloseable {
    private val hidden = HashSet<String>().takeIf { hearsAll }
    private val batch = ArrayDeque<NativeEvent>()
    private val receiver = Receiver(handle::ready, ::takeNow)

    /**
     * The next event. It throws [TimeoutException], and [ClosedException] at the end.
     *
     * Prefer [timeout] to `withTimeout`, which may discard a result that came just in time.
     */
    @JvmSynthetic
    suspend fun next(timeout: Duration? = null): Event<T> = receiver.next(timeout)

    /** For a Java thread: blocks for the next event. Null at the end. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun nextBlocking(timeout: Duration? = null): Event<T>? = unlessClosed { receiver.nextBlocking(timeout) }

    @JvmSynthetic
    override suspend fun collect(collector: FlowCollector<Event<T>>) {
        while (true) collector.emit(unlessClosed { receiver.next(null) } ?: return)
    }

    /** Drops the unread events and ends the flow. */
    override fun close() {
        handle.close()
        synchronized(batch, batch::clear)
    }

    private fun takeNow(): Event<T>? {
        synchronized(batch) {
            while (batch.isNotEmpty() || batch.addAll(handle.takeBatch())) {
                decoder.event(batch.removeFirst(), hidden)?.let { return it }
            }
            return null
        }
    }

    internal fun listen(callback: suspend (Event<T>) -> Unit): Listener {
        handle.listen(false)
        background.launch {
            collect { event ->
                runCatching { callback(event) }
                    .onFailure { logger.error("the onEvent callback failed on {}", event, it) }
            }
        }.invokeOnCompletion { close() }
        return Listener(this)
    }
}

/** A callback that hears a watch's events until this or the watch is closed. */
class Listener internal constructor(private val subscription: AutoCloseable) : AutoCloseable {
    /** Stops calling back. A call that is running finishes. */
    override fun close() = subscription.close()
}

internal inline fun <T> unlessClosed(read: () -> T): T? = try {
    read()
} catch (_: ClosedException) {
    null
}
