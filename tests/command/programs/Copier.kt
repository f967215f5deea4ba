// The operator of ../test_command.py: a Secret for each labelled ConfigMap.

package command

import deckwatch.Command
import deckwatch.ControllerOptions
import deckwatch.Kind
import deckwatch.RunOptions
import deckwatch.WatchOptions
import kotlinx.serialization.Serializable

@Kind("example.com/v1")
@Serializable
data class Receipt(val total: Int)

fun main(args: Array<String>) = Command.main(args) { cluster ->
    println("setting up")
    cluster.resource<Receipt>()
    val maps = cluster.watch("cm", WatchOptions(namespace = cluster.namespace, labels = "app=web"))
    val controller = cluster.controller(maps, ControllerOptions("copier"))
        .owns(cluster.watch("v1/Secret", WatchOptions(namespace = cluster.namespace)))
        .needs("services", "get")
        .needs("pods/exec", listOf("create"), "default")
        .reconcile { _, ctx ->
            ctx.get("services", "web")
            ctx.apply(mapOf("apiVersion" to "v1", "kind" to "Secret", "metadata" to mapOf("name" to "copy")))
            ctx.log.info("copied")
        }
    cluster.run(controller, options = RunOptions(lease = "copier"))
}
