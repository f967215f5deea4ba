// Living inside a JVM: cancellation, memory, the garbage collector and closing.

package checks

import deckwatch.ClosedException
import deckwatch.ConnectOptions
import deckwatch.NotFoundException
import deckwatch.source
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.runInterruptible
import kotlinx.coroutines.yield
import java.lang.ref.WeakReference
import java.time.Duration
import java.util.concurrent.Semaphore
import java.util.concurrent.atomic.AtomicInteger

private suspend fun collectGarbage() {
    val canary = WeakReference(Any())
    eventually {
        System.gc()
        canary.get() == null
    }
}

private suspend fun residentKilobytes(): Int {
    collectGarbage()
    val ps = ProcessBuilder("ps", "-o", "rss=", "-p", "${ProcessHandle.current().pid()}").start()
    return ps.inputReader().use { it.readText().trim().toInt() }
}

fun hosting() {
    test("reads cancelled 3,000 times under a stream of events lose none") {
        val feed = source("id").apply { reset(emptyList()) }
        val events = feed.watch().subscribe()
        val due = Semaphore(0)
        var sent = 0
        val producer = launch(Dispatchers.IO) {
            while (true) {
                runInterruptible(block = due::acquire)
                feed.put(mapOf("id" to sent++))
            }
        }
        val heard = ArrayList<Int>()
        var cancelled = 0
        while (cancelled < 3_000) {
            val read = launch(start = CoroutineStart.UNDISPATCHED) { while (true) heard.add(events.next().key.toInt()) }
            due.release()
            repeat(cancelled % 20) { yield() }
            read.cancelAndJoin()
            cancelled++
        }
        producer.cancelAndJoin()
        check(heard.isNotEmpty())
        while (heard.size < sent) heard.add(events.next(Duration.ofSeconds(5)).key.toInt())
        check(heard == List(sent) { it }) { "events were lost or repeated" }
    }

    test("a million calls leak no native memory") {
        val feed = source("id").apply { put(mapOf("id" to "a", "padding" to "x".repeat(200))) }
        val watch = feed.watch()
        val queue = cluster.queue("idle")
        suspend fun call(thousands: Int) = repeat(thousands) {
            repeat(900) { queue.size }
            repeat(90) { watch["a"]!! }
            repeat(5) { watch.synced() }
            repeat(5) { watch.subscribe().use { it.next() } }
            // JNA frees its buffers only after a collection, and the allocator keeps its peak.
            if (it % 25 == 0) collectGarbage()
        }
        call(100)
        val before = residentKilobytes()
        call(1000)
        val growth = residentKilobytes() - before
        // The least that the allocator hands out is 16 bytes.
        check(growth < 12_000) { "it grew by $growth kB" }
    }

    test("closing everything from inside a callback ends the calls") {
        fake.load(configMap("a"), configMap("b"))
        val watch = cluster.watch("configmaps")
        val closed = CompletableDeferred<Unit>()
        watch.onEvent {
            watch.close()
            cluster.close()
            closed.complete(Unit)
        }
        closed.await()
        throws<ClosedException> { watch.list() }
    }

    test("closing does not wait for a callback that is running") {
        fake.load(configMap("a"), configMap("b"))
        val (calls, gate) = AtomicInteger() to Semaphore(0)
        val listener = cluster.watch("configmaps").onEvent {
            calls.incrementAndGet()
            gate.acquire()
        }
        eventually { calls.get() == 1 }
        listener.close()
        cluster.close()
        gate.release(2)
        collectGarbage()
        expect(1, calls.get())
    }

    test("closing a cluster ends its flows") {
        val events = async(start = CoroutineStart.UNDISPATCHED) { cluster.watch("configmaps").subscribe().toList() }
        cluster.close()
        expect(0, events.await().size)
    }

    test("a subscription and a listener outlive the handles that made them") {
        fun watch() = deckwatch.connect(ConnectOptions(fake.kubeconfig)).watch("configmaps")
        val events = watch().subscribe()
        val heard = CompletableDeferred<String>()
        cluster.watch("configmaps").onEvent { heard.complete(it.key) }
        repeat(3) { collectGarbage() }
        fake.load(configMap("a"))
        expect("default/a", events.first().key)
        expect("default/a", heard.await())
        events.close()
    }

    test("a callback that throws is logged, and hears the next event") {
        fake.load(configMap("a"), configMap("b"))
        cluster.watch("configmaps").onEvent { error("no use for ${it.key}") }
        eventually { "no use for default/a" in logs && "no use for default/b" in logs }
    }

    test("the core's records reach SLF4J at their level") {
        throws<NotFoundException> { cluster.watch("gadgets").synced() }
        eventually { logs.lines().any { "WARN deckwatch" in it && "gadgets" in it } }
    }
}
