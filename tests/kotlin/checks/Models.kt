// Typed models, on the real server.

package checks

import deckwatch.ConflictException
import deckwatch.InvalidException
import deckwatch.KubeObject
import deckwatch.WatchOptions
import kotlinx.serialization.Serializable
import java.util.Base64
import java.util.concurrent.CopyOnWriteArrayList

@Serializable
data class Identity(val name: String, val resourceVersion: String? = null)

@Serializable
private data class Port(val name: String, val port: Int)

@Serializable
private data class Ports(val ports: List<Port>)

@Serializable
private data class Service(val metadata: Identity, val spec: Ports) {
    fun moved(port: Int) = copy(spec = Ports(spec.ports.map { if (it.name == "web") it.copy(port = port) else it }))
}

@Serializable
private data class Counts(val data: Map<String, Int>)

private const val SERVICE = """{
    "metadata": {"name": "shop", "labels": {"team": "x"}},
    "spec": {
        "clusterIP": "None",
        "selector": {"app": "shop"},
        "ports": [
            {"name": "dns", "port": 53, "protocol": "UDP", "targetPort": 5353},
            {"name": "web", "port": 80, "targetPort": "http"}
        ]
    }
}"""

private fun KubeObject.content() = "$labels ${get("spec")}"

fun models() {
    test("a model that knows only some fields erases no others, in lists too") {
        val whole = real.resource("services")
        val original = whole.create(KubeObject(SERVICE)).content()
        val services = real.resource<Service>("services")

        services.replace(services.get("shop").moved(81))
        expect(original.replace("\"port\":80", "\"port\":81"), whole.get("shop").content())

        services.modify("shop") { it.moved(82) }
        expect(original.replace("\"port\":80", "\"port\":82"), whole.get("shop").content())

        services.modify("shop") { it.copy(spec = Ports(it.spec.ports.drop(1))) }
        val left = """[{"name":"web","protocol":"TCP","port":82,"targetPort":"http"}]"""
        expect(left, whole.get("shop")["spec", "ports"].toString())
    }

    test("a stale model conflicts in replace, and modify starts again") {
        real.resource("services").create(KubeObject(SERVICE))
        val services = real.resource<Service>("services")
        val stale = services.get("shop")
        var calls = 0
        val changed = services.modify("shop") {
            if (++calls == 1) services.replace(it.moved(81))
            it.moved(it.spec.ports.last().port + 100)
        }
        expect(181, changed.spec.ports.last().port)
        expect(409, throws<ConflictException> { services.replace(stale.moved(90)) }.status)
    }

    test("an object of 6 MB arrives whole, and is written back") {
        val text = "<".repeat(1_000_000)
        val watch = real.watch("configmaps", WatchOptions(real.namespace)).apply { synced() }
        val events = watch.subscribe()
        val maps = real.resource("configmaps")
        maps.create(configMap("large", "text" to text))
        val large = events.next().obj
        check(large.json.length > 6_000_000 && large.text("data", "text") == text)
        check(maps.replace(large).text("data", "text") == text)
    }

    test("a Secret that does not fit is reported once, with its data in no log or error") {
        val secret = Base64.getEncoder().encodeToString("swordfish".toByteArray())
        val body = """{"metadata": {"name": "login"}, "data": {"password": "$secret"}}"""
        val stored = real.resource("secrets").create(KubeObject(body))
        val reports = CopyOnWriteArrayList<InvalidException>()
        val options = WatchOptions(real.namespace)
        val heard = real.watch<Counts>("secrets", options.copy(onInvalid = { _, error -> reports.add(error) }))
        for (watch in listOf(heard, real.watch<Counts>("secrets", options))) {
            watch.synced()
            expect(emptyList<Counts>(), watch.list())
            expect(0, watch.size)
        }
        eventually { reports.isNotEmpty() }
        check(secret in reports.single().original.toString())
        check("login does not fit" in logs)

        val read = throws<InvalidException> { real.resource<Counts>("secrets").get("login") }
        val errors = reports + read + throws<InvalidException> { stored.decode<Counts>() }
        check(secret !in logs + stored + errors.map { it.stackTraceToString() })
    }
}
