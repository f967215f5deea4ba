package deckwatch.hosting

import deckwatch.Cluster
import deckwatch.Context
import deckwatch.ControllerOptions
import deckwatch.ElectionOptions
import deckwatch.Requeue
import deckwatch.Resource
import deckwatch.RunOptions
import deckwatch.Service
import deckwatch.Watch
import deckwatch.WatchOptions
import deckwatch.internal.background
import deckwatch.internal.logger
import deckwatch.internal.model
import deckwatch.invalid
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.Deferred
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.async
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.runInterruptible
import kotlinx.coroutines.withContext
import java.util.concurrent.ConcurrentHashMap
import kotlin.concurrent.thread
import kotlin.system.exitProcess

/** A cluster's run, which starts and drains with an application. The frameworks' modules each have one as a bean. */
class Host(private val cluster: Cluster, private val container: Container) {
    private val injected = ConcurrentHashMap<Pair<Class<*>, Selects>, Watch<*>>()
    private val unsynced = ConcurrentHashMap.newKeySet<Watch<*>>()
    private val controllers = LinkedHashMap<String, Service>()
    private val services by lazy {
        container.addReconcilers(this)
        controllers.values + container.services()
    }
    private var leaseChanges = 0L

    @Volatile
    private var run: Deferred<Unit>? = null

    @Volatile
    private var hasFailed = false

    val isRunning: Boolean get() = run?.isActive == true

    /** As /healthz, it has some only where a restart helps, and so not while the API server is away. */
    val notLiveReasons: List<String>
        get() = if (hasFailed) listOf("the run has failed") else cluster.handle.notLiveReasons()

    /** As /readyz. A standby is ready. */
    val notReadyReasons: List<String>
        get() = if (isRunning) cluster.handle.notReadyReasons() else listOf("deckwatch is not running")

    /** A watch to inject. No [Reconciler] is called before its first sync. */
    fun watch(type: Class<*>?, selects: Selects?): Watch<*> =
        injected.computeIfAbsent(known(type, "an injected Watch") to (selects ?: Selects())) { (model, given) ->
            open(model, given, given.name).also(unsynced::add)
        }

    /** A resource to inject. */
    fun resource(type: Class<*>?, selects: Selects?): Resource<*> {
        val model = known(type, "an injected Resource")
        return cluster.resource(kindOf(model, selects), model, selects?.namespace?.ifEmpty { null })
    }

    /** Makes a controller of [bean], whose annotations and type argument the framework has found behind any proxy. */
    @Suppress("UNCHECKED_CAST")
    fun addReconciler(bean: Any, type: Class<*>?, declared: Reconciles?, selects: Selects?) {
        val described = bean.javaClass.name
        val reconciler = bean as? Reconciler<Any> ?: throw invalid("$described must implement Reconciler")
        val name = declared?.value?.ifEmpty { null } ?: throw invalid("$described needs @Reconciles with a name")
        if (name in controllers) throw invalid("two beans have @Reconciles(\"$name\")")
        val finalizer = bean as? Finalizer<Any>
        if ((finalizer == null) != declared.finalizer.isEmpty()) {
            throw invalid("$described must both implement Finalizer and name its finalizer in @Reconciles, or neither")
        }
        val given = selects ?: Selects()
        val primary = open(known(type, described) as Class<Any>, given, given.name.ifEmpty { name })
        val controller = cluster.controller(primary, container.bind("controllers.$name", ControllerOptions(name)))
        controller.reconcile(onceSynced(reconciler::reconcile))
        finalizer?.let { controller.finalize(declared.finalizer, onceSynced(it::finalize)) }
        reconciler.configure(controller)
        controllers[name] = controller
    }

    /** Throws on a mistake in the set-up. It waits neither for watches nor for the Lease. */
    @Synchronized
    fun start() {
        if (isRunning) return
        val all = services.toTypedArray()
        val election = container.bind("run.election", ElectionOptions()).takeIf { it != ElectionOptions() }
        // Signals are the framework's, which closes the context.
        val options = container.bind("run", RunOptions(election = election)).copy(signals = false)
        val exits = container.property("deckwatch.exit-on-failure", Boolean::class.javaObjectType) != false
        hasFailed = false
        val started = background.async { reportingLease(options.lease) { cluster.run(*all, options = options) } }
        run = started
        // Not a daemon, so that an application with no server stays up.
        thread(name = "deckwatch-run") { supervise(started, exits) }
    }

    /** Lets the running reconciles end, and releases the Lease. */
    fun stop() {
        runBlocking { run?.cancelAndJoin() }
    }

    /** Waits for the run to end, and throws if it has failed. */
    @Throws(InterruptedException::class)
    fun await() {
        val failure = run?.let(::failureOf)
        if (failure != null) throw failure
    }

    private fun supervise(started: Deferred<Unit>, exits: Boolean) {
        val failure = failureOf(started) ?: return
        hasFailed = true
        logger.error("the run has failed", failure)
        // Closing the context alone would tell the kubelet that all went well. Shutdown hooks close it.
        if (exits) exitProcess(1)
    }

    private fun failureOf(started: Deferred<Unit>): Throwable? = runBlocking {
        started.join()
        runCatching { started.await() }.exceptionOrNull().takeUnless { it is CancellationException }
    }

    private suspend fun reportingLease(lease: String?, work: suspend () -> Unit) = coroutineScope {
        if (lease == null) return@coroutineScope work()
        val following = launch {
            while (true) {
                cluster.handle.leaseChanged(leaseChanges).await()
                runInterruptible { announce(lease) }
            }
        }
        try {
            work()
        } finally {
            withContext(NonCancellable) { following.cancelAndJoin() }
            if (leaseChanges % 2 == 1L) announce(lease)
        }
    }

    private fun announce(lease: String) {
        val event = LeadershipChanged(lease, ++leaseChanges % 2 == 1L)
        runCatching { container.publish(event) }.onFailure { logger.error("a listener of $event has failed", it) }
    }

    /** A read before a watch's first sync would throw, and the controller does not know of the injected ones. */
    private fun onceSynced(handler: (Any, Context) -> Requeue?): suspend (Any, Context) -> Any? = { obj, ctx ->
        for (watch in unsynced) {
            watch.synced()
            unsynced.remove(watch)
        }
        runInterruptible { handler(obj, ctx) }
    }

    private fun <T : Any> open(type: Class<T>, selects: Selects, name: String): Watch<T> {
        val options = WatchOptions(labels = selects.labels.ifEmpty { null })
        if (name.isNotEmpty()) container.bind("watches.$name", options)
        // `namespace` and `namespaces` add up, and either property replaces the annotation's.
        if (options.namespace == null && options.namespaces == null) {
            options.namespace = selects.namespace.ifEmpty { null }
        }
        return cluster.watch(kindOf(type, selects), cluster.serializer.model(type), options)
    }

    private fun kindOf(type: Class<*>, selects: Selects?) = selects?.kind?.ifEmpty { null } ?: cluster.kindFor(type)

    private fun known(type: Class<*>?, user: String): Class<out Any> =
        type?.takeIf { it != Any::class.java } ?: throw invalid("$user needs a class as its type argument")
}
