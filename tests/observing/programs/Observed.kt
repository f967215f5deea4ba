// The operator that `test_languages.py` describes. With the argument "java", its handler is `ObservedFromJava`.

package observed

import ch.qos.logback.classic.Level
import ch.qos.logback.classic.LoggerContext
import ch.qos.logback.classic.spi.ILoggingEvent
import ch.qos.logback.core.AppenderBase
import com.fasterxml.jackson.databind.ObjectMapper
import deckwatch.Context
import deckwatch.ControllerOptions
import deckwatch.KubeObject
import deckwatch.Monitoring
import deckwatch.MonitoringOptions
import deckwatch.Permanent
import deckwatch.Retry
import deckwatch.RunOptions
import deckwatch.WatchOptions
import deckwatch.connect
import io.opentelemetry.api.GlobalOpenTelemetry
import io.opentelemetry.api.trace.StatusCode
import io.opentelemetry.sdk.OpenTelemetrySdk
import io.opentelemetry.sdk.trace.ReadWriteSpan
import io.opentelemetry.sdk.trace.ReadableSpan
import io.opentelemetry.sdk.trace.SdkTracerProvider
import io.opentelemetry.sdk.trace.SpanProcessor
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.delay
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import org.slf4j.LoggerFactory
import org.slf4j.MDC
import java.time.Duration

class Broken : RuntimeException("private-matter")

private val mapper = ObjectMapper()

private fun show(vararg line: Pair<String, Any?>) = println(mapper.writeValueAsString(line.toMap()))

private object SpanPrinter : SpanProcessor {
    override fun isStartRequired() = false

    override fun isEndRequired() = true

    override fun onStart(parent: io.opentelemetry.context.Context, span: ReadWriteSpan) = Unit

    override fun onEnd(ended: ReadableSpan) {
        val span = ended.toSpanData()
        show(
            "span" to span.name,
            "id" to span.spanId,
            "parent" to span.parentSpanId.takeIf { span.parentSpanContext.isValid },
            "kind" to span.kind,
            "attributes" to span.attributes.asMap().mapKeys { it.key.key },
            "events" to span.events.toString(),
            "error" to span.status.description.takeIf { span.status.statusCode == StatusCode.ERROR },
            "start" to span.startEpochNanos / 1e9,
            "end" to span.endEpochNanos / 1e9,
        )
    }
}

private object LogPrinter : AppenderBase<ILoggingEvent>() {
    override fun append(event: ILoggingEvent) {
        val names = mapOf("controller" to "controller", "key" to "key", "id" to "reconcileId")
        show("log" to event.formattedMessage, "fields" to names.mapValues { event.mdcPropertyMap[it.value] })
    }
}

private suspend fun reconcile(obj: KubeObject, ctx: Context): Any {
    delay(1)
    ctx.log.info("hel{}", "lo")
    check(MDC.get("key") == null)
    withContext(Dispatchers.IO) { GlobalOpenTelemetry.getTracer("test").spanBuilder("own").startSpan().end() }
    when (obj.name) {
        "broken" -> throw Broken()
        "retry" -> throw Retry("starting", Duration.ofHours(1))
        "permanent" -> throw Permanent("InvalidSpec", "size must be odd")
    }
    ctx.get("configmaps", "absent")
    ctx.patch(mapOf("data" to mapOf("seen" to "yes")))
    return mapOf("phase" to "Ready")
}

private fun monitoring() = Monitoring(MonitoringOptions(readinessTimeout = Duration.ofMillis(300)))
    .readiness("fine") { true }
    .readiness("database") { false }
    .readiness("queue") { throw Broken() }
    .readiness("cache") { awaitCancellation() }
    .metrics { ObservedFromJava.METRICS }
    .metrics { throw Broken() }

fun main(arguments: Array<String>) {
    val logging = (LoggerFactory.getILoggerFactory() as LoggerContext).apply { reset() }
    logging.getLogger("ROOT").apply { level = Level.INFO }.addAppender(LogPrinter.apply { start() })
    val provider = SdkTracerProvider.builder().addSpanProcessor(SpanPrinter).build()
    OpenTelemetrySdk.builder().setTracerProvider(provider).buildAndRegisterGlobal()
    provider.get("test").spanBuilder("run").startSpan().makeCurrent()

    connect().use { cluster ->
        fun watch(speed: String) = cluster.watch("configmaps", WatchOptions(cluster.namespace, labels = "speed=$speed"))
        val isJava = arguments.single() == "java"
        val seen = cluster.controller(watch("quick"), ControllerOptions("seen", backoff = Duration.ofMinutes(2)))
        if (isJava) seen.reconcileBlocking(ObservedFromJava::reconcile) else seen.reconcile(::reconcile)
        seen.every(Duration.ofMillis(500)) { _, _ -> }.daemon { _, _ -> }
        val hasty = cluster.controller(watch("slow"), ControllerOptions("hasty", timeout = Duration.ofMillis(200)))
        hasty.reconcile { _, _ -> awaitCancellation() }
        val monitoring = if (isJava) ObservedFromJava.monitoring() else monitoring()
        val options = RunOptions(serve = System.getenv("SERVE"), signals = true)
        runBlocking { cluster.run(seen, hasty, monitoring, options = options) }
    }
}
