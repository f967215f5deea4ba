// Controllers and elections.

package checks

import deckwatch.ControllerOptions
import deckwatch.ElectionOptions
import deckwatch.NotLeaderException
import deckwatch.RunOptions
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.launch
import kotlinx.coroutines.runInterruptible
import java.time.Duration

private val BRISK = ElectionOptions("us", Duration.ofSeconds(3), Duration.ofSeconds(2), Duration.ofMillis(100))

private suspend fun Site.holder() = cluster.resource("leases").get("lock").text("spec", "holderIdentity").orEmpty()

fun running() {
    test("a leader holds the Lease for its body, and then lets go") {
        expect("us", cluster.leader("lock", BRISK) { holder() })
        expect("", holder())
    }

    test("a leader that loses its Lease is cancelled") {
        var leadsAtEnd: Boolean? = null
        throws<NotLeaderException> {
            cluster.leader("lock", BRISK) { term ->
                try {
                    cluster.resource("leases").patch("lock", mapOf("spec" to mapOf("holderIdentity" to "them")))
                    awaitCancellation()
                } finally {
                    leadsAtEnd = term.isLeading
                }
            }
        }
        expect(false, leadsAtEnd)
        expect("them", holder())
    }

    test("a reconcile needs no OpenTelemetry") {
        throws<ClassNotFoundException> { Class.forName("io.opentelemetry.api.GlobalOpenTelemetry") }
        fake.load(configMap("a"))
        val key = CompletableDeferred<String>()
        val controller = cluster.controller(cluster.watch("configmaps")).reconcile { _, ctx -> key.complete(ctx.key) }
        val run = launch { cluster.run(controller) }
        expect("default/a", key.await())
        run.cancelAndJoin()
    }

    test("a cancelled run lets its reconcile end, and then releases the Lease") {
        fake.load(configMap("a"))
        val (began, proceed) = List(2) { CompletableDeferred<Unit>() }
        val controller = cluster.controller(cluster.watch("configmaps")).reconcile { _, ctx ->
            began.complete(Unit)
            proceed.await()
            ctx.patch(mapOf("data" to mapOf("holder" to holder())))
        }
        val run = launch { cluster.run(controller, options = RunOptions("lock", BRISK)) }
        began.await()
        run.cancel()
        expect("us", holder())
        proceed.complete(Unit)
        run.join()
        expect("us", cluster.resource("configmaps").get("a").text("data", "holder"))
        expect("", holder())
    }

    test("a handler that passes its time-out is cancelled and retried") {
        fake.load(configMap("a"))
        val attempts = ArrayList<Int>()
        val options = ControllerOptions(timeout = Duration.ofMillis(200), backoff = Duration.ofMillis(10))
        val controller = cluster.controller(cluster.watch("configmaps"), options).reconcile { _, ctx ->
            val attempt = ctx.attempt
            try {
                if (attempt == 1) awaitCancellation()
            } finally {
                attempts.add(attempt)
            }
        }
        val run = launch { cluster.run(controller) }
        eventually { attempts.take(2) == listOf(1, 2) }
        run.cancelAndJoin()
    }

    test("Java writes through futures, and gets typed errors") {
        runInterruptible(Dispatchers.IO) { FromJava.write(cluster) }
    }

    test("a Java handler may block, and is interrupted at its time-out") {
        fake.load(configMap("a"))
        runInterruptible(Dispatchers.IO) { FromJava.control(cluster) }
    }

    test("an interrupted run drains and releases its Lease before it throws") {
        fake.load(configMap("a"))
        runInterruptible(Dispatchers.IO) { FromJava.interrupt(cluster) }
    }

    test("no number of Java handlers starves the calls that they wait for") {
        repeat(150) { fake.load(configMap("m$it")) }
        runInterruptible(Dispatchers.IO) { FromJava.crowd(cluster, 150) }
    }

    test("Java threads poll, read events, take turns and lead") {
        runInterruptible(Dispatchers.IO) { FromJava.work(cluster) }
    }
}
