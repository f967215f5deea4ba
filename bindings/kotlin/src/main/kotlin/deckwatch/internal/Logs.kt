package deckwatch.internal

import kotlinx.coroutines.launch
import kotlinx.serialization.Serializable
import org.slf4j.Logger
import org.slf4j.LoggerFactory

private val provided = LoggerFactory.getLogger("deckwatch")

internal val logger: Logger get() = CommandLogger.installed ?: provided

/** Passes the core's records to SLF4J. */
internal object Logs {
    @Serializable
    private class Record(val level: String, val message: String)

    init {
        background.launch {
            while (true) {
                library.logsReady().await()
                flush()
            }
        }
    }

    fun start() = flush()

    @Synchronized
    fun flush() {
        for (record in read<List<Record>>(library.takeLogs())) {
            when (record.level) {
                "error" -> logger.error(record.message)
                "warn" -> logger.warn(record.message)
                "info" -> logger.info(record.message)
                else -> logger.debug(record.message)
            }
        }
    }
}
