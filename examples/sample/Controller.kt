// Keeps a Deployment for each Foo, and mirrors its available replicas.

package sample

import deckwatch.Cluster
import deckwatch.Command
import deckwatch.Context
import deckwatch.ControllerOptions
import deckwatch.Kind
import deckwatch.Requeue
import deckwatch.RunOptions
import deckwatch.Schema
import deckwatch.WatchOptions
import kotlinx.serialization.Serializable
import java.time.Duration

@Kind("example.com/v1")
@Serializable
data class Foo(val metadata: Metadata, val spec: Spec, val status: Status? = null) {
    @Serializable
    data class Metadata(val uid: String)

    @Serializable
    data class Spec(val deploymentName: String, @Schema(minimum = 0.0) val replicas: Int)

    @Serializable
    data class Status(val availableReplicas: Int? = null)
}

suspend fun reconcile(foo: Foo, ctx: Context): Requeue {
    val labels = mapOf("example.com/foo" to foo.metadata.uid)
    val pod = mapOf("containers" to listOf(mapOf("name" to "web", "image" to "nginx")))
    val spec = mapOf(
        "replicas" to foo.spec.replicas,
        "selector" to mapOf("matchLabels" to labels),
        "template" to mapOf("metadata" to mapOf("labels" to labels), "spec" to pod),
    )
    val metadata = mapOf("name" to foo.spec.deploymentName, "labels" to labels)
    val body = mapOf("apiVersion" to "apps/v1", "kind" to "Deployment", "metadata" to metadata, "spec" to spec)
    val available = ctx.apply(body).text("status", "availableReplicas")?.toInt() ?: 0
    ctx.prune()
    ctx.status(Foo.Status(available))
    ctx.log.info("reconciled")
    return Requeue(Duration.ofMinutes(5))
}

suspend fun operate(cluster: Cluster) {
    val controller = cluster.controller(cluster.watch<Foo>(), ControllerOptions("foo-controller"))
        .owns(cluster.watch("deployments.apps", WatchOptions(labels = "example.com/foo")))
        .reconcile(::reconcile)
    cluster.run(controller, options = RunOptions(lease = "foo-controller"))
}

fun main(args: Array<String>) = Command.main(args, operate = ::operate)
