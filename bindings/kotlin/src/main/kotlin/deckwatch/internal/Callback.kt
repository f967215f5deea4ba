package deckwatch.internal

import deckwatch.ClosedException
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.Job
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.SupervisorJob
import kotlinx.coroutines.async
import kotlinx.coroutines.cancel
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext
import kotlinx.coroutines.yield
import java.util.concurrent.ConcurrentHashMap

/** One function of the user's, which answers through [calls], the core's end. */
internal class Callback(private val answer: suspend NativeCalls.(NativeCallMessage) -> Unit) {
    val calls = library.newCalls()

    /** Answers each call, until the core has no more. It never waits for a call that ignores cancellation. */
    suspend fun serve() {
        val scope = CoroutineScope(currentCoroutineContext() + SupervisorJob())
        val running = ConcurrentHashMap<Long, Job>()
        try {
            while (true) {
                for (message in calls.take()) {
                    if (!message.start) {
                        running[message.id]?.cancel()
                        continue
                    }
                    val call = scope.async { calls.answer(message) }.also { running[message.id] = it }
                    call.invokeOnCompletion { failure ->
                        running.remove(message.id)
                        failure?.let { calls.fail(message.id, it.toString().wellFormed()) }
                    }
                }
                yield()
                calls.ready().await()
            }
        } catch (_: ClosedException) {
            // The core has dropped its end.
        } finally {
            calls.pause()
            scope.cancel()
        }
    }

    fun serveInBackground() {
        background.launch { serve() }
    }
}

internal fun String.wellFormed() = toByteArray().decodeToString()

/** Serves [callbacks] on the caller's dispatcher for as long as [body] runs, even once that is cancelled. */
internal suspend fun <T> serving(callbacks: List<Callback>, body: suspend () -> T): T {
    val servers = SupervisorJob()
    val scope = CoroutineScope(currentCoroutineContext() + servers)
    for (callback in callbacks) {
        callback.calls.resume()
        // Even if it is cancelled before it starts, it must pause the calls again.
        scope.launch(start = CoroutineStart.UNDISPATCHED) { callback.serve() }
    }
    try {
        return body()
    } finally {
        withContext(NonCancellable) { servers.cancelAndJoin() }
    }
}
