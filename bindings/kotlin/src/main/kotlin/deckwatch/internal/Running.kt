package deckwatch.internal

import deckwatch.Controller
import deckwatch.ElectionOptions
import deckwatch.Leadership
import deckwatch.RunOptions
import deckwatch.Service
import deckwatch.Webhooks
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext
import sun.misc.Signal
import sun.misc.SignalHandler

internal suspend fun NativeCluster.runAll(services: List<Service>, options: RunOptions) {
    val alive = signOfLife()
    val controllers = services.filterIsInstance<Controller<*>>().map { it.handle }
    val webhooks = services.filterIsInstance<Webhooks>().map { it.handle }
    native { run(controllers, webhooks, alive.calls, encode(options)) }.use { running ->
        StopOnSignals(if (options.signals) listOf("TERM", "INT") else emptyList(), running::stop).use {
            serving(services.flatMap { it.callbacks } + alive) {
                try {
                    running.outcome()
                } catch (cancelled: CancellationException) {
                    running.stop()
                    withContext(NonCancellable) { running.outcome() }
                    throw cancelled
                } finally {
                    Logs.flush()
                }
            }
        }
    }
}

/** The first signal stops the run. A second one gets the handler that was there before. */
private class StopOnSignals(names: List<String>, stop: () -> Unit) : AutoCloseable {
    // A shutdown hook would not do: by then, other hooks are closing what the reconciles use.
    private val before: Map<Signal, SignalHandler> = names.map(::Signal).associateWith { signal ->
        Signal.handle(signal) {
            stop()
            close()
        }
    }

    override fun close() = before.forEach { (signal, handler) -> Signal.handle(signal, handler) }
}

internal suspend fun <R> NativeCluster.lead(
    lease: String,
    options: ElectionOptions,
    body: suspend (Leadership) -> R,
): R {
    val alive = signOfLife()
    val term = native { leader(lease, alive.calls, encode(options)) }
    return serving(listOf(alive)) {
        try {
            term.won().await()
            coroutineScope {
                // It ends by throwing, which cancels the body.
                val loss = launch { term.lost().await() }
                body(Leadership(term)).also { if (term.isLeading()) loss.cancel() }
            }
        } finally {
            withContext(NonCancellable) { term.release().await() }
            Logs.flush()
        }
    }
}
