// Written by `make bindings` from the declarations in core/src. Do not edit.
@file:Suppress("ktlint")

package deckwatch

import deckwatch.internal.*
import kotlinx.coroutines.runBlocking
import java.util.concurrent.CompletableFuture

/** The requests of a [Context]. Each has an `Async` and a `Blocking` form for Java. */
abstract class ContextCalls internal constructor() {
    internal abstract val handle: NativeContext

    internal abstract val serializer: ModelSerializer

    internal abstract fun textOf(body: Any): String

    internal abstract fun targetText(target: Any): String

    internal abstract fun <T : Any> answerLike(row: NativeRow, sent: T): T

    internal abstract fun answer(row: NativeRow, sent: Any?): KubeObject

    /**
     * A forced server-side apply under the controller's name, with the primary as owner. It is a
     * conflict if the object exists and is not the primary's child, but see the option `adopt`.
     */
    @JvmSynthetic
    suspend fun <T : Any> apply(body: T, options: RequestOptions = RequestOptions()): T =
        handle.apply(textOf(body), encode(options)).await().let { answerLike(it, body) }

    /**
     * A forced server-side apply under the controller's name, with the primary as owner. It is a
     * conflict if the object exists and is not the primary's child, but see the option `adopt`.
     */
    @JvmOverloads
    fun <T : Any> applyAsync(body: T, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { apply(body, options) }

    /**
     * A forced server-side apply under the controller's name, with the primary as owner. It is a
     * conflict if the object exists and is not the primary's child, but see the option `adopt`.
     */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun <T : Any> applyBlocking(body: T, options: RequestOptions = RequestOptions()): T =
        runBlocking { apply(body, options) }

    /**
     * A forced server-side apply under the controller's name, with the primary as owner. It is a
     * conflict if the object exists and is not the primary's child, but see the option `adopt`.
     */
    @JvmSynthetic
    suspend fun apply(body: Map<*, *>, options: RequestOptions = RequestOptions()): KubeObject =
        handle.apply(textOf(body), encode(options)).await().let { answer(it, body) }

    /**
     * A forced server-side apply under the controller's name, with the primary as owner. It is a
     * conflict if the object exists and is not the primary's child, but see the option `adopt`.
     */
    @JvmOverloads
    fun applyAsync(body: Map<*, *>, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { apply(body, options) }

    /**
     * A forced server-side apply under the controller's name, with the primary as owner. It is a
     * conflict if the object exists and is not the primary's child, but see the option `adopt`.
     */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun applyBlocking(body: Map<*, *>, options: RequestOptions = RequestOptions()): KubeObject =
        runBlocking { apply(body, options) }

    /**
     * A forced server-side apply under the controller's name, with the primary as owner. It is a
     * conflict if the object exists and is not the primary's child, but see the option `adopt`.
     */
    @JvmSynthetic
    suspend fun apply(body: String, options: RequestOptions = RequestOptions()): KubeObject =
        handle.apply(textOf(body), encode(options)).await().let { answer(it, body) }

    /**
     * A forced server-side apply under the controller's name, with the primary as owner. It is a
     * conflict if the object exists and is not the primary's child, but see the option `adopt`.
     */
    @JvmOverloads
    fun applyAsync(body: String, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { apply(body, options) }

    /**
     * A forced server-side apply under the controller's name, with the primary as owner. It is a
     * conflict if the object exists and is not the primary's child, but see the option `adopt`.
     */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun applyBlocking(body: String, options: RequestOptions = RequestOptions()): KubeObject =
        runBlocking { apply(body, options) }

    /**
     * Deletes the children in `owns` watches that earlier reconciles applied, and that this one has
     * neither applied nor passed to `keep`. It refuses after an apply that failed or still runs, in
     * a timer or a daemon, and if the controller's field manager may be another's too.
     */
    @JvmSynthetic
    suspend fun prune(): Unit =
        handle.prune().await()

    /**
     * Deletes the children in `owns` watches that earlier reconciles applied, and that this one has
     * neither applied nor passed to `keep`. It refuses after an apply that failed or still runs, in
     * a timer or a daemon, and if the controller's field manager may be another's too.
     */
    fun pruneAsync(): CompletableFuture<Void?> =
        promiseEnd { prune() }

    /**
     * Deletes the children in `owns` watches that earlier reconciles applied, and that this one has
     * neither applied nor passed to `keep`. It refuses after an apply that failed or still runs, in
     * a timer or a daemon, and if the controller's field manager may be another's too.
     */
    @Throws(InterruptedException::class)
    fun pruneBlocking(): Unit =
        runBlocking { prune() }

    /** Makes an object, with the primary as owner. */
    @JvmSynthetic
    suspend fun <T : Any> create(body: T, options: RequestOptions = RequestOptions()): T =
        handle.create(textOf(body), encode(options)).await().let { answerLike(it, body) }

    /** Makes an object, with the primary as owner. */
    @JvmOverloads
    fun <T : Any> createAsync(body: T, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { create(body, options) }

    /** Makes an object, with the primary as owner. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun <T : Any> createBlocking(body: T, options: RequestOptions = RequestOptions()): T =
        runBlocking { create(body, options) }

    /** Makes an object, with the primary as owner. */
    @JvmSynthetic
    suspend fun create(body: Map<*, *>, options: RequestOptions = RequestOptions()): KubeObject =
        handle.create(textOf(body), encode(options)).await().let { answer(it, body) }

    /** Makes an object, with the primary as owner. */
    @JvmOverloads
    fun createAsync(body: Map<*, *>, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { create(body, options) }

    /** Makes an object, with the primary as owner. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun createBlocking(body: Map<*, *>, options: RequestOptions = RequestOptions()): KubeObject =
        runBlocking { create(body, options) }

    /** Makes an object, with the primary as owner. */
    @JvmSynthetic
    suspend fun create(body: String, options: RequestOptions = RequestOptions()): KubeObject =
        handle.create(textOf(body), encode(options)).await().let { answer(it, body) }

    /** Makes an object, with the primary as owner. */
    @JvmOverloads
    fun createAsync(body: String, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { create(body, options) }

    /** Makes an object, with the primary as owner. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun createBlocking(body: String, options: RequestOptions = RequestOptions()): KubeObject =
        runBlocking { create(body, options) }

    /** Patches the object that the patch's own kind and metadata name, else the primary. */
    @JvmSynthetic
    suspend fun patch(patch: Any, options: RequestOptions = RequestOptions()): KubeObject =
        handle.patch(patchText(patch, serializer), encode(options)).await().let { answer(it, null) }

    /** Patches the object that the patch's own kind and metadata name, else the primary. */
    @JvmOverloads
    fun patchAsync(patch: Any, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { patch(patch, options) }

    /** Patches the object that the patch's own kind and metadata name, else the primary. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun patchBlocking(patch: Any, options: RequestOptions = RequestOptions()): KubeObject =
        runBlocking { patch(patch, options) }

    /** Patches the object of this kind and name or key. */
    @JvmSynthetic
    suspend fun patch(kind: String, name: String, patch: Any, options: RequestOptions = RequestOptions()): KubeObject =
        handle.patchNamed(kind, name, patchText(patch, serializer), encode(options)).await().let { answer(it, null) }

    /** Patches the object of this kind and name or key. */
    @JvmOverloads
    fun patchAsync(kind: String, name: String, patch: Any, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { patch(kind, name, patch, options) }

    /** Patches the object of this kind and name or key. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun patchBlocking(kind: String, name: String, patch: Any, options: RequestOptions = RequestOptions()): KubeObject =
        runBlocking { patch(kind, name, patch, options) }

    /** Patches this very object, and never a later one of its name. */
    @JvmSynthetic
    suspend fun patch(target: Any, patch: Any, options: RequestOptions = RequestOptions()): KubeObject =
        handle.patchObject(targetText(target), patchText(patch, serializer), encode(options)).await().let { answer(it, null) }

    /** Patches this very object, and never a later one of its name. */
    @JvmOverloads
    fun patchAsync(target: Any, patch: Any, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { patch(target, patch, options) }

    /** Patches this very object, and never a later one of its name. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun patchBlocking(target: Any, patch: Any, options: RequestOptions = RequestOptions()): KubeObject =
        runBlocking { patch(target, patch, options) }

    /** Deletes the object of this kind and name or key. One that is already gone is no error. */
    @JvmSynthetic
    suspend fun delete(kind: String, name: String, options: RequestOptions = RequestOptions()): KubeObject? =
        handle.deleteNamed(kind, name, encode(options)).await()?.let { answer(it, null) }

    /** Deletes the object of this kind and name or key. One that is already gone is no error. */
    @JvmOverloads
    fun deleteAsync(kind: String, name: String, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject?> =
        promise { delete(kind, name, options) }

    /** Deletes the object of this kind and name or key. One that is already gone is no error. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun deleteBlocking(kind: String, name: String, options: RequestOptions = RequestOptions()): KubeObject? =
        runBlocking { delete(kind, name, options) }

    /**
     * Deletes this very object, and never a later one of its name. One that is already gone is
     * no error.
     */
    @JvmSynthetic
    suspend fun delete(target: Any, options: RequestOptions = RequestOptions()): KubeObject? =
        handle.deleteObject(targetText(target), encode(options)).await()?.let { answer(it, null) }

    /**
     * Deletes this very object, and never a later one of its name. One that is already gone is
     * no error.
     */
    @JvmOverloads
    fun deleteAsync(target: Any, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject?> =
        promise { delete(target, options) }

    /**
     * Deletes this very object, and never a later one of its name. One that is already gone is
     * no error.
     */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun deleteBlocking(target: Any, options: RequestOptions = RequestOptions()): KubeObject? =
        runBlocking { delete(target, options) }

    /**
     * Writes the primary's status. A model sets every field that it declares, and only `conditions`
     * merge, by type. Anything else is a merge patch, but see the option `replace`.
     */
    @JvmSynthetic
    suspend fun status(status: Any, options: RequestOptions = RequestOptions()): KubeObject =
        handle.status(statusBody(status, serializer), encode(options)).await().let { answer(it, null) }

    /**
     * Writes the primary's status. A model sets every field that it declares, and only `conditions`
     * merge, by type. Anything else is a merge patch, but see the option `replace`.
     */
    @JvmOverloads
    fun statusAsync(status: Any, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { status(status, options) }

    /**
     * Writes the primary's status. A model sets every field that it declares, and only `conditions`
     * merge, by type. Anything else is a merge patch, but see the option `replace`.
     */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun statusBlocking(status: Any, options: RequestOptions = RequestOptions()): KubeObject =
        runBlocking { status(status, options) }

    /**
     * Sets one of the primary's conditions, and leaves the others as they are. With no status, it
     * is `Unknown`. It sets `observedGeneration`, and moves `lastTransitionTime` only if the status
     * changes. A reason is one word in camel case.
     */
    @JvmSynthetic
    suspend fun condition(type: String, status: Boolean?, reason: String? = null, message: String? = null): KubeObject =
        handle.condition(type, status, reason, message).await().let { answer(it, null) }

    /**
     * Sets one of the primary's conditions, and leaves the others as they are. With no status, it
     * is `Unknown`. It sets `observedGeneration`, and moves `lastTransitionTime` only if the status
     * changes. A reason is one word in camel case.
     */
    @JvmOverloads
    fun conditionAsync(type: String, status: Boolean?, reason: String? = null, message: String? = null): CompletableFuture<KubeObject> =
        promise { condition(type, status, reason, message) }

    /**
     * Sets one of the primary's conditions, and leaves the others as they are. With no status, it
     * is `Unknown`. It sets `observedGeneration`, and moves `lastTransitionTime` only if the status
     * changes. A reason is one word in camel case.
     */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun conditionBlocking(type: String, status: Boolean?, reason: String? = null, message: String? = null): KubeObject =
        runBlocking { condition(type, status, reason, message) }

    /** The server's object of this kind and name or key, if there is one. */
    @JvmSynthetic
    suspend fun get(kind: String, name: String, options: RequestOptions = RequestOptions()): KubeObject? =
        handle.get(kind, name, encode(options)).await()?.let { answer(it, null) }

    /** The server's object of this kind and name or key, if there is one. */
    @JvmOverloads
    fun getAsync(kind: String, name: String, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject?> =
        promise { get(kind, name, options) }

    /** The server's object of this kind and name or key, if there is one. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun getBlocking(kind: String, name: String, options: RequestOptions = RequestOptions()): KubeObject? =
        runBlocking { get(kind, name, options) }

    /**
     * Waits on the clock that a fake cluster moves. It ends with an error, which is not logged,
     * once the handler should stop.
     */
    @JvmSynthetic
    suspend fun sleep(time: java.time.Duration): Unit =
        handle.sleep(time.inSeconds()).await()

    /**
     * Waits on the clock that a fake cluster moves. It ends with an error, which is not logged,
     * once the handler should stop.
     */
    fun sleepAsync(time: java.time.Duration): CompletableFuture<Void?> =
        promiseEnd { sleep(time) }

    /**
     * Waits on the clock that a fake cluster moves. It ends with an error, which is not logged,
     * once the handler should stop.
     */
    @Throws(InterruptedException::class)
    fun sleepBlocking(time: java.time.Duration): Unit =
        runBlocking { sleep(time) }

    /**
     * Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure
     * is only logged, unless this replica no longer leads.
     */
    @JvmSynthetic
    suspend fun event(reason: String, message: String, type: EventLevel = EventLevel.NORMAL): Unit =
        handle.event(reason, message, type.text).await()

    /**
     * Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure
     * is only logged, unless this replica no longer leads.
     */
    @JvmOverloads
    fun eventAsync(reason: String, message: String, type: EventLevel = EventLevel.NORMAL): CompletableFuture<Void?> =
        promiseEnd { event(reason, message, type) }

    /**
     * Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure
     * is only logged, unless this replica no longer leads.
     */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun eventBlocking(reason: String, message: String, type: EventLevel = EventLevel.NORMAL): Unit =
        runBlocking { event(reason, message, type) }
}

/** The requests of a [Resource]. Each has an `Async` and a `Blocking` form for Java. */
abstract class ResourceCalls<T : Any> internal constructor() {
    internal abstract val handle: NativeResource

    internal abstract val serializer: ModelSerializer

    internal abstract fun textOf(body: T): String

    internal abstract fun answer(row: NativeRow, sent: T?): T

    /** The object. It is an error of the kind `not_found` if there is none. */
    @JvmSynthetic
    suspend fun get(name: String, options: RequestOptions = RequestOptions()): T =
        handle.get(name, encode(options)).await().let { answer(it, null) }

    /** The object. It is an error of the kind `not_found` if there is none. */
    @JvmOverloads
    fun getAsync(name: String, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { get(name, options) }

    /** The object. It is an error of the kind `not_found` if there is none. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun getBlocking(name: String, options: RequestOptions = RequestOptions()): T =
        runBlocking { get(name, options) }

    /** The objects in the resource's namespace, or in all if it has none. */
    @JvmSynthetic
    suspend fun list(options: ListOptions = ListOptions()): List<T> =
        handle.list(encode(options)).await().map { answer(it, null) }

    /** The objects in the resource's namespace, or in all if it has none. */
    @JvmOverloads
    fun listAsync(options: ListOptions = ListOptions()): CompletableFuture<List<T>> =
        promise { list(options) }

    /** The objects in the resource's namespace, or in all if it has none. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun listBlocking(options: ListOptions = ListOptions()): List<T> =
        runBlocking { list(options) }

    /** Makes an object. It is a conflict if that exists. */
    @JvmSynthetic
    suspend fun create(body: T, options: RequestOptions = RequestOptions()): T =
        handle.create(textOf(body), encode(options)).await().let { answer(it, body) }

    /** Makes an object. It is a conflict if that exists. */
    @JvmOverloads
    fun createAsync(body: T, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { create(body, options) }

    /** Makes an object. It is a conflict if that exists. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun createBlocking(body: T, options: RequestOptions = RequestOptions()): T =
        runBlocking { create(body, options) }

    /**
     * Changes a part of an object. A model's nulls are left out, and a field of it that holds any
     * other default is refused, since it may never have been set.
     */
    @JvmSynthetic
    suspend fun patch(name: String, patch: Any, options: RequestOptions = RequestOptions()): T =
        handle.patch(name, patchText(patch, serializer), encode(options)).await().let { answer(it, null) }

    /**
     * Changes a part of an object. A model's nulls are left out, and a field of it that holds any
     * other default is refused, since it may never have been set.
     */
    @JvmOverloads
    fun patchAsync(name: String, patch: Any, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { patch(name, patch, options) }

    /**
     * Changes a part of an object. A model's nulls are left out, and a field of it that holds any
     * other default is refused, since it may never have been set.
     */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun patchBlocking(name: String, patch: Any, options: RequestOptions = RequestOptions()): T =
        runBlocking { patch(name, patch, options) }

    /** Server-side apply. It needs a field manager, or a connection with a name. */
    @JvmSynthetic
    suspend fun apply(body: T, options: RequestOptions = RequestOptions()): T =
        handle.apply(textOf(body), encode(options)).await().let { answer(it, body) }

    /** Server-side apply. It needs a field manager, or a connection with a name. */
    @JvmOverloads
    fun applyAsync(body: T, options: RequestOptions = RequestOptions()): CompletableFuture<T> =
        promise { apply(body, options) }

    /** Server-side apply. It needs a field manager, or a connection with a name. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun applyBlocking(body: T, options: RequestOptions = RequestOptions()): T =
        runBlocking { apply(body, options) }

    /** Deletes an object, and gives its last state if the server sends one. */
    @JvmSynthetic
    suspend fun delete(name: String, options: RequestOptions = RequestOptions()): T? =
        handle.delete(name, encode(options)).await()?.let { answer(it, null) }

    /** Deletes an object, and gives its last state if the server sends one. */
    @JvmOverloads
    fun deleteAsync(name: String, options: RequestOptions = RequestOptions()): CompletableFuture<T?> =
        promise { delete(name, options) }

    /** Deletes an object, and gives its last state if the server sends one. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun deleteBlocking(name: String, options: RequestOptions = RequestOptions()): T? =
        runBlocking { delete(name, options) }
}
