package deckwatch

import deckwatch.internal.NativeForward
import deckwatch.internal.NativeLogReader
import kotlinx.coroutines.runBlocking

/** How a command in a pod ended, and what it wrote. */
class ExecResult internal constructor(val code: Int, val stdoutBytes: ByteArray, val stderrBytes: ByteArray) {
    /** Its standard output as text. What is not UTF-8 becomes U+FFFD. */
    val stdout: String by lazy { stdoutBytes.decodeToString() }

    /** Its standard error as text. */
    val stderr: String by lazy { stderrBytes.decodeToString() }

    override fun toString() = "ExecResult(code=$code)"
}

/** A local port that leads to a pod's, until this or its cluster is closed. */
class Forward internal constructor(private val handle: NativeForward) : AutoCloseable {
    /** Where it listens, as "127.0.0.1:port". */
    val address: String = handle.address()

    /** The port of [address]. */
    val port: Int = handle.port()

    /** Stops listening, and ends every connection. */
    override fun close() = handle.close()
}

/** The next lines, or null after the last. */
internal suspend fun NativeLogReader.next(): List<String>? {
    ready().await()
    return take()
}

internal fun NativeLogReader.lines(): Sequence<String> = generateSequence { runBlocking { next() } }.flatten()
