package deckwatch

import deckwatch.internal.CommandLogger
import deckwatch.internal.DefaultSerializer
import deckwatch.internal.Logs
import deckwatch.internal.NativeInvocation
import deckwatch.internal.Origin
import deckwatch.internal.StopOnSignals
import deckwatch.internal.background
import deckwatch.internal.elastic
import deckwatch.internal.library
import kotlinx.coroutines.async
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.runInterruptible
import kotlinx.coroutines.selects.select
import org.slf4j.LoggerFactory
import org.slf4j.helpers.NOPLoggerFactory
import kotlin.system.exitProcess

/** A program for Java: it sets up controllers, and calls [Cluster.runBlocking]. */
fun interface BlockingOperator {
    @Throws(Exception::class)
    fun operate(cluster: Cluster)
}

/** The commands `new`, `run` and `manifests`, for a program's `main` to call. */
object Command {
    /** Does what [args] say with [operate], which sets up controllers and calls [Cluster.run]. Then the process exits. */
    @JvmSynthetic
    fun main(args: Array<String>, serializer: ModelSerializer? = null, operate: suspend (Cluster) -> Unit) =
        invokeIn("kotlin", args, serializer, operate)

    /** [main], for Java. */
    @JvmStatic
    @JvmOverloads
    fun mainBlocking(args: Array<String>, serializer: ModelSerializer? = null, operator: BlockingOperator) =
        invokeIn("java", args, serializer) { runInterruptible(elastic) { operator.operate(it) } }

    private fun invokeIn(
        language: String,
        args: Array<String>,
        serializer: ModelSerializer?,
        operate: suspend (Cluster) -> Unit,
    ) {
        val invocation = library.invoke(language, args.toList())
        exitProcess(invocation.exitCode() ?: call(invocation, serializer ?: DefaultSerializer, operate))
    }

    private fun call(
        invocation: NativeInvocation,
        serializer: ModelSerializer,
        operate: suspend (Cluster) -> Unit,
    ): Int {
        val printsManifests = invocation.printsManifests()
        if (printsManifests) System.setOut(System.err)
        if (invocation.choosesLogs() || LoggerFactory.getILoggerFactory() is NOPLoggerFactory) {
            CommandLogger.installed = CommandLogger(invocation, emptyMap())
        }
        Logs.start()
        try {
            val cluster = Cluster(invocation.openCluster(), serializer)
            cluster.origin = if (printsManifests) Origin.MANIFESTS else Origin.RUN
            StopOnSignals(if (printsManifests) emptyList() else listOf("TERM", "INT"), invocation::stop).use {
                val overdue = background.async { invocation.overdue().await() }
                val ends = listOf(background.async { operate(cluster) }, overdue)
                runBlocking { select<Unit> { ends.forEach { end -> end.onAwait {} } } }
            }
            invocation.finish()
            return 0
        } catch (thrown: Throwable) {
            val trace = thrown.takeUnless { it is DeckwatchException }?.stackTraceToString()
            invocation.writeLog("error", thrown.message ?: thrown.toString(), "{}", trace)
            return 1
        } finally {
            invocation.close()
            Logs.flush()
        }
    }
}
