// What the Spring Boot and Micronaut modules share, with a map in place of a framework.

package checks

import deckwatch.NotFoundException
import deckwatch.Service
import deckwatch.hosting.Container
import deckwatch.hosting.Host
import deckwatch.hosting.LeadershipChanged
import deckwatch.hosting.Selects
import kotlinx.coroutines.CompletableDeferred
import kotlinx.serialization.Serializable
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.Semaphore
import kotlin.concurrent.thread

@Serializable
class Injected(val data: Map<String, String> = emptyMap())

private class MapContainer(vararg set: Pair<String, Any>, val listener: (LeadershipChanged) -> Unit = {}) : Container {
    private val properties = mapOf("deckwatch.run.lease" to "lock", *set)

    override fun <T : Any> property(key: String, type: Class<T>): T? =
        properties[key]?.takeIf(type::isInstance)?.let(type::cast)

    override fun propertyNames() = properties.keys

    override fun webPorts() = emptyList<Int>()

    override fun addReconcilers(host: Host) {}

    override fun services() = emptyList<Service>()

    override fun publish(event: LeadershipChanged) = listener(event)
}

private fun Site.isHeld() =
    !cluster.resource("leases").getBlocking("lock").text("spec", "holderIdentity").isNullOrEmpty()

fun hosts() {
    test("an injected watch that cannot sync fails the run before any campaign, and a fake's JVM lives on") {
        val host = Host(cluster, MapContainer())
        host.watch(Injected::class.java, Selects(kind = "secretz"))
        host.start()
        check("secretz" in throws<NotFoundException> { host.await() }.message.orEmpty())
        eventually { host.notLiveReasons == listOf("the run has failed") }
        check(fake.requests.none { "leases" in it.kind })
    }

    test("a host that stops interrupts no listener, and holds the Lease until they have heard") {
        val heard = CopyOnWriteArrayList<String>()
        val gate = Semaphore(0)
        val container = MapContainer { event ->
            if (event.isLeading) {
                heard.add("gaining")
                gate.acquire()
            }
            heard.add("leading ${event.isLeading}, held ${isHeld()}")
        }
        val host = Host(cluster, container).apply { start() }
        eventually { heard.isNotEmpty() }
        val stopping = thread { host.stop() }
        eventually { !host.isRunning }
        gate.release()
        stopping.join()
        expect(listOf("gaining", "leading true, held true", "leading false, held true"), heard.toList())
        check(!isHeld())
    }

    test("a listener may stop its host, whose Lease is then left to expire") {
        val stopped = CompletableDeferred<Unit>()
        lateinit var host: Host
        val container = MapContainer {
            host.stop()
            stopped.complete(Unit)
        }
        host = Host(cluster, container)
        host.start()
        stopped.await()
        check(isHeld())
    }

    test("a mistyped property or a bad option fails a host's start") {
        val mistyped = listOf("run.leese", "run.signals", "connect.contxt", "watches.a.lables", "autostrat")
        for (key in mistyped.map { "deckwatch.$it" } + "DECKWATCH_RUN_LEESE") {
            refused(key) { Host(cluster, MapContainer(key to "a")).start() }
        }
        refused("shards") { Host(cluster, MapContainer("deckwatch.run.shards" to 0)).start() }
    }

    test("a host starts with others' variables, and with the property of a bean that is off") {
        val container = MapContainer("DECKWATCH_SERVICE_HOST" to "a", "deckwatch.controllers.off.workers" to 2)
        Host(cluster, container).apply { start() }.stop()
        check("deckwatch.controllers.off.workers sets nothing" in logs)
    }
}
