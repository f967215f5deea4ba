package deckwatch.internal

import org.slf4j.Marker
import org.slf4j.event.Level
import org.slf4j.helpers.LegacyAbstractLogger
import org.slf4j.helpers.MessageFormatter

/** Writes lines in the format that the command's arguments chose. */
internal class CommandLogger(private val invocation: NativeInvocation, private val fields: Map<String, String>) :
    LegacyAbstractLogger() {
    fun with(fields: Map<String, String>) = CommandLogger(invocation, fields)

    override fun getName() = "deckwatch"

    override fun getFullyQualifiedCallerName() = null

    override fun isTraceEnabled() = false

    override fun isDebugEnabled() = invocation.showsLevel("debug")

    override fun isInfoEnabled() = invocation.showsLevel("info")

    override fun isWarnEnabled() = invocation.showsLevel("warn")

    override fun isErrorEnabled() = true

    override fun handleNormalizedLoggingCall(
        level: Level,
        marker: Marker?,
        pattern: String?,
        arguments: Array<out Any?>?,
        thrown: Throwable?,
    ) {
        val message = MessageFormatter.basicArrayFormat(pattern, arguments).orEmpty()
        invocation.writeLog(level.name.lowercase(), message, encode(fields), thrown?.stackTraceToString())
    }

    companion object {
        /** While it is set, it has deckwatch's lines in place of SLF4J's provider. */
        @Volatile
        var installed: CommandLogger? = null
    }
}
