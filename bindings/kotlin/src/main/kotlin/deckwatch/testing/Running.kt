package deckwatch.testing

import deckwatch.Cluster
import deckwatch.ModelSerializer
import deckwatch.RunningOptions
import deckwatch.internal.Callback
import deckwatch.internal.Logs
import deckwatch.internal.NativeFakeCluster
import deckwatch.internal.NativeRunning
import deckwatch.internal.encode
import deckwatch.internal.logger
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Job
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.cancel
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.isActive
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlin.coroutines.CoroutineContext

/** An operator at work on a fake, until this or the fake is closed. */
class Running internal constructor(
    fake: NativeFakeCluster,
    options: RunningOptions,
    serializer: ModelSerializer,
    context: CoroutineContext,
    operate: suspend (Cluster) -> Unit,
) : AutoCloseable {
    // Through `this`, so that the garbage collector cannot stop an operator that nobody holds.
    private val callback: Callback = callbackOf("operate") { operate(cluster) }
    private val handle: NativeRunning = fake.running(callback.calls, encode(options))
    private val scope = CoroutineScope(context + Job())

    /** The cluster that the operator was given. */
    val cluster: Cluster = Cluster(handle.operatorCluster(), serializer)

    internal suspend fun started(): Running = apply {
        callback.calls.resume()
        scope.launch { callback.serve() }
        stopIfThrown { handle.started().await() }
    }

    internal suspend fun <R> stopIfThrown(body: suspend () -> R): R = try {
        body()
    } catch (thrown: Throwable) {
        runCatching { stop() }.onFailure(thrown::addSuppressed)
        throw thrown
    }

    internal suspend fun stop() = try {
        withContext(NonCancellable) { handle.stop().await() }
    } finally {
        scope.cancel()
        Logs.flush()
    }

    /** Drains it, as SIGTERM does. It throws if the operator had died, unless that was reported. */
    override fun close(): Unit = runBlocking { stop() }
}

/** A function of the test's. [logs] says whether what it threw is worth a stack trace. */
internal fun callbackOf(name: String, logs: () -> Boolean = { true }, function: suspend () -> Unit) = Callback {
    try {
        function()
    } catch (thrown: Throwable) {
        if (currentCoroutineContext().isActive && logs()) logger.error("`{}` threw", name, thrown)
        throw thrown
    }
    answerJson(it.id, "null")
}
