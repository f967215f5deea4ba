@file:JvmName("Sources")

package deckwatch

import deckwatch.internal.Callback
import deckwatch.internal.Logs
import deckwatch.internal.ModelDecoder
import deckwatch.internal.encode
import deckwatch.internal.inSeconds
import deckwatch.internal.library
import deckwatch.internal.textOf
import kotlinx.coroutines.runInterruptible
import java.time.Duration
import java.util.concurrent.Callable

/**
 * Watches anything that can be listed. Subscribers hear the differences between listings.
 *
 * @param key the field path that names each row.
 * @param every the time from the end of one fetch to the start of the next. Calls never overlap.
 * @param fetch gives the rows, each in a form that [KubeObject] takes.
 */
@JvmSynthetic
fun <T : Any> poll(
    key: String,
    every: Duration,
    decoder: Decoder<T>,
    options: SourceOptions = SourceOptions(),
    fetch: suspend () -> Iterable<Any>,
): Watch<T> {
    val callback = Callback { answerJson(it.id, arrayText(fetch())) }
    Logs.start()
    val watch = library.poll(callback.calls, key, every.inSeconds(), encode(options))
    callback.serveInBackground()
    return Watch(ModelDecoder(watch, decoder, options.onInvalid))
}

/** As the other [poll], with no model. */
@JvmSynthetic
fun poll(
    key: String,
    every: Duration,
    options: SourceOptions = SourceOptions(),
    fetch: suspend () -> Iterable<Any>,
): Watch<KubeObject> = poll(key, every, KubeObject.MODEL, options, fetch)

/** For Java. [fetch] may block, and is interrupted at its time-out. */
@JvmOverloads
fun <T : Any> pollBlocking(
    key: String,
    every: Duration,
    decoder: Decoder<T>,
    options: SourceOptions = SourceOptions(),
    fetch: Callable<out Iterable<Any>>,
): Watch<T> = poll(key, every, decoder, options) { runInterruptible(block = fetch::call) }

/** A feed to push rows into. [key] is the field path that names each row. */
fun source(key: String): Feed = Feed(key)

/**
 * Rows that the program pushes, from any thread, each in a form that [KubeObject] takes.
 *
 * A write shows in every watch by the time it returns, and one that throws changes nothing.
 */
class Feed internal constructor(key: String) : AutoCloseable {
    private val handle = library.newFeed(key).also { Logs.start() }

    /** Makes it hold exactly these rows. Subscribers hear the differences. */
    fun reset(rows: Iterable<Any>) = handle.reset(arrayText(rows))

    /** Adds or replaces one row. */
    fun put(row: Any) = handle.put(textOf(row))

    /** Removes the row with this key, if there is one. */
    fun remove(key: Any) = handle.remove(key.toString())

    /** Says that the rows may be stale. Watches are retrying until the next [reset]. */
    fun fail(cause: Any) = handle.fail(cause.toString())

    /** A watch on the rows, which syncs at the first write. */
    @JvmOverloads
    fun watch(options: SourceOptions = SourceOptions()): Watch<KubeObject> = watch(KubeObject.MODEL, options)

    /** The same, with rows read by [decoder]. */
    @JvmOverloads
    fun <T : Any> watch(decoder: Decoder<T>, options: SourceOptions = SourceOptions()): Watch<T> =
        Watch(ModelDecoder(handle.watch(encode(options)), decoder, options.onInvalid))

    /** Frees the rows and closes the watches. */
    override fun close() = handle.close()
}

private fun arrayText(rows: Iterable<Any>) = rows.joinToString(",", "[", "]") { textOf(it) }
