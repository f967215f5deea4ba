package deckwatch.hosting

import deckwatch.Cluster
import deckwatch.ControllerOptions
import deckwatch.ElectionOptions
import deckwatch.Resource
import deckwatch.RunOptions
import deckwatch.Service
import deckwatch.Watch
import deckwatch.WatchOptions
import deckwatch.internal.Origin
import deckwatch.internal.background
import deckwatch.internal.encode
import deckwatch.internal.logger
import deckwatch.internal.model
import deckwatch.internal.serveRun
import deckwatch.invalid
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.Deferred
import kotlinx.coroutines.async
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.runBlocking
import java.util.concurrent.ConcurrentHashMap
import kotlin.concurrent.thread
import kotlin.system.exitProcess

/** A cluster's run, which starts and drains with an application. The frameworks' modules each have one as a bean. */
class Host(private val cluster: Cluster, private val container: Container) {
    private val injected = ConcurrentHashMap<Pair<Class<*>, Selects>, Watch<*>>()
    private val controllers = LinkedHashMap<String, Service>()
    private val services by lazy {
        container.addReconcilers(this)
        controllers.values + container.services()
    }
    private val settings = Settings(container)
    private val announcer = Announcer(cluster.handle, container)
    private val isOfCommand = cluster.origin in setOf(Origin.RUN, Origin.MANIFESTS)

    // On a fake, the process is a test runner's.
    private val exitsOnFailure = settings.isOn("exit-on-failure") && cluster.origin != Origin.FAKE

    @Volatile
    private var run: Deferred<Unit>? = null

    @Volatile
    private var hasFailed = false

    init {
        val off = listOf("auto-start", "exit-on-failure").filterNot(settings::isOn).firstOrNull()
        if (off != null && isOfCommand) {
            throw invalid("deckwatch.$off cannot be false under the command, whose process lasts as long as the run")
        }
    }

    val isRunning: Boolean get() = run?.isActive == true

    /** As /healthz, it has some only where a restart helps, and so not while the API server is away. */
    val notLiveReasons: List<String>
        get() = if (hasFailed) listOf("the run has failed") else cluster.handle.notLiveReasons()

    /** As /readyz. A standby is ready. */
    val notReadyReasons: List<String>
        get() = if (isRunning) cluster.handle.notReadyReasons() else listOf("deckwatch is not running")

    /** A watch to inject. A run that starts later waits for its first sync, as for a primary's. */
    fun watch(type: Class<*>?, selects: Selects?): Watch<*> =
        injected.computeIfAbsent(known(type, "an injected Watch") to (selects ?: Selects())) { (model, given) ->
            open(model, given, given.name)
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
        val controller = cluster.controller(primary, settings.bind("controllers.$name", ControllerOptions(name)))
        controller.reconcileBlocking(reconciler::reconcile)
        finalizer?.let { controller.finalizeBlocking(declared.finalizer, it::finalize) }
        reconciler.configure(controller)
        controllers[name] = controller
    }

    /** Throws on a mistake in the set-up. It waits neither for watches nor for the Lease. */
    @Synchronized
    fun start() {
        if (isRunning) return
        val all = services.onEach { it.serializer = cluster.serializer }
        val election = settings.bind("run.election", ElectionOptions()).takeIf { it != ElectionOptions() }
        val options = settings.bind("run", RunOptions(election = election))
        settings.checkAllUsed()
        if (cluster.origin == Origin.MANIFESTS) options.serve = options.serve ?: besideWebServer()
        val watches = injected.values.map { it.decoder.watch }
        val checked = cluster.handle.runHosted(all.map { it.service() }, watches, encode(options))
        hasFailed = false
        // Signals are the framework's, which closes the context.
        val started = background.async { serveRun(checked, all, signals = false) }
        // A stop may come before that has begun.
        started.invokeOnCompletion { checked.close() }
        run = started
        options.lease?.let { announcer.follow(it, started) }
        // Not a daemon, so that an application with no server stays up.
        thread(name = "deckwatch-run", isDaemon = false) { supervise(started) }
    }

    /** Lets the running reconciles end, announces the loss of the Lease, and then releases that. */
    fun stop() {
        runBlocking { run?.cancelAndJoin() }
        announcer.finish()
    }

    /** Waits for the run to end, and throws if it has failed. */
    @Throws(InterruptedException::class)
    fun await() {
        val failure = run?.let(::failureOf)
        if (failure != null) throw failure
    }

    private fun supervise(started: Deferred<Unit>) {
        val failure = failureOf(started) ?: return
        hasFailed = true
        logger.error("the run has failed", failure)
        // The command closes the context and then exits. An exit in the middle of that deadlocks Micronaut's server.
        if (isOfCommand) Thread.sleep(CLOSING_MILLIS)
        // Closing the context alone would tell the kubelet that all went well. Shutdown hooks close it.
        if (exitsOnFailure) exitProcess(1)
    }

    private fun failureOf(started: Deferred<Unit>): Throwable? = runBlocking {
        started.join()
        runCatching { started.await() }.exceptionOrNull().takeUnless { it is CancellationException }
    }

    /** The Deployment's probes are on 8080 unless the run has a port, and so are most web servers. */
    private fun besideWebServer(): String? {
        val taken = container.webPorts().ifEmpty { return null }
        return ":" + generateSequence(8081, Int::inc).first { it !in taken }
    }

    private fun <T : Any> open(type: Class<T>, selects: Selects, name: String): Watch<T> {
        val options = WatchOptions(labels = selects.labels.ifEmpty { null })
        if (name.isNotEmpty()) settings.bind("watches.$name", options)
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

private const val CLOSING_MILLIS = 10_000L
