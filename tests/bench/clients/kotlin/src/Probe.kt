// The client's side of the line protocol, and the handler that both JVM clients share.

import java.time.Instant
import java.time.temporal.ChronoUnit.NANOS
import java.util.zip.CRC32
import kotlin.system.exitProcess

/** What a client holds. [readAll] lists it, and handles each pod. */
class Cache(val size: () -> Int, val readAll: () -> Unit = {})

object Probe {
    val onCluster = System.getenv("BENCH_SCENARIO") == "cluster"
    private var burst = System.getenv("BENCH_BURST").toInt()
    private var calls = 0
    private var checksum = 0L

    /** When each pod was last handled, if the driver asks. */
    private var times: MutableMap<String, Instant>? = null

    @Synchronized
    fun handle(name: String, seen: String) {
        times?.put(name, Instant.now())
        checksum += CRC32().apply { update("$name $seen".toByteArray()) }.value
        if (++calls == burst) println("done")
    }

    /** For `cluster`. [letters] counts those of the images and the conditions' statuses. */
    fun handle(name: String, letters: Int, labels: Map<String, String>) =
        handle(name, (letters + labels.entries.sumOf { it.key.length + it.value.length }).toString())

    /** Starts [client] whenever the driver says so. */
    fun run(version: String, client: () -> Cache) {
        println("ready \"$version, JDK ${Runtime.version().feature()}\"")
        val caches = mutableListOf<Cache>()
        for (words in generateSequence(::readLine).map { it.split(" ") }) {
            when (words[0]) {
                "start" -> caches += client()
                "expect" -> expect(words[1].toInt(), "timed" in words)
                "list" -> repeat(words[1].toInt()) { caches.last().readAll() }
                else -> report(caches.last().size())
            }
        }
        exitProcess(0)
    }

    @Synchronized
    private fun expect(calls: Int, timed: Boolean) {
        burst = calls
        times = if (timed) HashMap() else null
        println("expecting")
    }

    @Synchronized
    private fun report(cached: Int) {
        System.gc()
        val heap = Runtime.getRuntime().run { totalMemory() - freeMemory() }
        val handled = times.orEmpty().entries.joinToString { (name, at) ->
            "\"$name\": ${Instant.EPOCH.until(at, NANOS)}"
        }
        println(
            """report {"calls": $calls, "checksum": $checksum, "cached": $cached, "stall": null, "heap": $heap, "times": {$handled}}""",
        )
        calls = 0
        checksum = 0
    }
}
