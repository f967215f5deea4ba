package deckwatch

import deckwatch.internal.ModelDecoder
import deckwatch.internal.NativeRow
import deckwatch.internal.Receiver
import deckwatch.internal.background
import deckwatch.internal.logger
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.launch
import java.util.function.BiConsumer
import java.util.function.Function

/** A watch's objects, grouped by a function. Each read first takes in the changes since the last. */
class Groups<K : Any, T : Any> internal constructor(
    private val decoder: ModelDecoder<T>,
    private val classify: Function<in T, out Iterable<K>>,
) : AutoCloseable {
    private val handle = decoder.watch.group()
    private val numbers = HashMap<K, Long>()
    private val groups = HashMap<Long, K>()
    private var lastNumber = 0L

    /** The groups that have objects. */
    val keys: Set<K> get() = current { handle.all().map(groups::getValue).toSet() }

    /** The group's objects, sorted by key. */
    operator fun get(group: K): List<T> = current { numbers[group]?.let(::entry)?.second.orEmpty() }

    /** All groups at one moment. */
    fun toMap(): Map<K, List<T>> = current { handle.all().associate(::entry) }

    /**
     * Each group with its objects, and again whenever those change; with none, it is gone.
     *
     * Changes that you have yet to collect merge. It ends when the groups or their watch are closed.
     */
    @JvmSynthetic
    fun changes(): Flow<Pair<K, List<T>>> = flow {
        val changes = synchronized(this@Groups, handle::follow)
        val receiver = Receiver(changes::ready) { current(isRead = false) { changes.take()?.let(::entry) } }
        AutoCloseable(changes::close).use { while (true) emit(unlessClosed { receiver.next(null) } ?: break) }
    }

    /** [changes], for Java. The callback may block, and what it throws is logged. */
    fun onChange(callback: BiConsumer<K, List<T>>): Listener {
        handle.waitForKind()
        val listening = background.launch {
            changes().collect { (group, objects) ->
                runCatching { callback.accept(group, objects) }
                    .onFailure { logger.error("the onChange callback failed", it) }
            }
        }
        return Listener(listening::cancel)
    }

    /** Stops following the watch, and frees the groups. */
    @Synchronized
    override fun close() {
        handle.close()
        numbers.clear()
        groups.clear()
    }

    private fun entry(number: Long) = groups.getValue(number) to decoder.fitting(handle.members(number))

    @Synchronized
    private fun <R> current(isRead: Boolean = true, read: () -> R): R {
        generateSequence { handle.changed(isRead).ifEmpty { null } }.forEach { handle.assign(it.map(::numbersOf)) }
        handle.unused().forEach { numbers.remove(groups.remove(it)) }
        return read()
    }

    private fun numbersOf(row: NativeRow): List<Long> = try {
        decoder.fit(row)?.let(classify::apply)?.toSet().orEmpty().map { group ->
            numbers.getOrPut(group) { ++lastNumber }.also { groups[it] = group }
        }
    } catch (thrown: Exception) {
        // Its text may quote a Secret.
        logger.error("the groupBy function threw {} on {}, which is left out", thrown.javaClass.name, row.key)
        emptyList()
    }
}
