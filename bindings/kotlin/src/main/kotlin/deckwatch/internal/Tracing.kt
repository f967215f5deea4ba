package deckwatch.internal

import io.opentelemetry.api.GlobalOpenTelemetry
import io.opentelemetry.api.common.Attributes
import io.opentelemetry.api.trace.Span
import io.opentelemetry.api.trace.SpanKind
import io.opentelemetry.api.trace.StatusCode
import io.opentelemetry.api.trace.Tracer
import io.opentelemetry.api.trace.TracerProvider
import io.opentelemetry.context.Context
import io.opentelemetry.context.Scope
import kotlinx.coroutines.ThreadContextElement
import kotlinx.coroutines.withContext
import kotlinx.serialization.Serializable
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.jsonPrimitive
import kotlinx.serialization.json.long
import java.util.concurrent.TimeUnit.MICROSECONDS
import kotlin.coroutines.AbstractCoroutineContextElement
import kotlin.coroutines.CoroutineContext

/** Replays a handler's span, as the core describes it. It may be touched only if OpenTelemetry is on the class path. */
internal object Tracing {
    suspend fun around(context: NativeContext, call: suspend () -> Any?): Any? {
        // `get` would fix the global instance, and make the program's own later `set` throw.
        val provider = GlobalOpenTelemetry.getOrNoop().tracerProvider
        if (provider === TracerProvider.noop()) return call()
        val start = read<SpanRecord>(context.span() ?: return call())
        val tracer = provider.get("deckwatch")
        val span = tracer.spanBuilder(start.name).setNoParent().setAllAttributes(attributesOf(start)).startSpan()
        if (span.isRecording) context.recordRequests()
        val outcome = runCatching { withContext(CurrentSpan(Context.root().with(span))) { call() } }
        if (span.isRecording) replay(tracer, span, read(context.endedSpan(outcome)))
        span.end()
        return outcome.getOrThrow()
    }

    private fun replay(tracer: Tracer, span: Span, record: SpanRecord) {
        span.setAllAttributes(attributesOf(record))
        if (record.error != null) span.setStatus(StatusCode.ERROR, record.error)
        for (it in record.children) {
            val builder = tracer.spanBuilder(it.name).setParent(Context.root().with(span)).setSpanKind(SpanKind.CLIENT)
            val child = builder.setStartTimestamp(checkNotNull(it.start), MICROSECONDS).startSpan()
            replay(tracer, child, it)
            child.end(checkNotNull(it.end), MICROSECONDS)
        }
    }

    private fun attributesOf(record: SpanRecord): Attributes {
        val all = Attributes.builder()
        for ((name, value) in record.attributes) {
            when {
                value is JsonArray -> all.put(name, *value.map { it.jsonPrimitive.content }.toTypedArray())
                value.jsonPrimitive.isString -> all.put(name, value.jsonPrimitive.content)
                else -> all.put(name, value.jsonPrimitive.long)
            }
        }
        return all.build()
    }
}

@Serializable
private class SpanRecord(
    val name: String,
    val attributes: JsonObject,
    val error: String?,
    val start: Long?,
    val end: Long?,
    val children: List<SpanRecord>,
)

/** Makes a span current on whichever thread a coroutine runs. */
private class CurrentSpan(private val current: Context) :
    AbstractCoroutineContextElement(CurrentSpan),
    ThreadContextElement<Scope> {
    companion object : CoroutineContext.Key<CurrentSpan>

    override fun updateThreadContext(context: CoroutineContext): Scope = current.makeCurrent()

    override fun restoreThreadContext(context: CoroutineContext, oldState: Scope) = oldState.close()
}
