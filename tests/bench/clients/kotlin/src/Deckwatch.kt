// deckwatch with default options: whole objects in the cache, read through a typed model.

import deckwatch.connect
import kotlinx.coroutines.runBlocking
import kotlinx.serialization.Serializable
import kotlin.concurrent.thread

@Serializable
class Pod(val metadata: Metadata, val status: Status) {
    @Serializable
    class Metadata(val name: String)

    @Serializable
    class Status(val phase: String)
}

fun main() = Probe.run("deckwatch") {
    val pods = connect().watch<Pod>("pods")
    thread { runBlocking { pods.subscribe().collect { Probe.handle(it.obj.metadata.name, it.obj.status.phase) } } }
    pods::size
}
