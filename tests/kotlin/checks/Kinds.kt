// Classes that declare their kind, and their CRDs, on the real server.

package checks

import deckwatch.Column
import deckwatch.ControllerOptions
import deckwatch.InvalidException
import deckwatch.Kind
import deckwatch.KubeObject
import deckwatch.RequestOptions
import deckwatch.Scale
import deckwatch.Schema
import deckwatch.Scope
import deckwatch.WatchOptions
import deckwatch.crd
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.runInterruptible
import kotlinx.serialization.Contextual
import kotlinx.serialization.SerialName
import kotlinx.serialization.Serializable
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.jsonArray
import java.time.Instant
import deckwatch.Rule as Cel

@Kind(
    "jvm.example.com/v1",
    columns = [Column("Size", ".spec.size")],
    scale = Scale(".spec.size", ".status.size"),
)
@Serializable
private data class Database(val metadata: Identity, val spec: Spec, val status: State? = null) {
    @Serializable
    @Schema(rules = [Cel("self.size % 2 == 1", "size must be odd")])
    data class Spec(
        @Schema(description = "How many members.", minimum = 1.0, maximum = 7.0) val size: Int,
        @Schema(defaultValue = "pg") val engine: Engine? = null,
        @Schema(pattern = "^[a-z]+$") @SerialName("owner-name") val owner: String? = null,
        @Schema(listKeys = ["name"]) val users: List<User>? = null,
        @Schema(intOrString = true) val port: JsonPrimitive? = null,
        val limits: Map<String, Long>? = null,
        val extra: JsonObject? = null,
        val key: ByteArray? = null,
        @Contextual val since: Instant? = null,
    )

    @Serializable
    data class User(val name: String)

    @Serializable
    data class State(val size: Int? = null)

    @Serializable
    enum class Engine {
        @SerialName("pg")
        POSTGRES,
    }
}

@Kind("jvm.example.com/v1", name = "Zone", scope = Scope.CLUSTER, storage = true)
@Serializable
private class ZoneV1(val spec: Map<String, String>)

/** Jackson's, though it is Kotlin. */
@Kind("jvm.example.com/v2", name = "Zone", scope = Scope.CLUSTER)
class ZoneV2 {
    @Schema(description = "Where it is.")
    var spec: Map<String, String>? = null
}

@Kind("jvm.example.com/v1")
@Serializable
private class Chain(val spec: Link) {
    @Serializable
    class Link(val next: Link? = null)
}

@Kind("jvm.example.com/v1")
@Serializable
private class Misdescribed(@Schema(minimum = 1.0) val spec: String)

@Kind("v1", name = "ConfigMap")
@Serializable
private data class Notes(val metadata: Identity, val data: Map<String, String>? = null)

private data class Unmarked(val size: Int)

private suspend fun blocking(body: () -> Unit) = runInterruptible(Dispatchers.IO, body)

private suspend fun Site.define(definition: KubeObject) = blocking { JavaModels.define(real, definition) }

fun kinds() {
    test("the CRD of a Serializable class is enforced") {
        check("How many members." in crd<Database>().json)
        define(crd<Database>())
        val databases = real.resource<Database>()
        val spec = Database.Spec(
            3,
            port = JsonPrimitive(80),
            since = Instant.EPOCH,
            limits = mapOf("rows" to (1L shl 40)),
        )
        expect(spec.copy(engine = Database.Engine.POSTGRES), databases.create(Database(Identity("a"), spec)).spec)
        val refusals = mapOf(
            """"size": 9""" to "spec.size",
            """"size": -1""" to "spec.size",
            """"size": null""" to "Required",
            """"size": 2""" to "size must be odd",
            """"engine": "x"""" to "spec.engine",
            """"owner-name": "X"""" to "owner-name",
            """"users": [{"name": "a"}, {"name": "a"}]""" to "Duplicate",
            """"port": true""" to "spec.port",
            """"limits": {"rows": "x"}""" to "spec.limits.rows",
            """"since": "soon"""" to "spec.since",
        )
        for ((field, said) in refusals) refused(said) { databases.patch("a", """{"spec": {$field}}""") }
        val patched = databases.patch("a", """{"spec": {"port": "http", "extra": {"any": [1]}, "key": "AQ=="}}""")
        expectJson("""{"any": [1]}""", patched.spec.extra)
        val scale = real.resource("databases.jvm.example.com").get("a", RequestOptions(subresource = "scale"))
        expect("3", scale.text("spec", "replicas"))
    }

    test("a context answers a model with its like, and takes the kind from the class") {
        define(crd<Database>())
        real.resource<Database>().create(Database(Identity("a"), Database.Spec(1)))
        once(real.controller(real.watch<Database>(WatchOptions(real.namespace)), ControllerOptions("us"))) { _, ctx ->
            val applied: Notes = ctx.apply(Notes(Identity("notes"), mapOf("a" to "1")))
            check(applied.metadata.resourceVersion != null)
            ctx.patch(Notes(Identity("notes"), mapOf("b" to "2")))
            expect(mapOf("a" to "1", "b" to "2"), ctx.get<Notes>("notes")?.data)
            val notes = ctx.patchTyped(applied, mapOf("data" to mapOf("b" to "3")))
            expect(mapOf("a" to "1", "b" to "3"), notes.data)
            expect(2, ctx.statusTyped(Database.State(2)).size)
            expect("other", ctx.apply(configMap("other").toJsonObject()).name)
            expect(1, ctx.status(Database.State(1)).decode<Database>().status?.size)
            expect(1, ctx.condition("Ready", true, "Done")["status", "conditions"]?.jsonArray?.size)
        }
    }

    test("a CRD has a version for each class, whichever library writes it") {
        val both = crd(ZoneV1::class.java, ZoneV2::class.java)
        check("Where it is." in both.json)
        define(both)
        expect("Cluster", both.text("spec", "scope"))
        expect(2, both["spec", "versions"]?.jsonArray?.size)
    }

    test("a CRD keeps all of an embedded generic object") {
        val versions = crd(JavaModels.Bundle::class.java)["spec", "versions"]
        val embedded = versions.toString().substringAfter("\"payload\"")
        check("x-kubernetes-preserve-unknown-fields" in embedded && "apiVersion" !in embedded) { embedded }
    }

    test("what a CRD or a serializer cannot express is named") {
        refused("spec.next", "recursive") { crd<Chain>() }
        refused("spec", "only a number") { crd<Misdescribed>() }
        refused("Unmarked", "jackson-module-kotlin") { KubeObject(Unmarked(1)) }
        refused("no body") { KubeObject(Unit) }
    }

    test("the misfit of a Serializable class names the field and not the value") {
        val places = mapOf(
            """{"size": "hush"}""" to "spec.size",
            """{"other": "hush"}""" to "spec.size",
            """{"size": 1, "engine": "hush"}""" to "spec.engine",
            """{"size": 1, "users": [{"name": "a"}, {"name": ["hush"]}]}""" to "spec.users[1].name",
            """{"size": 1, "key": "hush!"}""" to "spec.key",
            """{"size": 1, "since": "hush"}""" to "spec.since",
        )
        for ((spec, place) in places) {
            val body = KubeObject("""{"metadata": {"name": "a"}, "spec": $spec}""")
            val message = throws<InvalidException> { body.decode<Database>() }.message.orEmpty()
            check(message.endsWith(" at $place") && "hush" !in message) { message }
        }
    }

    test("the CRD of fabric8's CustomResource is enforced") { blocking { JavaModels.enforceFabric8(real) } }

    test("a Java reconcile reads and writes fabric8's models") { blocking { JavaModels.reconcile(real) } }

    test("a record erases no field that it lacks") { blocking { JavaModels.writeBack(real) } }

    test("the misfit of a record names the field and not the value") { blocking { JavaModels.misfit(real) } }

    test("a record and its CRD follow the cluster's mapper") { blocking { JavaModels.enforceRecord(kubeconfig) } }

    test("the fake loads and serves models with its serializer") { blocking { JavaModels.fake() } }

    test("JUnit gives each test a fake, and closes it") { blocking { WithExtension.main(emptyArray()) } }
}
