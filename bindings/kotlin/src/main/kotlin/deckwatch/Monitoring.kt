package deckwatch

import deckwatch.internal.Callback
import deckwatch.internal.elastic
import deckwatch.internal.encode
import deckwatch.internal.library
import deckwatch.internal.wellFormed
import kotlinx.coroutines.runInterruptible
import java.util.concurrent.Callable

/**
 * Your own readiness checks and metrics, which [Cluster.run] adds to the endpoints of [RunOptions.serve].
 *
 * A function is cancelled when its time is up. It is not called again while it runs.
 */
class Monitoring @JvmOverloads constructor(options: MonitoringOptions = MonitoringOptions()) : Service() {
    private val handle = library.newMonitoring(encode(options))

    /** Adds a check. False, an exception or a time-out fails /readyz with [name]. */
    @JvmSynthetic
    fun readiness(name: String, check: suspend () -> Boolean): Monitoring = apply {
        val callback = Callback { message -> answerVerdicts(message.id, listOf(check())) }
        handle.addCheck(name, callback.calls)
        callbacks += callback
    }

    /**
     * Adds to /metrics what [render] gives, as Micrometer's `scrape()` does.
     *
     * If it fails or runs out of time, the rest is served without it.
     */
    @JvmSynthetic
    fun metrics(render: suspend () -> String): Monitoring = apply {
        val callback = Callback { message -> answerText(message.id, render().wellFormed()) }
        handle.addMetrics(callback.calls)
        callbacks += callback
    }

    /** [readiness], for Java. The check may block, and is interrupted when its time is up. */
    fun readinessBlocking(name: String, check: Callable<Boolean>): Monitoring =
        readiness(name) { runInterruptible(elastic, check::call) }

    /** [metrics], for Java. */
    fun metricsBlocking(render: Callable<String>): Monitoring = metrics { runInterruptible(elastic, render::call) }

    override fun service() = handle.service()
}
