// What a reconcile writes, on the real server.

package checks

import deckwatch.ConflictException
import deckwatch.Context
import deckwatch.Controller
import deckwatch.ControllerOptions
import deckwatch.KubeObject
import deckwatch.NotFoundException
import deckwatch.RequestOptions
import deckwatch.Resource
import deckwatch.WatchOptions
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.completeWith
import kotlinx.coroutines.launch
import kotlinx.coroutines.runInterruptible
import kotlinx.serialization.Serializable
import kotlinx.serialization.json.jsonArray

const val GADGETS = "gadgets.jvm.example.com"

private const val DEFINITION = """{
    "metadata": {"name": "$GADGETS"},
    "spec": {
        "group": "jvm.example.com",
        "scope": "Namespaced",
        "names": {"kind": "Gadget", "plural": "gadgets"},
        "versions": [{
            "name": "v1", "served": true, "storage": true, "subresources": {"status": {}},
            "schema": {"openAPIV3Schema": {"type": "object", "properties": {
                "spec": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
                "status": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}
            }}}
        }]
    }
}"""

private val GADGET = KubeObject("""{"metadata": {"name": "a"}, "spec": {}}""")

/** A custom kind whose spec and status take any fields. */
suspend fun Site.gadgets(): Resource<KubeObject> {
    real.resource("customresourcedefinitions").apply(KubeObject(DEFINITION), RequestOptions(fieldManager = "checks"))
    return real.resource(GADGETS, real.namespace).also { eventually { runCatching { it.list() }.isSuccess } }
}

@Serializable
private data class Condition(val type: String, val status: String, val message: String? = null)

@Serializable
private data class Status(
    val error: String? = null,
    val ready: Int = 0,
    val zones: Map<String, Int> = emptyMap(),
    val conditions: List<Condition> = emptyList(),
)

/** It declares nothing that names the object. */
@Serializable
private data class Bare(val spec: Map<String, String>)

@Serializable
private data class Sized(val size: Int = 0)

private suspend fun Site.wholeController(replaces: List<String>? = null): Controller<KubeObject> {
    gadgets().create(GADGET)
    val watch = real.watch(GADGETS, WatchOptions(real.namespace))
    return real.controller(watch, ControllerOptions("us", replaces = replaces))
}

/** Runs [body] as the first reconcile, and throws what that throws. */
suspend fun <T : Any> Site.once(controller: Controller<T>, body: suspend (T, Context) -> Unit) {
    val outcome = CompletableDeferred<Unit>()
    controller.reconcile { obj, ctx -> if (!outcome.isCompleted) outcome.completeWith(runCatching { body(obj, ctx) }) }
    val run = launch { real.run(controller) }
    try {
        outcome.await()
    } finally {
        run.cancelAndJoin()
    }
}

fun reconciles() {
    test("a status model sets every field that it declares, and merges only conditions") {
        once(wholeController()) { _, ctx ->
            val theirs = mapOf("type" to "Backed", "status" to "True")
            val broken = Status("broken", 2, mapOf("a" to 1, "b" to 2), listOf(Condition("Ready", "False", "no")))
            val mended = Status(zones = mapOf("b" to 2), conditions = listOf(Condition("Ready", "True")))
            for (given in listOf<(Status) -> Any>({ it }, { KubeObject(it) })) {
                ctx.status(mapOf("other" to 1, "conditions" to listOf(theirs)))
                ctx.status(given(broken))
                val stored = ctx.status(given(mended))
                val conditions = stored["status", "conditions"]!!.jsonArray.map { KubeObject(it).decode<Condition>() }
                expect(setOf(Condition("Backed", "True"), Condition("Ready", "True")), conditions.toSet())
                val rest = stored.with(listOf("status", "conditions"), null)["status"]
                expectJson("""{"other": 1, "ready": 0, "zones": {"b": 2}}""", rest)
            }
        }
    }

    test("a status map is a merge patch, unless it replaces") {
        once(wholeController()) { _, ctx ->
            ctx.status(mapOf("error" to "broken", "ready" to 1, "zones" to mapOf("a" to 1)))
            val merged = ctx.status(mapOf("error" to null, "zones" to mapOf("b" to 2)))
            expectJson("""{"ready": 1, "zones": {"a": 1, "b": 2}}""", merged["status"])
            ctx.status(mapOf("ready" to 9), RequestOptions(dryRun = true))
            val replaced = ctx.status(mapOf("zones" to mapOf("c" to 3)), RequestOptions(replace = true))
            expectJson("""{"ready": 1, "zones": {"c": 3}}""", replaced["status"])
        }
    }

    test("each form of patch reaches the object that was meant") {
        val maps = real.resource("configmaps")
        val other = maps.create(configMap("other"))
        once(wholeController()) { gadget, ctx ->
            ctx.patch(other, mapOf("data" to mapOf("a" to "1")))
            ctx.patch("configmaps", "other", mapOf("data" to mapOf("b" to "2")))
            ctx.patch(configMap("other", "c" to "3"))
            ctx.patch(gadget, mapOf("spec" to Sized(1)))
            refused("spec.size", "nullable") { ctx.patch(mapOf("spec" to Sized())) }
            expectJson("""{"size": 1, "d": "4"}""", ctx.patch(mapOf("spec" to mapOf("d" to "4")))["spec"])
        }
        expectJson("""{"a": "1", "b": "2", "c": "3"}""", maps.get("other")["data"])
    }

    test("a handler's own model stands for the primary, and for no later object of its name") {
        val gadgets = gadgets().apply { create(GADGET) }
        once(real.controller(real.watch<Bare>(GADGETS, WatchOptions(real.namespace)))) { bare, ctx ->
            expect("1", ctx.patch(bare, Bare(mapOf("a" to "1"))).text("spec", "a"))
            ctx.delete(bare)
            gadgets.create(GADGET)
            throws<NotFoundException> { ctx.patch(bare, Bare(mapOf("b" to "2"))) }
            throws<NotFoundException> { ctx.status(Status()) }
            ctx.delete(bare)
        }
        expect(listOf("{}", "null"), gadgets.get("a").run { listOf(get("spec"), get("status")).map { "$it" } })
    }

    test("an apply takes a stranger's object only when told to") {
        real.resource("configmaps").create(configMap("child"))
        once(wholeController()) { gadget, ctx ->
            val child = configMap("child", "new" to "2")
            check("adopt" in throws<ConflictException> { ctx.apply(child) }.message.orEmpty())
            val adopted = ctx.apply(child, RequestOptions(adopt = true))
            check(gadget.uid in adopted["metadata", "ownerReferences"].toString())
        }
    }

    test("an apply takes over the fields of a manager that it replaces") {
        val maps = real.resource("configmaps")
        maps.apply(configMap("child", "old" to "1"), RequestOptions(fieldManager = "kopf"))
        once(wholeController(replaces = listOf("kopf"))) { _, ctx -> ctx.apply(configMap("child", "new" to "2")) }
        expectJson("""{"new": "2"}""", maps.get("child")["data"])
    }

    test("Java has each form of patch and status, with Jackson models") {
        once(wholeController()) { gadget, ctx -> runInterruptible(Dispatchers.IO) { FromJava.useContext(gadget, ctx) } }
        val stored = real.resource(GADGETS).get("a")
        expectJson("""{"a": "1", "b": "2", "c": "3"}""", stored["spec"])
        expectJson("""{"ready": 0, "zones": {"b": 2}}""", stored["status"])
    }

    test("a reconcile whose primary is gone ends quietly, and does not bring it back") {
        val label = """{"apiVersion": "jvm.example.com/v1", "kind": "Gadget",
            "metadata": {"name": "a", "labels": {"seen": "yes"}}}"""
        val writes = listOf<suspend (Context) -> Any>({ it.apply(label) }, { it.applyAsync(label).join() })
        for (write in writes) {
            val failure = CompletableDeferred<Throwable?>()
            val controller = wholeController().reconcile { _, ctx ->
                real.resource(GADGETS).delete("a")
                runCatching { write(ctx) }.also { failure.complete(it.exceptionOrNull()) }.getOrThrow()
            }
            val run = launch { real.run(controller) }
            check(generateSequence(failure.await()) { it.cause }.any { it is NotFoundException })
            run.cancelAndJoin()
            expect(emptyList<KubeObject>(), real.resource(GADGETS, real.namespace).list())
        }
        check("ERROR" !in logs && "WARN" !in logs) { logs }
    }

    test("another object that is not found is a failure, and is logged") {
        val controller = wholeController().reconcile { _, ctx -> ctx.patch("configmaps", "absent", "{}") }
        val run = launch { real.run(controller) }
        eventually { "failed on attempt 1" in logs }
        run.cancelAndJoin()
    }
}
