// The webhooks that `test_languages.py` describes.

package hooks

import deckwatch.Admission
import deckwatch.Deny
import deckwatch.RunOptions
import deckwatch.WebhookOptions
import deckwatch.Webhooks
import deckwatch.connect
import kotlinx.coroutines.awaitCancellation
import java.time.Duration

private const val KIND = "widgets.example.com"

private fun validate(request: Admission) = with(request) {
    val sizes = listOf(if (operation == "DELETE") null else obj, old).joinToString { it?.text("spec", "size") ?: "0" }
    val target = """"${kind.kind}", "${resource.resource}", ${options["kind"]}"""
    warn("""["$operation", "${user.username}", $dryRun, $sizes, $target]""")
    if (name == "denied") throw Deny("size must be \"odd\"", 422)
    check(name != "broken") { "private-matter" }
}

suspend fun main() = connect().use { cluster ->
    val options = WebhookOptions(System.getenv("CERT"), System.getenv("KEY"), System.getenv("ADDRESS"))
    val hooks = Webhooks(options).validateBlocking("/validate", KIND, ::validate).mutate("/mutate", KIND) { request ->
        request.warn("copied")
        request.obj.with(listOf("spec", "copy"), request.obj["spec", "big"])
    }
    hooks.convertBlocking("/convert", KIND) { widget, version ->
        check(widget.name != "broken") { "cannot-convert" }
        widget.with(listOf("spec", "to"), version)
    }
    val hasty = Webhooks(options.copy(address = System.getenv("HASTY"), timeout = Duration.ofMillis(200)))
    hasty.validate("/hang") { awaitCancellation() }
    cluster.run(hooks, hasty, options = RunOptions(signals = true))
}
