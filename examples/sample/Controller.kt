// Keeps a Deployment for each Foo, and mirrors its available replicas.

package sample

import deckwatch.Context
import deckwatch.ControllerOptions
import deckwatch.Requeue
import deckwatch.RunOptions
import deckwatch.WatchOptions
import deckwatch.connect
import kotlinx.serialization.Serializable
import java.time.Duration

@Serializable
data class Foo(val metadata: Metadata, val spec: Spec) {
    @Serializable
    data class Metadata(val uid: String)

    @Serializable
    data class Spec(val deploymentName: String, val replicas: Int)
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
    ctx.status(mapOf("availableReplicas" to available))
    return Requeue(Duration.ofMinutes(5))
}

suspend fun main() = connect().use { cluster ->
    val controller = cluster.controller(cluster.watch<Foo>("foos.example.com"), ControllerOptions("foo-controller"))
        .owns(cluster.watch("deployments.apps", WatchOptions(labels = "example.com/foo")))
        .reconcile(::reconcile)
    val options = RunOptions(lease = "foo-controller", serve = System.getenv("SERVE"), signals = true)
    cluster.run(controller, options = options)
}
