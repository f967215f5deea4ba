package deckwatch

import deckwatch.internal.NativeModification
import deckwatch.internal.NativeOperation
import deckwatch.internal.NativeResource
import deckwatch.internal.NativeRow
import deckwatch.internal.await
import deckwatch.internal.encode
import deckwatch.internal.misfit
import deckwatch.internal.native
import deckwatch.internal.parse
import deckwatch.internal.patchText
import deckwatch.internal.promise
import kotlinx.coroutines.runBlocking
import java.util.concurrent.CompletableFuture
import java.util.function.UnaryOperator

/**
 * Reads and writes the objects of one kind on the server. Its writes are not fenced.
 *
 * A name may be a "namespace/name" key. The namespace is the body's or the key's, else the option's, else the
 * resource's, else the context's. A write that may have been applied is never sent again, and its error says so.
 * Each call has an `Async` and a `Blocking` form for Java.
 */
class Resource<T : Any> internal constructor(private val handle: NativeResource, private val model: Model<T>) {
    private val isWhole = model === KubeObject.MODEL

    /** The object. It throws [NotFoundException] if there is none. */
    @JvmSynthetic
    suspend fun get(name: String, options: RequestOptions = RequestOptions()): T =
        decode(send("get", name, "", options).single())

    /** The objects in the resource's namespace, or in all if it has none. */
    @JvmSynthetic
    suspend fun list(options: ListOptions = ListOptions()): List<T> =
        native { handle.list(encode(options)) }.await().map(::decode)

    /** Makes an object. It throws [ConflictException] if that exists. */
    @JvmSynthetic
    suspend fun create(body: T, options: RequestOptions = RequestOptions()): T = write("create", body, options)

    /**
     * Writes an object back. With a `resourceVersion`, any change since is a [ConflictException].
     *
     * Fields that the model does not know survive, for which the object is read first.
     */
    @JvmSynthetic
    suspend fun replace(body: T, options: RequestOptions = RequestOptions()): T = when {
        isWhole && (body as KubeObject).typed == null -> write("replace", body, options)
        else -> rewrite(native { handle.modifyNamedIn(model.encode(body), encode(options)) }) { body }
    }

    /**
     * Changes a part of an object. [patch] is JSON text, maps and lists, or a `@Serializable` value.
     *
     * A model's nulls are left out. A field that holds another default is refused, as it may just be unset.
     */
    @JvmSynthetic
    suspend fun patch(name: String, patch: Any, options: RequestOptions = RequestOptions()): T =
        decode(send("patch", name, patchText(patch), options).single())

    /** Server-side apply. It needs [ConnectOptions.name] or [RequestOptions.fieldManager]. */
    @JvmSynthetic
    suspend fun apply(body: T, options: RequestOptions = RequestOptions()): T = write("apply", body, options)

    /** Deletes an object, and gives its last state if the server sends one. */
    @JvmSynthetic
    suspend fun delete(name: String, options: RequestOptions = RequestOptions()): T? =
        send("delete", name, "", options).singleOrNull()?.let(::decode)

    /** Reads, calls [change] and writes back what that returns; again from the start after a conflict. */
    @JvmSynthetic
    suspend fun modify(name: String, options: RequestOptions = RequestOptions(), change: suspend (T) -> T): T =
        rewrite(native { handle.modify(name, encode(options)) }, change)

    @JvmOverloads
    fun getAsync(name: String, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { get(name, options) }

    @JvmOverloads
    fun listAsync(options: ListOptions = ListOptions()): CompletableFuture<List<T>> = promise { list(options) }

    @JvmOverloads
    fun createAsync(body: T, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { create(body, options) }

    @JvmOverloads
    fun replaceAsync(body: T, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { replace(body, options) }

    @JvmOverloads
    fun patchAsync(name: String, patch: Any, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { patch(name, patch, options) }

    @JvmOverloads
    fun applyAsync(body: T, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { apply(body, options) }

    @JvmOverloads
    fun deleteAsync(name: String, options: RequestOptions = RequestOptions()): CompletableFuture<T?> =
        promise { delete(name, options) }

    @JvmOverloads
    fun modifyAsync(
        name: String,
        options: RequestOptions = RequestOptions(),
        change: UnaryOperator<T>,
    ): CompletableFuture<T> = promise { modify(name, options) { change.apply(it) } }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun getBlocking(name: String, options: RequestOptions = RequestOptions()): T = runBlocking { get(name, options) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun listBlocking(options: ListOptions = ListOptions()): List<T> = runBlocking { list(options) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun createBlocking(body: T, options: RequestOptions = RequestOptions()): T = runBlocking { create(body, options) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun replaceBlocking(body: T, options: RequestOptions = RequestOptions()): T = runBlocking { replace(body, options) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun patchBlocking(name: String, patch: Any, options: RequestOptions = RequestOptions()): T =
        runBlocking { patch(name, patch, options) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun applyBlocking(body: T, options: RequestOptions = RequestOptions()): T = runBlocking { apply(body, options) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun deleteBlocking(name: String, options: RequestOptions = RequestOptions()): T? =
        runBlocking { delete(name, options) }

    @JvmOverloads
    @Throws(InterruptedException::class)
    fun modifyBlocking(name: String, options: RequestOptions = RequestOptions(), change: UnaryOperator<T>): T =
        runBlocking { modify(name, options) { change.apply(it) } }

    private suspend fun rewrite(modification: NativeModification, change: suspend (T) -> T): T {
        modification.use {
            while (true) {
                val current = decode(modification.read().await().single())
                // Before the change, which may edit it in place.
                val known = model.encode(current)
                val changed = change(current)
                val written = native { modification.writeBack(known, changed) }.await()
                written.singleOrNull()?.let { return answer(it, changed) }
            }
        }
    }

    private fun NativeModification.writeBack(known: String, changed: T): NativeOperation {
        val text = model.encode(changed)
        if (!isWhole) return writeModel(known, text)
        val typed = (changed as KubeObject).typed ?: return writeBody(known, text, emptyList())
        return writeModel(typed.known(parse(known)).toString(), text)
    }

    private suspend fun write(verb: String, body: T, options: RequestOptions): T =
        answer(send(verb, null, model.encode(body), options).single(), body)

    /** A `Status` in reply, as an eviction gets, is a success that no model fits. */
    private fun answer(row: NativeRow, given: T): T = if (!isWhole && isStatus(row.body)) given else decode(row)

    private fun isStatus(reply: String) =
        "\"Status\"" in reply && KubeObject(reply).run { text("kind") == "Status" && text("apiVersion") == "v1" }

    private suspend fun send(verb: String, name: String?, body: String, options: RequestOptions) =
        native { handle.send(verb, name, body, encode(options)) }.await()

    private fun decode(row: NativeRow): T = try {
        model.decode(row.body)
    } catch (thrown: Exception) {
        throw misfit("the server's answer for ${row.key}", thrown)
    }
}
