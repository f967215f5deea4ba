// fabric8's informer.

import io.fabric8.kubernetes.api.model.Pod
import io.fabric8.kubernetes.client.Config
import io.fabric8.kubernetes.client.KubernetesClientBuilder
import io.fabric8.kubernetes.client.Version
import io.fabric8.kubernetes.client.informers.ResourceEventHandler
import java.io.File

private object Handler : ResourceEventHandler<Pod> {
    override fun onAdd(pod: Pod) = Probe.handle(pod.metadata.name, pod.status.phase)

    override fun onUpdate(old: Pod, pod: Pod) = onAdd(pod)

    override fun onDelete(pod: Pod, finalStateUnknown: Boolean) = Unit
}

fun main() = Probe.run("fabric8 ${Version.clientVersion()}") {
    val config = Config.fromKubeconfig(File(System.getenv("KUBECONFIG")))
    // The replay server has no WebSockets.
    config.isOnlyHttpWatches = true
    val informer = KubernetesClientBuilder().withConfig(config).build().pods().inAnyNamespace().runnableInformer(0)
    informer.addEventHandler(Handler).start()
    informer.store.let { store -> { store.listKeys().size } }
}
