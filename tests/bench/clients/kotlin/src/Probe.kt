// The client's side of the line protocol, and the handler that both JVM clients share.

import java.util.zip.CRC32
import kotlin.system.exitProcess

object Probe {
    private val burst = System.getenv("BENCH_BURST").toInt()
    private var calls = 0
    private var checksum = 0L

    @Synchronized
    fun handle(name: String, phase: String) {
        checksum += CRC32().apply { update("$name $phase".toByteArray()) }.value
        if (++calls == burst) println("done")
    }

    /** Starts [client] whenever the driver says so. It returns a function that counts its objects. */
    fun run(version: String, client: () -> () -> Int) {
        println("ready \"$version, JDK ${Runtime.version().feature()}\"")
        val counters = mutableListOf<() -> Int>()
        for (line in generateSequence(::readLine)) {
            if (line == "start") counters += client() else report(counters.last()())
        }
        exitProcess(0)
    }

    @Synchronized
    private fun report(cached: Int) {
        System.gc()
        val heap = Runtime.getRuntime().run { totalMemory() - freeMemory() }
        println("""report {"calls": $calls, "checksum": $checksum, "cached": $cached, "stall": null, "heap": $heap}""")
        calls = 0
        checksum = 0
    }
}
