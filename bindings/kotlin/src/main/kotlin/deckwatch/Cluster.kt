@file:JvmName("Deckwatch")

package deckwatch

import deckwatch.internal.DefaultSerializer
import deckwatch.internal.Logs
import deckwatch.internal.ModelDecoder
import deckwatch.internal.NativeCluster
import deckwatch.internal.NativeLeadership
import deckwatch.internal.Origin
import deckwatch.internal.TypeKind
import deckwatch.internal.WholeModel
import deckwatch.internal.background
import deckwatch.internal.encode
import deckwatch.internal.lead
import deckwatch.internal.library
import deckwatch.internal.model
import deckwatch.internal.promiseEnd
import deckwatch.internal.read
import deckwatch.internal.runAll
import kotlinx.coroutines.async
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.runInterruptible
import kotlinx.serialization.SerialName
import kotlinx.serialization.Serializable
import java.util.concurrent.CompletableFuture
import java.util.function.Consumer
import java.util.function.Predicate
import kotlin.reflect.KType
import kotlin.reflect.typeOf

/** Reads a kubeconfig, or the pod's service account. No request is made yet. */
@JvmOverloads
fun connect(options: ConnectOptions = ConnectOptions()): Cluster {
    Logs.start()
    return Cluster(library.connect(encode(options)), options.serializer ?: DefaultSerializer)
}

/** The CustomResourceDefinition of a kind, from one class for each of its versions. */
fun crd(vararg versions: Class<*>): KubeObject = crd(DefaultSerializer, *versions)

/** The same, with the fields as [serializer] writes them. */
fun crd(serializer: ModelSerializer, vararg versions: Class<*>): KubeObject =
    KubeObject(library.crd(versions.joinToString(",", "[", "]") { TypeKind.of(it).version(it, serializer) }))

/** The CustomResourceDefinition of a kind with one version. */
@JvmName("crdOf")
inline fun <reified T : Any> crd(): KubeObject = crd(T::class.java)

/** A connection to a cluster, with the caches that its watches share. Any thread may use it. */
class Cluster internal constructor(
    internal val handle: NativeCluster,
    /** What reads and writes its models. */
    val serializer: ModelSerializer,
) : AutoCloseable {
    internal var origin = Origin.CONNECT

    /** The namespace of the context or the service account, else "default". */
    val namespace: String get() = handle.home()

    /** The health of whichever open watch is worst off. With no watch it is live. */
    val health: Health get() = Health(read(handle.health()))

    /** Starts to watch a kind, named as `kubectl get` takes it or as "apiVersion/Kind". */
    @JvmOverloads
    fun watch(kind: String, options: WatchOptions = WatchOptions()): Watch<KubeObject> =
        watch(kind, WholeModel(serializer), options)

    /** The same, with objects read as a class. */
    @JvmName("watchAs")
    inline fun <reified T : Any> watch(kind: String, options: WatchOptions = WatchOptions()): Watch<T> =
        watch(kind, modelFor<T>(typeOf<T>()), options)

    /** Starts to watch the kind that a class declares, with [Kind] or with fabric8's annotations. */
    @JvmName("watchAs")
    inline fun <reified T : Any> watch(options: WatchOptions = WatchOptions()): Watch<T> =
        watch(kindFor(T::class.java), modelFor<T>(typeOf<T>()), options)

    /** The same, for Java. */
    @JvmOverloads
    fun <T : Any> watch(type: Class<T>, options: WatchOptions = WatchOptions()): Watch<T> =
        watch(kindFor(type), serializer.model(type), options)

    /** Starts to watch a kind, with objects read as a class that need not declare it. */
    @JvmOverloads
    fun <T : Any> watch(kind: String, type: Class<T>, options: WatchOptions = WatchOptions()): Watch<T> =
        watch(kind, serializer.model(type), options)

    /** Starts to watch a kind, with objects read by [decoder]. */
    @JvmOverloads
    fun <T : Any> watch(kind: String, decoder: Decoder<T>, options: WatchOptions = WatchOptions()): Watch<T> {
        val namespaces = options.namespace?.let { options.namespaces.orEmpty() + it } ?: options.namespaces
        val watch = handle.watch(kind, encode(options.copy(namespaces = namespaces)))
        return Watch(ModelDecoder(watch, decoder, options.onInvalid, serializer))
    }

    /** Reads and writes a kind on the server. No request is made yet. */
    @JvmOverloads
    fun resource(kind: String, namespace: String? = null): Resource<KubeObject> =
        resource(kind, WholeModel(serializer), namespace)

    /** The same, with objects as a class. By default the kind is the one that the class declares. */
    @JvmName("resourceAs")
    inline fun <reified T : Any> resource(kind: String? = null, namespace: String? = null): Resource<T> =
        resource(kind ?: kindFor(T::class.java), modelFor<T>(typeOf<T>()), namespace)

    /** Reads and writes the kind that a class declares. */
    @JvmOverloads
    fun <T : Any> resource(type: Class<T>, namespace: String? = null): Resource<T> =
        resource(kindFor(type), serializer.model(type), namespace)

    /** Reads and writes a kind, with objects as a class that need not declare it. */
    @JvmOverloads
    fun <T : Any> resource(kind: String, type: Class<T>, namespace: String? = null): Resource<T> =
        resource(kind, serializer.model(type), namespace)

    /** Reads and writes a kind, with objects as a [model] has them. */
    @JvmOverloads
    fun <T : Any> resource(kind: String, model: Model<T>, namespace: String? = null): Resource<T> =
        Resource(handle.resource(kind, namespace), model, serializer)

    @PublishedApi
    internal fun <T : Any> modelFor(type: KType): Model<T> = serializer.model(type)

    /** The kind that [type] declares. A cluster that is being described learns its CRD. */
    @PublishedApi
    internal fun kindFor(type: Class<*>): String {
        val kind = TypeKind.of(type)
        if (!kind.isExternal && handle.isDescribing()) handle.define(kind.version(type, serializer))
        return kind.name
    }

    /** A new work queue. Its name labels its metrics. */
    @JvmOverloads
    fun queue(name: String, options: QueueOptions = QueueOptions()): Queue = Queue(handle.queue(name, encode(options)))

    /** A new controller for the objects of [primary]. [filter] says which of their events cause a reconcile. */
    @JvmOverloads
    fun <T : Any> controller(
        primary: Watch<T>,
        options: ControllerOptions = ControllerOptions(),
        filter: Predicate<Event<T>>? = null,
    ): Controller<T> = Controller(handle, primary, options, filter)

    /**
     * Runs controllers and webhooks until it is cancelled or the cluster is closed. Then it lets the running reconciles end, and
     * releases the Lease. While another replica leads, it stands by.
     */
    @JvmSynthetic
    suspend fun run(vararg services: Service, options: RunOptions = RunOptions()) =
        handle.runAll(services.onEach { it.serializer = serializer }.toList(), options)

    /** [run], for Java. To stop it and wait for the drain, close the cluster and join the future. */
    fun runAsync(options: RunOptions, vararg services: Service): CompletableFuture<Void?> =
        promiseEnd { run(*services, options = options) }

    /** [run], for a Java thread. An interrupt shuts it down, and is thrown once it has drained. */
    @Throws(InterruptedException::class)
    fun runBlocking(options: RunOptions, vararg services: Service) {
        // On the caller's one thread, a function that blocks would hold up all the others.
        val running = background.async { run(*services, options = options) }
        try {
            kotlinx.coroutines.runBlocking { running.await() }
        } catch (interrupt: InterruptedException) {
            kotlinx.coroutines.runBlocking { running.cancelAndJoin() }
            throw interrupt
        }
    }

    /** Waits for a Lease, and holds it for [body]. If it is lost, that is cancelled and [NotLeaderException] thrown. */
    @JvmSynthetic
    suspend fun <R> leader(
        lease: String,
        options: ElectionOptions = ElectionOptions(),
        body: suspend (Leadership) -> R,
    ): R = handle.lead(lease, options, body)

    /** [leader], for Java. [body] may block, and is interrupted if the Lease is lost. */
    @JvmOverloads
    fun leaderAsync(
        lease: String,
        options: ElectionOptions = ElectionOptions(),
        body: Consumer<Leadership>,
    ): CompletableFuture<Void?> = promiseEnd { leader(lease, options) { runInterruptible { body.accept(it) } } }

    /** This cluster's series of /metrics, in Prometheus' text format. */
    fun metrics(): String = handle.metrics()

    /** Each watch that is open on the server, the handles that it serves, and why. */
    fun explain(): List<UpstreamWatch> = read(handle.explain())

    /** Closes every watch and queue, and ends every run. */
    override fun close() {
        handle.close()
        Logs.flush()
    }
}

/** One term as leader. */
class Leadership internal constructor(private val handle: NativeLeadership) {
    /** Whether this replica leads at this instant. Check it after anything that blocks. */
    val isLeading: Boolean get() = handle.isLeading()
}

/** One watch on the API server. */
@Serializable
class UpstreamWatch internal constructor(
    /** As RBAC names it: "deployments.apps". */
    val kind: String,
    @SerialName("query") private val asked: QueryDocument,
    val state: HealthState,
    /** How many objects it holds. */
    val objects: Int,
    /** With none, it lingers or is about to take some over. */
    val handles: List<ServedHandle>,
) {
    /** What the server is asked for. */
    val query: Query get() = Query(asked)

    override fun toString() = (listOf("$kind: $query: $state, holds $objects") + handles).joinToString("\n  ")
}

/** What one handle watches, and why its upstream watch serves it. */
@Serializable
class ServedHandle internal constructor(val description: String, val reason: String) {
    override fun toString() = "$description: $reason"
}
