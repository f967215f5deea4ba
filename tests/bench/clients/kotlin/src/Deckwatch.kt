// deckwatch with default options: whole objects in the cache, read through a typed model.

import deckwatch.Watch
import deckwatch.WatchOptions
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

/** What the handler of `cluster` reads. */
@Serializable
class RunningPod(val metadata: Metadata, val spec: Spec, val status: Status) {
    @Serializable
    class Metadata(val name: String, val labels: Map<String, String>)

    @Serializable
    class Spec(val containers: List<Container>)

    @Serializable
    class Container(val image: String)

    @Serializable
    class Status(val conditions: List<Condition>)

    @Serializable
    class Condition(val status: String)
}

private fun <T : Any> follow(pods: Watch<T>, read: (T) -> Unit): Cache {
    thread { runBlocking { pods.subscribe().collect { read(it.obj) } } }
    return Cache(pods::size) { pods.list().forEach(read) }
}

fun main() = Probe.run("deckwatch") {
    if (Probe.onCluster) {
        follow(connect().watch<RunningPod>("pods", WatchOptions(indexes = mapOf("node" to "spec.nodeName")))) { pod ->
            val letters =
                pod.spec.containers.sumOf { it.image.length } + pod.status.conditions.sumOf { it.status.length }
            Probe.handle(pod.metadata.name, letters, pod.metadata.labels)
        }
    } else {
        follow(connect().watch<Pod>("pods")) { Probe.handle(it.metadata.name, it.status.phase) }
    }
}
