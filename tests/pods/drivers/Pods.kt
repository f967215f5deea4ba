// The steps that `test_pods.py` describes.

package pods

import com.fasterxml.jackson.databind.JsonNode
import deckwatch.ConnectOptions
import deckwatch.ExecOptions
import deckwatch.Forward
import deckwatch.KubeObject
import deckwatch.LogOptions
import deckwatch.Resource
import deckwatch.connect
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.Job
import kotlinx.coroutines.flow.take
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import java.util.HexFormat

private lateinit var resource: Resource<KubeObject>
private lateinit var background: Job
private lateinit var forward: Forward

private suspend fun answer(step: JsonNode): Any? {
    fun text(field: String): String? = step[field]?.asText()
    val name = text("name").orEmpty()
    val command = step.path("command").map { it.asText() }
    when (text("op")) {
        "connect" -> resource = connect(ConnectOptions(text("kubeconfig"))).resource(text("kind")!!)
        "exec" -> {
            val options = ExecOptions(text("container"), outputBytes = text("output_bytes")?.toLong())
            val stdin = text("stdin")?.let { HexFormat.of().parseHex(it) }
            return PodsFromJava.fieldsOf(resource.exec(name, command, options, stdin))
        }
        "begin" -> background = CoroutineScope(Dispatchers.Default).launch { resource.exec(name, command) }
        "cancel" -> background.cancel()
        "logs" -> {
            val options = LogOptions(text("container"), follow = step.path("follow").asBoolean())
            return resource.logs(name, options).take(step.path("take").asInt(Int.MAX_VALUE)).toList()
        }
        "forward" -> return resource.forward(name, step["port"].asInt()).also { forward = it }.address
        else -> forward.close()
    }
    return null
}

fun main() = PodsFromJava.serve { runBlocking { answer(it) } }
