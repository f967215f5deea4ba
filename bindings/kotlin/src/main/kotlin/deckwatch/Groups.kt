package deckwatch

import deckwatch.internal.ModelDecoder
import deckwatch.internal.NativeRow
import deckwatch.internal.encode
import deckwatch.internal.logger
import deckwatch.internal.native
import java.util.TreeSet
import java.util.function.Function

/** A watch's objects, grouped by a function. Each read first takes in the changes since the last. */
class Groups<K : Any, T : Any> internal constructor(
    private val decoder: ModelDecoder<T>,
    private val classify: Function<in T, out Iterable<K>>,
) : AutoCloseable {
    // Only each object's latest state matters, so events merge at once.
    private val changes = native { decoder.watch.subscribe(encode(SubscribeOptions(bufferBytes = 0))) }
    private val members = HashMap<K, TreeSet<String>>()
    private val groupsOf = HashMap<String, Set<K>>()

    /** The groups that have objects. */
    val keys: Set<K> @Synchronized get() = current().keys.toSet()

    /** The group's objects, sorted by key. */
    @Synchronized
    operator fun get(group: K): List<T> = objects(current()[group].orEmpty())

    /** All groups at one moment. */
    @Synchronized
    fun toMap(): Map<K, List<T>> = current().mapValues { objects(it.value) }

    /** Stops following the watch, and frees the groups. */
    @Synchronized
    override fun close() {
        changes.shut()
        members.clear()
        groupsOf.clear()
    }

    private fun objects(keys: Set<String>) = keys.mapNotNull {
        native { decoder.watch.find(it, null) }?.let(decoder::fit)
    }

    private fun current(): Map<K, Set<String>> = native {
        // It throws if the watch has not synced.
        decoder.watch.count(false)
        for (event in generateSequence { changes.take().ifEmpty { null } }.flatten()) {
            val row = event.row ?: continue
            remove(row.key)
            if (event.kind != "deleted") add(row)
        }
        members
    }

    private fun remove(key: String) {
        for (group in groupsOf.remove(key).orEmpty()) {
            members.computeIfPresent(group) { _, keys -> keys.apply { remove(key) }.takeIf { it.isNotEmpty() } }
        }
    }

    private fun add(row: NativeRow) {
        try {
            val groups = classify.apply(decoder.fit(row) ?: return).toSet()
            groupsOf[row.key] = groups
            groups.forEach { members.getOrPut(it, ::TreeSet).add(row.key) }
        } catch (thrown: Exception) {
            // Its text may quote a Secret.
            logger.error("the groupBy function threw {} on {}, which is left out", thrown.javaClass.name, row.key)
        }
    }
}
