package deckwatch.hosting

import deckwatch.internal.NativeCluster
import deckwatch.internal.logger
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.Job
import kotlinx.coroutines.async
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.selects.select
import kotlin.concurrent.thread

/** Publishes each gain and loss of the Lease, in order, on a thread that nothing interrupts. */
internal class Announcer(private val cluster: NativeCluster, private val container: Container) {
    private var announced = 0L

    @Volatile
    private var announcing: Thread? = null

    fun follow(lease: String, run: Job) {
        val previous = announcing
        announcing = thread(isDaemon = true, name = "deckwatch-lease") {
            previous?.join()
            while (awaitChange(run)) announce(lease)
            if (announced % 2 == 1L) announce(lease)
        }
    }

    /** Gives the listeners of an ended run a moment. One of them may itself be waiting for the context to close. */
    fun finish() {
        announcing?.takeIf { it != Thread.currentThread() }?.join(LAST_EVENT_MILLIS)
    }

    /** False once [run] has ended with no change left. The core releases the Lease only after this call. */
    private fun awaitChange(run: Job): Boolean = runBlocking {
        val change = async(start = CoroutineStart.UNDISPATCHED) { cluster.leaseChanged(announced).await() }
        val hasChanged = select {
            change.onAwait { true }
            run.onJoin { false }
        }
        change.cancel()
        hasChanged
    }

    private fun announce(lease: String) {
        val event = LeadershipChanged(lease, ++announced % 2 == 1L)
        runCatching { container.publish(event) }.onFailure { logger.error("a listener of $event has failed", it) }
        // A listener may have left the flag set, which would end the next wait.
        Thread.interrupted()
    }
}

private const val LAST_EVENT_MILLIS = 2000L
