// What a partial model leaves alone when it is written, on the real server.

package checks

import deckwatch.KubeObject
import deckwatch.PatchType
import deckwatch.RequestOptions
import deckwatch.WatchOptions
import kotlinx.serialization.Serializable

@Serializable
private data class Workload(val metadata: Identity, val spec: Spec) {
    @Serializable
    data class Spec(val template: Template)

    @Serializable
    data class Template(val spec: Pod)

    @Serializable
    data class Pod(val containers: List<Container>)

    @Serializable
    data class Container(val name: String, val volumeMounts: List<Mount>)

    @Serializable
    data class Mount(val name: String, val mountPath: String)

    fun moved(from: String, to: String): Workload {
        val container = spec.template.spec.containers.single()
        val mounts = container.volumeMounts.map { if (it.mountPath == from) it.copy(mountPath = to) else it }
        return copy(spec = Spec(Template(Pod(listOf(container.copy(volumeMounts = mounts))))))
    }
}

/** A Deployment whose containers are read as [C]. */
@Serializable
private data class Deployment<C>(val spec: Spec<C>) {
    constructor(container: C) : this(Spec(Template(Pod(listOf(container)))))

    @Serializable
    data class Spec<C>(val template: Template<C>)

    @Serializable
    data class Template<C>(val spec: Pod<C>)

    @Serializable
    data class Pod<C>(val containers: List<C>)
}

@Serializable
private data class Careless(val name: String, val securityContext: Security = Security()) {
    @Serializable
    data class Security(val allowPrivilegeEscalation: Boolean = false)
}

@Serializable
private data class Careful(val name: String, val securityContext: Security? = null) {
    @Serializable
    data class Security(val allowPrivilegeEscalation: Boolean? = null)
}

@Serializable
private data class Image(val name: String, val image: String)

@Serializable
private data class CarelessSpec(val template: Deployment.Template<Image>, val replicas: Int = 0)

@Serializable
private data class CarefulSpec(val template: Deployment.Template<Image>, val replicas: Int? = null)

@Serializable
private data class CarelessPatch(val spec: CarelessSpec)

@Serializable
private data class Ingress(val spec: Spec) {
    @Serializable
    data class Spec(val rules: List<Rule>)

    @Serializable
    data class Rule(val host: String)

    constructor(vararg hosts: String) : this(Spec(hosts.map(::Rule)))
}

@Serializable
private data class Settings(val metadata: Metadata, val data: Map<String, String>? = null) {
    @Serializable
    data class Metadata(val name: String, val labels: Map<String, String>? = null)
}

private const val DEPLOYMENT = """{
    "metadata": {"name": "web", "labels": {"team": "x"}},
    "spec": {
        "replicas": 3,
        "minReadySeconds": 7,
        "selector": {"matchLabels": {"app": "web"}},
        "template": {
            "metadata": {"labels": {"app": "web"}},
            "spec": {
                "volumes": [{"name": "keys", "emptyDir": {}}, {"name": "cache", "emptyDir": {}}],
                "containers": [{
                    "name": "web",
                    "image": "web:1",
                    "volumeMounts": [
                        {"name": "keys", "mountPath": "/keys", "readOnly": true, "subPath": "tls"},
                        {"name": "cache", "mountPath": "/cache"}
                    ]
                }]
            }
        }
    }
}"""

private fun rule(host: String) = """{"host": "$host", "http": {"paths": [
    {"path": "/", "pathType": "Prefix", "backend": {"service": {"name": "$host", "port": {"number": 80}}}}
]}}"""

private val Site.deployments get() = real.resource("deployments.apps")

private fun KubeObject.content() = "$labels ${get("spec")}"

private suspend fun Site.stored() = deployments.get("web").content()

fun writeBack() {
    test("a mount keeps its hidden fields when a model moves it") {
        val original = deployments.create(KubeObject(DEPLOYMENT)).content()
        val workloads = real.resource<Workload>("deployments.apps")
        workloads.modify("web") { it.moved("/keys", "/a") }
        expect(original.replace("/keys", "/a"), stored())
        workloads.replace(workloads.get("web").moved("/a", "/b"))
        expect(original.replace("/keys", "/b"), stored())
    }

    test("a KubeObject that was made from a model erases nothing in replace or modify") {
        val original = deployments.create(KubeObject(DEPLOYMENT)).content()
        deployments.replace(KubeObject(deployments.get("web").decode<Workload>().moved("/keys", "/a")))
        expect(original.replace("/keys", "/a"), stored())
        deployments.modify("web") { KubeObject(it.decode<Workload>().moved("/a", "/b")) }
        expect(original.replace("/keys", "/b"), stored())
        deployments.modify("web") { it.with(listOf("spec"), it.decode<Workload>().moved("/b", "/c").spec) }
        expect(original.replace("/keys", "/c"), stored())
        deployments.modify("web") { KubeObject(mapOf("spec" to it.decode<Workload>().moved("/c", "/d").spec)) }
        expect(original.replace("/keys", "/d"), stored())
    }

    test("an edit of a wrapped model reaches the fields that the model lacks") {
        deployments.create(KubeObject(DEPLOYMENT))
        val changed = deployments.modify("web") {
            KubeObject(it.decode<Workload>())
                .with(listOf("metadata", "labels", "tier"), "front")
                .with(listOf("spec", "minReadySeconds"), null)
        }
        expect(mapOf("team" to "x", "tier" to "front"), changed.labels)
        expect(listOf(null, "3"), listOf("minReadySeconds", "replicas").map { changed.text("spec", it) })
    }

    test("a modify that returns a mere part of the object is an error") {
        val original = deployments.create(KubeObject(DEPLOYMENT)).content()
        refused { deployments.modify("web") { KubeObject(mapOf("spec" to mapOf("replicas" to 1))) } }
        expect(original, stored())
    }

    test("no Ingress rule gets the backend of another") {
        val whole = real.resource("ingresses")
        val both = "[${rule("admin")}, ${rule("public")}]"
        whole.create(KubeObject("""{"metadata": {"name": "a"}, "spec": {"rules": $both}}"""))
        val ingresses = real.resource<Ingress>("ingresses")
        refused("spec.rules") { ingresses.modify("a") { Ingress("www") } }
        expectJson(both, whole.get("a")["spec", "rules"])
        ingresses.modify("a") { Ingress("public") }
        expectJson("[${rule("public")}]", whole.get("a")["spec", "rules"])
    }

    test("a default that the stored object lacks is refused until the field is nullable") {
        val original = deployments.create(KubeObject(DEPLOYMENT)).content()
        refused("allowPrivilegeEscalation", "nullable") {
            real.resource<Deployment<Careless>>("deployments.apps")
                .modify("web") { Deployment(Careless("web", Careless.Security(false))) }
        }
        expect(original, stored())
        real.resource<Deployment<Careful>>("deployments.apps")
            .modify("web") { Deployment(Careful("web", Careful.Security(false))) }
        expect(original, stored().replace(""","securityContext":{"allowPrivilegeEscalation":false}""", ""))
        check(original != stored())
    }

    test("a typed patch of the image alone leaves the replicas, or is refused") {
        val original = deployments.create(KubeObject(DEPLOYMENT)).content()
        val template = Deployment(Image("web", "web:2")).spec.template
        val careless = CarelessPatch(CarelessSpec(template))
        val strategic = RequestOptions(type = PatchType.STRATEGIC)
        val edited = KubeObject(careless).with(listOf("spec", "paused"), true)
        for (patch in listOf(careless, KubeObject(careless), mapOf("spec" to careless.spec), edited)) {
            refused("spec.replicas", "nullable") { deployments.patch("web", patch, strategic) }
        }
        expect(original, stored())
        deployments.patch("web", mapOf("spec" to CarefulSpec(template)), strategic)
        expect(original.replace("web:1", "web:2"), stored())
        val scaled = deployments.patch("web", mapOf("spec" to CarefulSpec(template, 0)), strategic)
        expect("0", scaled.text("spec", "replicas"))
    }

    test("a patch from a Jackson model leaves out its nulls, and refuses a primitive's zero") {
        deployments.create(KubeObject(DEPLOYMENT).with(listOf("spec", "paused"), true))
        refused("spec.replicas", "nullable") { deployments.patch("web", FromJava.scaling(0, false)) }
        val patched = deployments.patch("web", FromJava.scaling(2, false))
        expect(listOf("2", null, "7"), listOf("replicas", "paused", "minReadySeconds").map { patched.text("spec", it) })
    }

    test("a model from a pruned watch erases nothing, also after a copy") {
        val whole = real.resource("configmaps")
        whole.create(configMap("a", "tea" to "3"))
        val watch = real.watch<Settings>("configmaps", WatchOptions(real.namespace, drop = listOf("data")))
        val pruned = watch.apply { synced() }["a"]!!
        val labelled = pruned.copy(metadata = pruned.metadata.copy(labels = mapOf("seen" to "yes")))
        val maps = real.resource<Settings>("configmaps")
        refused("data") { maps.replace(pruned) }
        refused("data") { maps.replace(labelled) }
        refused("data") { whole.replace(KubeObject(labelled)) }
        expect("3", whole.get("a").text("data", "tea"))
        expect(mapOf("tea" to "3"), maps.modify("a") { it.copy(metadata = labelled.metadata) }.data)
    }
}
