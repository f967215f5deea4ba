// A webhook that doubles a Widget's size through a model, in the way that the Widget's name says.

package checks

import deckwatch.KubeObject
import deckwatch.RunOptions
import deckwatch.WebhookOptions
import deckwatch.Webhooks
import deckwatch.connect
import kotlinx.serialization.Serializable

@Serializable
private data class Widget(val spec: Spec) {
    @Serializable
    data class Spec(val size: Int, val parts: List<Part>)

    @Serializable
    data class Part(val name: String)
}

suspend fun main() = connect().use { cluster ->
    val options = WebhookOptions(System.getenv("CERT"), System.getenv("KEY"), System.getenv("ADDRESS"))
    val hooks = Webhooks(options).mutate("/mutate") { request ->
        request.warn("doubled")
        val spec = request.obj.decode<Widget>().spec.run { copy(size = size * 2, parts = parts.asReversed()) }
        when (request.name) {
            "whole" -> KubeObject(Widget(spec))
            "bare" -> Widget(spec)
            else -> request.obj.with(listOf("spec"), spec)
        }
    }
    cluster.run(hooks, options = RunOptions(signals = true))
}
