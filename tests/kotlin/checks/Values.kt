// The forms of values, and the options of a write, on the real server.

@file:OptIn(ExperimentalTime::class)

package checks

import deckwatch.ConnectOptions
import deckwatch.FieldValidation
import deckwatch.KubeObject
import deckwatch.NotFoundException
import deckwatch.RequestOptions
import deckwatch.connect
import kotlinx.serialization.Contextual
import kotlinx.serialization.SerialName
import kotlinx.serialization.Serializable
import java.time.Duration
import java.time.Instant
import java.time.LocalDate
import java.time.OffsetDateTime
import java.time.temporal.ChronoUnit
import java.util.Date
import kotlin.time.Duration.Companion.milliseconds
import kotlin.time.Duration.Companion.seconds
import kotlin.time.ExperimentalTime

@Serializable
private class Secret(val metadata: Identity, val data: Map<String, ByteArray>)

@Serializable
private sealed interface Step {
    @Serializable
    @SerialName("wait")
    data class Wait(val time: Pause) : Step
}

@Serializable
@JvmInline
private value class Pause(val length: kotlin.time.Duration)

@Serializable
private data class Schedule(val metadata: Identity, val spec: Spec) {
    @Serializable
    data class Spec(
        @Contextual val start: Instant,
        @Contextual val local: OffsetDateTime,
        @Contextual val every: Duration,
        val end: kotlin.time.Instant,
        @SerialName("grace-time") val grace: kotlin.time.Duration? = null,
        val steps: List<Step>,
    )
}

@Serializable
private data class Lease(val metadata: Identity, val spec: Spec) {
    @Serializable
    data class Spec(@Contextual val renewTime: Instant)
}

@Serializable
private data class Eviction(val apiVersion: String, val kind: String, val metadata: Identity)

private const val TIME = "2030-01-02T03:04:05Z"
private val LOCAL = OffsetDateTime.parse("2030-01-02T05:04:05+02:00")

private fun body(name: String, vararg fields: Pair<String, Any>) =
    KubeObject(mapOf("metadata" to mapOf("name" to name), *fields))

fun values() {
    test("bytes are base64 in maps and in models, both ways") {
        val bytes = byteArrayOf(0, -1, -2, 127)
        val whole = real.resource("secrets")
        expect("AP/+fw==", whole.create(body("a", "data" to mapOf("key" to bytes))).text("data", "key"))
        val secrets = real.resource<Secret>("secrets")
        expect(bytes.toList(), secrets.get("a").data.getValue("key").toList())
        secrets.create(Secret(Identity("b"), mapOf("key" to bytes)))
        secrets.modify("b") { Secret(it.metadata, it.data + ("more" to byteArrayOf(1))) }
        whole.patch("b", Secret(Identity("b"), mapOf("last" to byteArrayOf(2))))
        expectJson("""{"key": "AP/+fw==", "more": "AQ==", "last": "Ag=="}""", whole.get("b")["data"])
    }

    test("times and durations in a map take the forms of Kubernetes") {
        val instant = Instant.parse(TIME)
        val times = listOf(instant, LOCAL, LOCAL.toZonedDateTime(), Date.from(instant), kotlin.time.Instant.parse(TIME))
        val others = listOf(LocalDate.of(2030, 1, 2), Duration.ofSeconds(90), 1500.milliseconds)
        val stored = gadgets().create(body("a", "spec" to mapOf("times" to times, "others" to others)))
        expectJson(times.map { "\"$TIME\"" }.toString(), stored["spec", "times"])
        expectJson("""["2030-01-02", "1m30s", "1.5s"]""", stored["spec", "others"])
        refused("duration") { KubeObject(mapOf("wait" to kotlin.time.Duration.INFINITE)) }
    }

    test("times and durations in a model take those forms, and are read back") {
        val whole = gadgets()
        val spec = Schedule.Spec(
            Instant.parse(TIME),
            LOCAL,
            Duration.ofHours(1),
            kotlin.time.Instant.parse(TIME),
            90.seconds,
            listOf(Step.Wait(Pause(250.milliseconds))),
        )
        val read = real.resource<Schedule>(GADGETS).create(Schedule(Identity("a"), spec))
        expect(spec.copy(local = OffsetDateTime.parse(TIME)), read.spec)
        val expected = """{"start": "$TIME", "local": "$TIME", "every": "1h0m0s", "end": "$TIME",
            "grace-time": "1m30s", "steps": [{"type": "wait", "time": "250ms"}]}"""
        expectJson(expected, whole.get("a")["spec"])
    }

    test("a Lease takes any instant, from a map or a model") {
        val instants = listOf(0L, 1, 5_000_000).map(Instant.parse(TIME)::plusNanos) + Instant.now()
        val leases = real.resource<Lease>("leases")
        for ((at, instant) in instants.withIndex()) {
            val expected = instant.truncatedTo(ChronoUnit.MICROS)
            expect(expected, leases.create(Lease(Identity("model-$at"), Lease.Spec(instant))).spec.renewTime)
            real.resource("leases").create(body("map-$at", "spec" to mapOf("renewTime" to instant)))
            expect(expected, leases.get("map-$at").spec.renewTime)
        }
    }

    test("an apply stores an emoji, escaped or not") {
        val maps = real.resource("configmaps")
        val options = RequestOptions(fieldManager = "us")
        expect("🚀", maps.apply(configMap("a", "mood" to "🚀"), options).text("data", "mood"))
        val escaped = KubeObject("""{"metadata": {"name": "b"}, "data": {"mood": "\ud83d\ude80"}}""")
        expect("🚀", maps.apply(escaped, options).text("data", "mood"))
    }

    test("an apply needs a name, which the connection can give") {
        refused("name") { real.resource("configmaps").apply(configMap("a", "tea" to "3")) }
        connect(ConnectOptions(kubeconfig, name = "till")).use { named ->
            val stored = named.resource("configmaps").apply(configMap("a", "tea" to "3"))
            check(""""manager":"till"""" in stored["metadata", "managedFields"].toString())
        }
    }

    test("an unknown field is refused, unless validation is relaxed") {
        val maps = real.resource("configmaps")
        refused("dta") { maps.create(body("a", "dta" to 1)) }
        maps.create(body("a", "ignored" to 1), RequestOptions(fieldValidation = FieldValidation.IGNORE))
        maps.create(body("b", "warned" to 1), RequestOptions(fieldValidation = FieldValidation.WARN))
        eventually { "warned" in logs }
        check("ignored" !in logs)
    }

    test("an eviction succeeds, with or without a model") {
        val pods = real.resource("pods")
        val options = RequestOptions(subresource = "eviction")
        val spec = mapOf("containers" to listOf(mapOf("name" to "web", "image" to "web:1")))
        for (name in listOf("a", "b")) pods.create(body(name, "spec" to spec))
        val eviction = Eviction("policy/v1", "Eviction", Identity("a"))
        expect(eviction, real.resource<Eviction>("pods").create(eviction, options))
        expect("Success", pods.create(KubeObject(eviction.copy(metadata = Identity("b"))), options).text("status"))
        for (name in listOf("a", "b")) throws<NotFoundException> { pods.get(name) }
    }
}
