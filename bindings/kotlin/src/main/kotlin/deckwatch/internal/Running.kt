package deckwatch.internal

import deckwatch.ElectionOptions
import deckwatch.Leadership
import deckwatch.RunOptions
import deckwatch.Service
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Job
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.cancel
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext
import sun.misc.Signal
import sun.misc.SignalHandler

internal suspend fun NativeCluster.runAll(services: List<Service>, options: RunOptions) =
    serveRun(run(services.map { it.service() }, encode(options)), services, options.signals)

/** Answers the calls of [services] until [run] has ended. Cancelling starts the drain, and waits for it. */
internal suspend fun serveRun(run: Pending<Unit>, services: List<Service>, signals: Boolean) {
    run.use { running ->
        StopOnSignals(if (signals) listOf("TERM", "INT") else emptyList(), running.operation::stop).use {
            serving(services.flatMap { it.callbacks }) {
                try {
                    running.outcome()
                } catch (cancelled: CancellationException) {
                    running.operation.stop()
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
internal class StopOnSignals(names: List<String>, stop: () -> Unit) : AutoCloseable {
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
    val term = leader(lease, encode(options))
    // Waiting for the loss is what shows the core that the dispatcher is alive, also while a cancelled body winds down.
    val alive = CoroutineScope(currentCoroutineContext() + Job())
    try {
        term.won().await()
        alive.launch { runCatching { term.lost().await() } }
        return coroutineScope {
            // It ends by throwing, which cancels the body.
            val loss = launch { term.lost().await() }
            body(Leadership(term)).also { if (term.isLeading()) loss.cancel() }
        }
    } finally {
        withContext(NonCancellable) { term.release().await() }
        alive.cancel()
        Logs.flush()
    }
}
