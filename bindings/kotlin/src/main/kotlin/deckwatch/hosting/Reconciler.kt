package deckwatch.hosting

import deckwatch.Context
import deckwatch.Controller
import deckwatch.Requeue

/** Makes a controller of a bean that implements [Reconciler]. */
@Target(AnnotationTarget.CLASS)
@MustBeDocumented
annotation class Reconciles(
    /** The controller's name in logs, metrics and properties, and its field manager. */
    val value: String,
    /** The finalizer's name. The bean must then implement [Finalizer] too. */
    val finalizer: String = "",
)

/** Narrows the primary watch of a [Reconciler], or an injected `Watch`. A `Resource` takes [kind] and [namespace]. */
@Target(AnnotationTarget.CLASS, AnnotationTarget.FIELD, AnnotationTarget.VALUE_PARAMETER)
@MustBeDocumented
annotation class Selects(
    /** As `kubectl get` takes it. By default, the one that the type declares. */
    val kind: String = "",
    val namespace: String = "",
    val labels: String = "",
    /** Properties under `deckwatch.watches.NAME` override these. A primary watch has its controller's by default. */
    val name: String = "",
)

/** Makes the cluster match an object. Several workers call it at once. */
interface Reconciler<T : Any> {
    /** It may block, and is interrupted when it should stop. It returns null or a [Requeue]. */
    @Throws(Exception::class)
    fun reconcile(obj: T, ctx: Context): Requeue?

    /** Adds to the controller before it runs, as with `owns` or `needs`. */
    fun configure(controller: Controller<T>) {}
}

/** Cleans up after a terminating object, for a [Reconciler] that names a [Reconciles.finalizer]. */
interface Finalizer<T : Any> {
    /** Once it succeeds, the finalizer is removed. */
    @Throws(Exception::class)
    fun finalize(obj: T, ctx: Context): Requeue?
}

/** An application event: this replica has gained [lease], or has lost it or is about to release it. */
data class LeadershipChanged(val lease: String, val isLeading: Boolean)
