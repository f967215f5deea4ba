package deckwatch.testing

import deckwatch.BlockingOperator
import deckwatch.Cluster
import deckwatch.ConnectOptions
import deckwatch.FakeOptions
import deckwatch.KubeObject
import deckwatch.ModelSerializer
import deckwatch.RunningOptions
import deckwatch.crd
import deckwatch.internal.DefaultSerializer
import deckwatch.internal.Logs
import deckwatch.internal.NativeFakeCluster
import deckwatch.internal.Origin
import deckwatch.internal.TypeKind
import deckwatch.internal.elastic
import deckwatch.internal.encode
import deckwatch.internal.inSeconds
import deckwatch.internal.library
import deckwatch.internal.promiseEnd
import deckwatch.internal.read
import deckwatch.internal.textOf
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.runInterruptible
import kotlinx.coroutines.yield
import kotlinx.serialization.Serializable
import kotlinx.serialization.json.JsonArray
import java.io.File
import java.nio.file.Path
import java.time.Duration
import java.util.concurrent.CompletableFuture
import java.util.concurrent.CompletionException
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicBoolean
import kotlin.reflect.KClass

/** A request for a resource, as the fake answered it. Its verb and kind are as RBAC names them. */
@Serializable
data class Request(
    val verb: String,
    val kind: String,
    val namespace: String?,
    val name: String?,
    val subresource: String?,
    val status: Int,
)

/** A handler that failed when it last ran, or a run that has died. */
@Serializable
data class LastFailure(
    val controller: String?,
    val key: String?,
    val message: String,
    /** Whether the handler gave up with `Permanent`, and so is at rest. */
    @get:JvmName("isPermanent") val permanent: Boolean,
)

/** How requests fail. By default the next one gets a 500. */
@Serializable
data class Fault(
    var status: Int? = null,
    var times: Int? = null,
    /** Only those for this object. */
    var name: String? = null,
    /** Only those for this subresource. */
    var subresource: String? = null,
)

/** An API server on loopback that any client can talk to. It serves from when it is made until it is closed. */
class FakeCluster internal constructor(
    private val handle: NativeFakeCluster,
    private val serializer: ModelSerializer,
) : AutoCloseable {
    /** [serializer] is for the models of [load] and [objects], and by default for those of its clusters. */
    @JvmOverloads
    constructor(serializer: ModelSerializer = DefaultSerializer) : this(FakeOptions(), serializer)

    /** The same, with options. */
    @JvmOverloads
    constructor(options: FakeOptions, serializer: ModelSerializer = DefaultSerializer) :
        this(library.startFake(encode(options)), serializer) {
        Logs.start()
        serving.add(this)
    }

    /** The path of a kubeconfig for it, which kubectl can use. */
    val kubeconfig: String get() = handle.kubeconfig()

    /** Where it listens. */
    val url: String get() = handle.url()

    /** The requests for resources so far, oldest first. */
    val requests: List<Request> get() = read(handle.requests(false))

    /** As [requests], and forgets them. */
    fun takeRequests(): List<Request> = read(handle.requests(true))

    /** The runs that have died, and the handlers whose last call failed. */
    val failures: List<LastFailure> get() = read(handle.failures())

    /** The stored objects of a kind, by key. No request is made. */
    fun objects(kind: String): List<KubeObject> =
        read<JsonArray>(handle.objects(kind)).map { KubeObject(it.toString(), serializer) }

    /** The same, for the kind that a class declares. */
    fun <T : Any> objects(type: Class<T>): List<T> = objects(TypeKind.of(type).name).map { it.decode(type) }

    /** The same, for Kotlin. */
    @JvmName("objectsAs")
    inline fun <reified T : Any> objects(): List<T> = objects(T::class.java)

    /**
     * Runs [operate] with a cluster of its own for [body], which begins once the operator has started.
     *
     * Then it drains the operator, and throws if that had died, unless this was reported.
     */
    @JvmSynthetic
    suspend fun <R> running(
        operate: suspend (Cluster) -> Unit,
        options: RunningOptions = RunningOptions(),
        body: suspend (Cluster) -> R,
    ): R {
        val running = Running(handle, options, serializer, currentCoroutineContext(), operate).started()
        return running.stopIfThrown { body(running.cluster) }.also { running.stop() }
    }

    /** [running], for a Java thread. The operator works until the result is closed. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun runningBlocking(operator: BlockingOperator, options: RunningOptions = RunningOptions()): Running = runBlocking {
        Running(handle, options, serializer, elastic) { runInterruptible { operator.operate(it) } }.started()
    }

    /** A cluster that [advance] and [settle] have a hold on. */
    @JvmOverloads
    fun connect(options: ConnectOptions = ConnectOptions()): Cluster =
        Cluster(handle.connect(encode(options)), options.serializer ?: serializer).apply { origin = Origin.FAKE }

    /**
     * Stores objects. A string or a path names a YAML or JSON file, or a folder of them. A class stands for the CRD of
     * its kind. Anything else is a body.
     *
     * Each keeps its status, and replaces any of that name. If one is bad, none is stored.
     */
    fun load(vararg sources: Any) {
        val loading = handle.loadApart(sourcesText(sources.asList(), serializer))
        try {
            // Not `runBlocking`, which would run the caller's other coroutines meanwhile.
            promiseEnd { loading.await() }.join()
        } catch (thrown: CompletionException) {
            throw thrown.cause ?: thrown
        }
    }

    /**
     * Cuts all watches until the result is closed. Other requests still work.
     *
     * With [expireHistory] they cannot resume afterwards, and must list again.
     */
    @JvmOverloads
    fun disconnected(expireHistory: Boolean = false): AutoCloseable {
        val ended = AtomicBoolean()
        handle.disconnect()
        return AutoCloseable { if (!ended.getAndSet(true)) handle.reconnect(expireHistory) }
    }

    /** Makes requests with this verb, on this kind, fail before they have any effect. */
    @JvmOverloads
    fun fail(verb: String, kind: String, fault: Fault = Fault()) = handle.fail(verb, kind, encode(fault))

    /**
     * Waits until watches are current, events delivered and queues idle.
     *
     * After [timeout], 10 s by default, it throws with the busy keys. It throws a `FailingException` if a run has died
     * or a key is still failing, unless [allowFailures].
     */
    @JvmSynthetic
    suspend fun settle(timeout: Duration? = null, allowFailures: Boolean = false) {
        // The core cannot know of a run or a worker that was launched and has yet to start.
        yield()
        handle.settle(timeout?.inSeconds(), allowFailures).await()
    }

    /** Skips time for requeues, backoff and resyncs. It settles at each one that falls due. */
    @JvmSynthetic
    suspend fun advance(time: Duration) {
        yield()
        handle.advance(time.inSeconds()).await()
    }

    /** [settle], for Java. */
    @JvmOverloads
    fun settleAsync(timeout: Duration? = null, allowFailures: Boolean = false): CompletableFuture<Void?> =
        promiseEnd { settle(timeout, allowFailures) }

    /** [settle], for a Java thread. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun settleBlocking(timeout: Duration? = null, allowFailures: Boolean = false): Unit =
        runBlocking { settle(timeout, allowFailures) }

    /** [advance], for Java. */
    fun advanceAsync(time: Duration): CompletableFuture<Void?> = promiseEnd { advance(time) }

    /** [advance], for a Java thread. */
    @Throws(InterruptedException::class)
    fun advanceBlocking(time: Duration): Unit = runBlocking { advance(time) }

    /** Closes its clusters, and stops. */
    override fun close() {
        handle.close()
        serving.remove(this)
    }
}

internal fun sourcesText(sources: List<Any>, serializer: ModelSerializer): String =
    sources.joinToString(",", "[", "]") {
        when (it) {
            is String, is Path, is File -> encode(it.toString())
            is Class<*> -> crd(serializer, it).json
            is KClass<*> -> crd(serializer, it.java).json
            else -> textOf(it, serializer)
        }
    }

/** A client may know a fake only by its address, so the garbage collector must not stop one. */
private val serving = ConcurrentHashMap.newKeySet<FakeCluster>()
