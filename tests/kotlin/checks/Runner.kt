// Runs the checks that ../test_checks.py asks for, one per line: a kubeconfig, a tab and a name.

package checks

import deckwatch.ConnectOptions
import deckwatch.InvalidException
import deckwatch.KubeObject
import deckwatch.connect
import deckwatch.testing.FakeCluster
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.cancelChildren
import kotlinx.coroutines.delay
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeout
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonElement
import java.io.ByteArrayOutputStream
import java.io.PrintStream

private val checks = HashMap<String, suspend Site.() -> Unit>()
private val logged = ByteArrayOutputStream()

/** What one check has to work with. */
class Site(scope: CoroutineScope, val kubeconfig: String) :
    CoroutineScope by scope,
    AutoCloseable {
    /** On the real server, in a namespace of its own. */
    val real = connect(ConnectOptions(kubeconfig))
    val fake = FakeCluster()
    val cluster = fake.connect()

    /** What has reached SLF4J. */
    val logs get() = logged.toString()

    override fun close() {
        real.close()
        fake.close()
    }
}

fun test(name: String, body: suspend Site.() -> Unit) = checks.set(name, body)

fun configMap(name: String, vararg data: Pair<String, String>) = KubeObject(
    mapOf("apiVersion" to "v1", "kind" to "ConfigMap", "metadata" to mapOf("name" to name), "data" to data.toMap()),
)

fun expect(expected: Any?, actual: Any?) = check(expected == actual) { "expected $expected, not $actual" }

inline fun <reified T : Throwable> throws(body: () -> Unit): T {
    val thrown = runCatching(body).exceptionOrNull()
    return thrown as? T ?: throw AssertionError("expected ${T::class.java.name}", thrown)
}

/** Expects an [InvalidException] that says each of [parts]. */
inline fun refused(vararg parts: String, body: () -> Unit) {
    val message = throws<InvalidException>(body).message.orEmpty()
    check(parts.all { it in message }) { "expected ${parts.toList()} in: $message" }
}

/** Compares JSON, in any order of keys. */
fun expectJson(expected: String, actual: JsonElement?) = expect(Json.parseToJsonElement(expected), actual)

suspend fun eventually(condition: suspend () -> Boolean) = withTimeout(15_000) { while (!condition()) delay(5) }

fun main() {
    val stderr = System.err
    System.setErr(PrintStream(logged, true))
    listOf(::hosting, ::models, ::writeBack, ::values, ::reconciles, ::sources, ::running, ::surface).forEach { it() }
    kinds()
    testing()
    hosts()
    for ((kubeconfig, name) in generateSequence(::readlnOrNull).map { it.split("\t") }) {
        val outcome = runCatching {
            runBlocking {
                withTimeout(80_000) {
                    Site(this, kubeconfig).use { checks.getValue(name)(it) }
                    coroutineContext.cancelChildren()
                }
            }
        }
        outcome.onFailure(Throwable::printStackTrace)
        logged.writeTo(stderr)
        logged.reset()
        println("${if (outcome.isSuccess) "passed" else "failed"}: $name")
    }
}
