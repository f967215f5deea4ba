package deckwatch.testing

import deckwatch.Cluster
import deckwatch.ConnectOptions
import deckwatch.ModelSerializer
import deckwatch.internal.DefaultSerializer
import deckwatch.internal.Logs
import deckwatch.internal.Origin
import deckwatch.internal.encode
import deckwatch.internal.inSeconds
import deckwatch.internal.library
import deckwatch.internal.promiseEnd
import deckwatch.internal.read
import deckwatch.internal.textOf
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.yield
import kotlinx.serialization.Serializable
import java.io.File
import java.nio.file.Path
import java.time.Duration
import java.util.concurrent.CompletableFuture
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicBoolean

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
class FakeCluster @JvmOverloads constructor(
    /** For the models that [load] is given, and by default for those of its clusters. */
    private val serializer: ModelSerializer = DefaultSerializer,
) : AutoCloseable {
    private val handle = library.startFake()

    init {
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

    /** A cluster that [advance] and [settle] have a hold on. */
    @JvmOverloads
    fun connect(options: ConnectOptions = ConnectOptions()): Cluster =
        Cluster(handle.connect(encode(options)), options.serializer ?: serializer).apply { origin = Origin.FAKE }

    /**
     * Stores objects. A string or a path names a YAML or JSON file, or a folder of them; anything else is a body.
     *
     * Each keeps its status, and replaces any of that name. If one is bad, none is stored.
     */
    fun load(vararg sources: Any) {
        val each = sources.map {
            if (it is String || it is Path || it is File) encode(it.toString()) else textOf(it, serializer)
        }
        handle.load(each.joinToString(",", "[", "]"))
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
     * After [timeout], 10 s by default, it throws with the busy keys.
     */
    @JvmSynthetic
    suspend fun settle(timeout: Duration? = null) {
        // The core cannot know of a run or a worker that was launched and has yet to start.
        yield()
        handle.settle(timeout?.inSeconds()).await()
    }

    /** Skips time for requeues, backoff and resyncs. It settles at each one that falls due. */
    @JvmSynthetic
    suspend fun advance(time: Duration) {
        yield()
        handle.advance(time.inSeconds()).await()
    }

    /** [settle], for Java. */
    @JvmOverloads
    fun settleAsync(timeout: Duration? = null): CompletableFuture<Void?> = promiseEnd { settle(timeout) }

    /** [settle], for a Java thread. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun settleBlocking(timeout: Duration? = null): Unit = runBlocking { settle(timeout) }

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

/** A client may know a fake only by its address, so the garbage collector must not stop one. */
private val serving = ConcurrentHashMap.newKeySet<FakeCluster>()
