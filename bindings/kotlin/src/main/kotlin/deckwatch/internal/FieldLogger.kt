package deckwatch.internal

import org.slf4j.Logger
import org.slf4j.MDC
import org.slf4j.Marker
import org.slf4j.event.Level
import org.slf4j.helpers.LegacyAbstractLogger

internal fun withFields(target: Logger, fields: Map<String, String>): Logger =
    CommandLogger.installed?.with(fields) ?: FieldLogger(target, fields)

/** Puts [fields] in the MDC for each line, since a coroutine may be on another thread by the next. */
internal class FieldLogger(private val target: Logger, private val fields: Map<String, String>) :
    LegacyAbstractLogger() {
    override fun getName(): String = target.name

    override fun getFullyQualifiedCallerName() = null

    override fun isTraceEnabled() = target.isTraceEnabled

    override fun isDebugEnabled() = target.isDebugEnabled

    override fun isInfoEnabled() = target.isInfoEnabled

    override fun isWarnEnabled() = target.isWarnEnabled

    override fun isErrorEnabled() = target.isErrorEnabled

    override fun handleNormalizedLoggingCall(
        level: Level,
        marker: Marker?,
        pattern: String?,
        arguments: Array<out Any?>?,
        thrown: Throwable?,
    ) {
        val before = MDC.getCopyOfContextMap()
        fields.forEach(MDC::put)
        try {
            val line = target.atLevel(level).setCause(thrown)
            (marker?.let(line::addMarker) ?: line).log(pattern, *arguments.orEmpty())
        } finally {
            before?.let(MDC::setContextMap) ?: MDC.clear()
        }
    }
}
