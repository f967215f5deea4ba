// fabric8's informer.

import io.fabric8.kubernetes.api.model.Pod
import io.fabric8.kubernetes.client.Config
import io.fabric8.kubernetes.client.KubernetesClientBuilder
import io.fabric8.kubernetes.client.Version
import io.fabric8.kubernetes.client.informers.ResourceEventHandler
import java.io.File
import java.util.function.Function

private fun read(pod: Pod) {
    if (!Probe.onCluster) return Probe.handle(pod.metadata.name, pod.status.phase)
    val letters = pod.spec.containers.sumOf { it.image.length } + pod.status.conditions.sumOf { it.status.length }
    Probe.handle(pod.metadata.name, letters, pod.metadata.labels)
}

private object Handler : ResourceEventHandler<Pod> {
    override fun onAdd(pod: Pod) = read(pod)

    override fun onUpdate(old: Pod, pod: Pod) = read(pod)

    override fun onDelete(pod: Pod, finalStateUnknown: Boolean) = Unit
}

fun main() = Probe.run("fabric8 ${Version.clientVersion()}") {
    val config = Config.fromKubeconfig(File(System.getenv("KUBECONFIG")))
    // The replay server has no WebSockets.
    config.isOnlyHttpWatches = !Probe.onCluster
    val informer = KubernetesClientBuilder().withConfig(config).build().pods().inAnyNamespace().runnableInformer(0)
    if (Probe.onCluster) informer.addIndexers(mapOf("node" to Function { listOf(it.spec.nodeName) }))
    informer.addEventHandler(Handler).start()
    Cache({ informer.store.listKeys().size }) { informer.store.list().forEach(::read) }
}
