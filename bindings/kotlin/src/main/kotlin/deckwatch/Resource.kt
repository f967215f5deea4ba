package deckwatch

import deckwatch.internal.NativeModification
import deckwatch.internal.NativeResource
import deckwatch.internal.NativeRow
import deckwatch.internal.await
import deckwatch.internal.encode
import deckwatch.internal.misfit
import deckwatch.internal.native
import deckwatch.internal.promise
import deckwatch.internal.textOf
import java.util.concurrent.CompletableFuture
import java.util.function.UnaryOperator

/**
 * Reads and writes the objects of one kind on the server. Its writes are not fenced.
 *
 * A name may be a "namespace/name" key. The namespace is the body's or the key's, else the option's, else the
 * resource's, else the context's. A write that may have been applied is never sent again, and its error says so.
 * Each call has an `Async` form for Java.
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
    suspend fun create(body: T, options: RequestOptions = RequestOptions()): T =
        decode(send("create", null, model.encode(body), options).single())

    /**
     * Writes an object back. With a `resourceVersion`, any change since is a [ConflictException].
     *
     * Fields that the model does not know survive, for which the object is read first.
     */
    @JvmSynthetic
    suspend fun replace(body: T, options: RequestOptions = RequestOptions()): T = when {
        isWhole -> decode(send("replace", null, model.encode(body), options).single())
        else -> rewrite(native { handle.modifyNamedIn(model.encode(body), encode(options)) }) { body }
    }

    /** Changes a part of an object. [patch] is JSON text, maps and lists, or a `@Serializable` value. */
    @JvmSynthetic
    suspend fun patch(name: String, patch: Any, options: RequestOptions = RequestOptions()): T =
        decode(send("patch", name, textOf(patch), options).single())

    /** Server-side apply. */
    @JvmSynthetic
    suspend fun apply(body: T, options: RequestOptions = RequestOptions()): T =
        decode(send("apply", null, model.encode(body), options).single())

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

    private suspend fun rewrite(modification: NativeModification, change: suspend (T) -> T): T {
        modification.use {
            while (true) {
                val current = decode(modification.read().await().single())
                // Before the change, which may edit it in place.
                val known = if (isWhole) "null" else model.encode(current)
                val changed = model.encode(change(current))
                native { modification.write(known, changed) }.await().singleOrNull()?.let { return decode(it) }
            }
        }
    }

    private suspend fun send(verb: String, name: String?, body: String, options: RequestOptions) =
        native { handle.send(verb, name, body, encode(options)) }.await()

    private fun decode(row: NativeRow): T = try {
        model.decode(row.body)
    } catch (thrown: Exception) {
        throw misfit("the server's answer for ${row.key}", thrown)
    }
}
