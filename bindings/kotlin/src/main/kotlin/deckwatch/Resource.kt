package deckwatch

import deckwatch.internal.NativeModification
import deckwatch.internal.NativeResource
import deckwatch.internal.NativeRow
import deckwatch.internal.Pending
import deckwatch.internal.WholeModel
import deckwatch.internal.decodeAs
import deckwatch.internal.encode
import deckwatch.internal.parse
import deckwatch.internal.promise
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.runBlocking
import java.util.concurrent.CompletableFuture
import java.util.function.UnaryOperator
import java.util.stream.Stream
import kotlin.streams.asStream

/**
 * Reads and writes the objects of one kind on the server. Its writes are not fenced.
 *
 * A name may be a "namespace/name" key. The namespace is the body's or the key's, else the option's, else the
 * resource's, else the context's. A write that may have been applied is never sent again, and its error says so.
 * Each call has an `Async` and a `Blocking` form for Java.
 */
class Resource<T : Any> internal constructor(
    override val handle: NativeResource,
    private val model: Model<T>,
    override val serializer: ModelSerializer,
) : ResourceCalls<T>() {
    private val isWhole = model is WholeModel

    /**
     * Writes an object back. With a `resourceVersion`, any change since is a [ConflictException].
     *
     * Fields that the model does not know survive, for which the object is read first.
     */
    @JvmSynthetic
    suspend fun replace(body: T, options: RequestOptions = RequestOptions()): T = when {
        isWhole && (body as KubeObject).typed == null ->
            answer(handle.replaceWhole(textOf(body), encode(options)).await(), body)
        else -> rewrite(handle.modifyNamedIn(model.encode(body), encode(options))) { body }
    }

    /** Reads, calls [change] and writes back what that returns; again from the start after a conflict. */
    @JvmSynthetic
    suspend fun modify(name: String, options: RequestOptions = RequestOptions(), change: suspend (T) -> T): T =
        rewrite(handle.modify(name, encode(options)), change)

    @JvmOverloads
    fun replaceAsync(body: T, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { replace(body, options) }

    @JvmOverloads
    fun modifyAsync(
        name: String,
        options: RequestOptions = RequestOptions(),
        change: UnaryOperator<T>,
    ): CompletableFuture<T> = promise { modify(name, options) { change.apply(it) } }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun replaceBlocking(body: T, options: RequestOptions = RequestOptions()): T = runBlocking { replace(body, options) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun modifyBlocking(name: String, options: RequestOptions = RequestOptions(), change: UnaryOperator<T>): T =
        runBlocking { modify(name, options) { change.apply(it) } }

    /**
     * Runs a program in a pod, with no shell. Any exit code is a result.
     *
     * Cancelling closes the connection, which may not end the program.
     */
    @JvmSynthetic
    suspend fun exec(
        name: String,
        command: List<String>,
        options: ExecOptions = ExecOptions(),
        stdin: ByteArray? = null,
    ): ExecResult = with(handle.exec(name, command, stdin, encode(options)).await()) {
        ExecResult(code, stdout, stderr)
    }

    @JvmOverloads
    fun execAsync(
        name: String,
        command: List<String>,
        options: ExecOptions = ExecOptions(),
        stdin: ByteArray? = null,
    ): CompletableFuture<ExecResult> = promise { exec(name, command, options, stdin) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun execBlocking(
        name: String,
        command: List<String>,
        options: ExecOptions = ExecOptions(),
        stdin: ByteArray? = null,
    ): ExecResult = runBlocking { exec(name, command, options, stdin) }

    /** The lines of a container's log, without their line feeds. Each collection has a connection until it ends. */
    @JvmSynthetic
    fun logs(name: String, options: LogOptions = LogOptions()): Flow<String> = flow {
        val reader = handle.logs(name, encode(options))
        AutoCloseable(reader::close).use {
            while (true) (reader.next() ?: break).forEach { emit(it) }
        }
    }

    /** For Java: [logs] as a stream that blocks for each line. Close it, from any thread, to end the request. */
    @JvmOverloads
    fun logsBlocking(name: String, options: LogOptions = LogOptions()): Stream<String> {
        val reader = handle.logs(name, encode(options))
        return reader.lines().asStream().onClose(reader::close)
    }

    /** Listens on a free port of 127.0.0.1, and carries each connection to a pod's port. */
    @JvmSynthetic
    suspend fun forward(name: String, port: Int, options: ForwardOptions = ForwardOptions()): Forward =
        Forward(handle.forward(name, port.toLong(), encode(options)).await())

    @JvmOverloads
    fun forwardAsync(name: String, port: Int, options: ForwardOptions = ForwardOptions()): CompletableFuture<Forward> =
        promise { forward(name, port, options) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun forwardBlocking(name: String, port: Int, options: ForwardOptions = ForwardOptions()): Forward =
        runBlocking { forward(name, port, options) }

    private suspend fun rewrite(modification: NativeModification, change: suspend (T) -> T): T {
        AutoCloseable { modification.raw?.close() }.use {
            while (true) {
                val current = decode(modification.read().await())
                // Before the change, which may edit it in place.
                val known = model.encode(current)
                val changed = change(current)
                modification.writeBack(known, changed).await()?.let { return answer(it, changed) }
            }
        }
    }

    private fun NativeModification.writeBack(known: String, changed: T): Pending<NativeRow?> {
        val text = model.encode(changed)
        if (!isWhole) return writeModel(known, text)
        val typed = (changed as KubeObject).typed ?: return writeBody(known, text, emptyList())
        return writeModel(typed.known(parse(known)).toString(), text)
    }

    override fun textOf(body: T) = model.encode(body)

    /** A `Status` in reply, as an eviction gets, is a success that no model fits. */
    override fun answer(row: NativeRow, sent: T?): T = sent?.takeIf { !isWhole && isStatus(row.body) } ?: decode(row)

    private fun isStatus(reply: String) =
        "\"Status\"" in reply && KubeObject(reply).run { text("kind") == "Status" && text("apiVersion") == "v1" }

    private fun decode(row: NativeRow): T = model.decodeAs("the server's answer for ${row.key}", row.body)
}
