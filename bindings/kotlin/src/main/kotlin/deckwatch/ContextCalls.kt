// Written by `make bindings` from the declarations in core/src. Do not edit.
@file:Suppress("ktlint")

package deckwatch

import deckwatch.internal.patchText
import deckwatch.internal.promise
import deckwatch.internal.promiseEnd
import deckwatch.internal.textOf
import kotlinx.coroutines.runBlocking
import java.util.concurrent.CompletableFuture

/** The calls of a [Context]. */
abstract class ContextCalls internal constructor() {
    internal abstract suspend fun call(method: String, arguments: List<String>, options: RequestOptions): KubeObject?

    internal abstract fun targetText(target: Any): String

    internal abstract fun statusTexts(status: Any): Array<String>

    /**
     * A forced server-side apply under the controller's name, with the primary as owner. It is a
     * conflict if the object exists and is not the primary's child, but see the option `adopt`.
     */
    @JvmSynthetic
    suspend fun apply(body: Any, options: RequestOptions = RequestOptions()): KubeObject =
        call("apply", listOf(textOf(body)), options)!!

    /**
     * A forced server-side apply under the controller's name, with the primary as owner. It is a
     * conflict if the object exists and is not the primary's child, but see the option `adopt`.
     */
    @JvmOverloads
    fun applyAsync(body: Any, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { apply(body, options) }

    /**
     * A forced server-side apply under the controller's name, with the primary as owner. It is a
     * conflict if the object exists and is not the primary's child, but see the option `adopt`.
     */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun applyBlocking(body: Any, options: RequestOptions = RequestOptions()): KubeObject =
        runBlocking { apply(body, options) }

    /** Makes an object, with the primary as owner. */
    @JvmSynthetic
    suspend fun create(body: Any, options: RequestOptions = RequestOptions()): KubeObject =
        call("create", listOf(textOf(body)), options)!!

    /** Makes an object, with the primary as owner. */
    @JvmOverloads
    fun createAsync(body: Any, options: RequestOptions = RequestOptions()): CompletableFuture<KubeObject> =
        promise { create(body, options) }

    /** Makes an object, with the primary as owner. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun createBlocking(body: Any, options: RequestOptions = RequestOptions()): KubeObject =
        runBlocking { create(body, options) }

    /** Patches the object that the patch's own kind and metadata name, else the primary. */
    @JvmSynthetic
    suspend fun patch(patch: Any, options: RequestOptions = RequestOptions()): KubeObject =
        call("patch", listOf(patchText(patch)), options)!!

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
        call("patch_named", listOf(kind, name, patchText(patch)), options)!!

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
        call("patch_object", listOf(targetText(target), patchText(patch)), options)!!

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
        call("delete_named", listOf(kind, name), options)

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
        call("delete_object", listOf(targetText(target)), options)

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
        call("status", listOf(*statusTexts(status)), options)!!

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
     * Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure
     * is only logged, unless this replica no longer leads.
     */
    @JvmSynthetic
    suspend fun event(reason: String, message: String, type: EventLevel = EventLevel.NORMAL): Unit =
        call("event", listOf(reason, message, type.text), RequestOptions()).let {}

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
