package deckwatch.internal

import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.SupervisorJob
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.future.future
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.yield
import java.time.Duration
import java.util.concurrent.CompletableFuture
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicLong
import kotlin.concurrent.thread

/** For code that may block. It has no limit, so that handlers cannot starve the calls that they wait for. */
internal val elastic = Dispatchers.IO.limitedParallelism(Int.MAX_VALUE - 1)

/** For listeners and futures. Its threads do not keep the process alive. */
internal val background = CoroutineScope(SupervisorJob() + elastic + CoroutineName("deckwatch"))

/** It begins on the caller's thread, so that what it starts is known to the core once this returns. */
internal fun <T> promise(call: suspend () -> T): CompletableFuture<T> =
    background.future(start = CoroutineStart.UNDISPATCHED) { call() }

internal fun promiseEnd(call: suspend () -> Unit): CompletableFuture<Void?> = promise { call().let { null } }

/** A thread of ours waits here, so that none of the core's ever enters the JVM. */
private object Notifier {
    val handle = library.blockingNotifier()
    val waiting = ConcurrentHashMap<Long, Channel<Unit>>()
    val tokens = AtomicLong()

    init {
        thread(isDaemon = true, name = "deckwatch-notifier") {
            while (true) handle.take().forEach { waiting[it]?.trySend(Unit) }
        }
    }
}

/** A call that has not finished yet. Closing it gives it up. */
internal class Pending<T>(val operation: NativeOperation, private val convert: (Any?) -> T) : AutoCloseable {
    /** The outcome. Cancelling gives the call up. */
    suspend fun await(): T = use { outcome() }

    /** As [await], but the call outlives a cancelled wait. */
    suspend fun outcome(): T {
        currentCoroutineContext().ensureActive()
        val token = Notifier.tokens.incrementAndGet()
        val woken = Channel<Unit>(Channel.CONFLATED).also { Notifier.waiting[token] = it }
        try {
            while (true) {
                val outcome = operation.poll(Notifier.handle, token)
                if (outcome.isEmpty()) woken.receive() else return convert(outcome.single())
            }
        } finally {
            Notifier.waiting.remove(token)
        }
    }

    override fun close() = checkNotNull(operation.raw).close()
}

/** Reads one mailbox. Every wait comes before the take, so that a cancellation finds nothing in hand. */
internal class Receiver<T : Any>(private val ready: (Double?) -> Pending<Unit>, private val take: () -> T?) {
    private var turnBegan = 0L

    suspend fun next(timeout: Duration?): T {
        val began = System.nanoTime()
        if (began - turnBegan > TURN_NANOS) {
            yield()
            turnBegan = System.nanoTime()
        }
        while (true) {
            currentCoroutineContext().ensureActive()
            take()?.let { return it }
            awaitReady(timeout, began)
            turnBegan = System.nanoTime()
        }
    }

    /** It takes outside `runBlocking`, which drops its result if the thread is interrupted. */
    fun nextBlocking(timeout: Duration?): T {
        val began = System.nanoTime()
        while (true) {
            if (Thread.interrupted()) throw InterruptedException()
            take()?.let { return it }
            runBlocking { awaitReady(timeout, began) }
        }
    }

    private suspend fun awaitReady(timeout: Duration?, began: Long) =
        ready(timeout?.minusNanos(System.nanoTime() - began)?.inSeconds()).await()

    private companion object {
        /** How long a busy consumer keeps its thread before other coroutines get a turn. */
        const val TURN_NANOS = 2_000_000
    }
}
