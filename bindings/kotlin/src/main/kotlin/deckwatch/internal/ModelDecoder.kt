package deckwatch.internal

import deckwatch.Decoder
import deckwatch.Event
import deckwatch.EventType
import deckwatch.InvalidException
import deckwatch.KubeObject
import deckwatch.ModelSerializer
import java.util.function.BiConsumer
import java.util.function.Function
import java.util.function.Predicate

/** Turns the text of a watch's objects into values. No two readers share one. */
internal class ModelDecoder<T : Any>(
    val watch: NativeWatch,
    private val decoder: Decoder<T>,
    val onInvalid: BiConsumer<KubeObject, InvalidException>?,
    val serializer: ModelSerializer = DefaultSerializer,
) {
    val fitsAll = decoder is WholeModel

    /** Null if the object does not fit. */
    @Suppress("UNCHECKED_CAST")
    fun fit(key: String, body: String): T? = try {
        if (fitsAll) KubeObject(body, key, null, serializer) as T else decoder.decode(body)
    } catch (thrown: Exception) {
        if (watch.reportMisfit(NativeRow(key, body))) report(KubeObject(body, key, null, serializer), thrown)
        null
    }

    fun fit(row: NativeRow): T? = fit(row.key, row.body)

    /** Those that fit, of the whole read that [batch] begins. */
    fun fitting(batch: NativeBatch): List<T> =
        generateSequence(batch.objects) { batch.rest?.take()?.ifEmpty { null } }.flatten().mapNotNull(::fit).toList()

    /**
     * The event as the model sees it, unless that hides it.
     *
     * A reader that has heard the whole history passes the keys that are [hidden] from it, which this keeps
     * up to date. Then the state before need not be decoded unless it is read.
     */
    fun event(raw: NativeEvent, hidden: MutableSet<String>? = null): Event<T>? {
        if (raw.kind == "reset_start") hidden?.clear()
        val row = raw.row ?: return Event(typeNamed(raw.kind), "", null, NO_OLD, raw.initial, raw.missed)
        val before = raw.previous?.let { lazy { fit(row.key, it) } } ?: NO_OLD
        val wasHidden = hidden?.remove(row.key)
        val fitted = raw.previous != null && !(wasHidden ?: (before.value == null))
        val now = fit(row)
        if (now == null && raw.kind != "deleted") hidden?.add(row.key)
        val allFit = now != null && fitted == (raw.previous != null)
        val kind = if (allFit) raw.kind else library.restricted(raw.kind, fitted, now != null)
        val type = typeNamed(kind ?: return null)
        val old = if (type == EventType.MODIFIED) before else NO_OLD
        return Event(type, row.key, now ?: before.value, old, raw.initial, raw.missed)
    }

    /** An event that [passes] fails on passes, since extra work is the lesser harm. */
    fun filter(passes: Predicate<in Event<T>>) = Callback { message ->
        val verdicts = message.events.map { raw ->
            runCatching { event(raw)?.let(passes::test) ?: false }
                .onFailure { logger.error("a filter failed on {}, which passes", raw.row?.key, it) }
        }
        answerVerdicts(message.id, verdicts.map { it.getOrDefault(true) })
    }

    fun mapper(keys: Function<in T, out Iterable<String>>) = Callback { message ->
        val found = message.objects.map { row ->
            runCatching { fit(row)?.let(keys::apply)?.filterNotNull() }
                .onFailure { logger.error("`map` failed on {}, which reconciles nothing", row.key, it) }
        }
        answerKeys(message.id, found.map { it.getOrNull().orEmpty() })
    }

    private fun report(misfit: KubeObject, thrown: Exception) {
        val error = decoder.misfit(misfit.key, misfit.json, thrown)
        val listener = onInvalid ?: return logger.warn("{}; it is left out of the watch", error.message)
        runCatching { listener.accept(misfit, error) }
            .onFailure { logger.error("onInvalid for {} failed", misfit.key, it) }
    }
}

private val NO_OLD = lazyOf(null)

private val TYPES = EventType.entries.associateBy { it.name.lowercase() }

private fun typeNamed(name: String) = TYPES.getValue(name)
