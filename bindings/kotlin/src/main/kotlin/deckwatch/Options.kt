// The core checks options, and holds their defaults: null means the default. Kotlin names them as arguments,
// and Java sets them.
@file:UseSerializers(Seconds::class)

package deckwatch

import deckwatch.internal.Seconds
import kotlinx.serialization.SerialName
import kotlinx.serialization.Serializable
import kotlinx.serialization.Transient
import kotlinx.serialization.UseSerializers
import java.time.Duration
import java.util.function.BiConsumer

@Serializable
data class ConnectOptions(
    /** A path. By default it is found as kubectl does, else the pod's service account is used. */
    var kubeconfig: String? = null,
    /** The context to use, in place of the current one. */
    var context: String? = null,
    var sharing: Sharing? = null,
    /** Whether to try streaming lists before paged ones. */
    var streamingLists: Boolean? = null,
    /** Objects per page of a list; 0 turns paging off. */
    var pageSize: Int? = null,
    /** Requests per second, beside those of watches and Leases; 0 for no limit. */
    var qps: Double? = null,
    /** How many requests may go ahead of that rate. */
    var burst: Int? = null,
    /** How long the server may stay silent when it owes an answer. */
    var requestTimeout: Duration? = null,
    /** How long each watch request lasts. */
    var watchTimeout: Duration? = null,
    /** The program's name: the default field manager, and part of the User-Agent. */
    var name: String? = null,
)

@Serializable
data class WatchOptions(
    /** By default, all. */
    @Transient var namespace: String? = null,
    /** More namespaces. */
    @SerialName("namespace") var namespaces: List<String>? = null,
    /** A label selector, as kubectl takes it. */
    var labels: String? = null,
    /** A field selector, as kubectl takes it. */
    var fields: String? = null,
    /** Names, each with a field path such as `spec.containers[*].image`. */
    var indexes: Map<String, String>? = null,
    /** Store only these field paths, and what identifies an object. */
    var keep: List<String>? = null,
    /** Store all but these field paths. */
    var drop: List<String>? = null,
    /** Ask the server for nothing but metadata. */
    var metadataOnly: Boolean? = null,
    var ifMissing: IfMissing? = null,
    /** In a run with shards, hold only this replica's part. By default it holds everything. */
    var shardBy: ShardBy? = null,
    /** Hears once of each object that does not fit the model, and is therefore left out. */
    @Transient var onInvalid: BiConsumer<KubeObject, InvalidException>? = null,
)

/** For a watch on a source other than Kubernetes. Most are as in [WatchOptions]. */
@Serializable
data class SourceOptions(
    var indexes: Map<String, String>? = null,
    var keep: List<String>? = null,
    var drop: List<String>? = null,
    /** How long a poll's fetch may take. */
    var timeout: Duration? = null,
    @Transient var onInvalid: BiConsumer<KubeObject, InvalidException>? = null,
)

@Serializable
data class SubscribeOptions(
    /** Whether to start with the current contents, as added events. The default is to. */
    var initial: Boolean? = null,
    /** The time between resync events for every object. */
    var resync: Duration? = null,
    /** Deliver each listing whole, instead of its differences. */
    var resets: Boolean? = null,
    /** How much of unread events is kept exactly. */
    var bufferBytes: Long? = null,
    /** What happens past that. */
    var onLag: OnLag? = null,
)

@Serializable
data class ListOptions(var namespace: String? = null, var labels: String? = null, var fields: String? = null)

/** For one request. An option that does not apply to it is an error. */
@Serializable
data class RequestOptions(
    /** The namespace, unless the body or the key names one. */
    var namespace: String? = null,
    /** Such as "status" or "scale". */
    var subresource: String? = null,
    /** Have the server check the write, and store nothing. */
    var dryRun: Boolean? = null,
    /** Who owns the written fields. An apply needs this, unless the controller or the connection has a name. */
    var fieldManager: String? = null,
    /** How a patch is read. */
    var type: PatchType? = null,
    /** Lets an apply take fields from other managers. */
    var force: Boolean? = null,
    /** Delete only the object with this uid. */
    var uid: String? = null,
    /** Delete only this version. */
    var resourceVersion: String? = null,
    /** By default, [Propagation.BACKGROUND]. */
    var propagation: Propagation? = null,
    /** The time that a deleted object has to shut down, in whole seconds. */
    var gracePeriod: Duration? = null,
    /** Whether a reconcile's primary owns what it creates or applies. The default is that it does. */
    var owned: Boolean? = null,
    /** By default, [FieldValidation.STRICT]. */
    var fieldValidation: FieldValidation? = null,
    /** Lets [Context.apply] take over an object that has no controller. It never takes another controller's. */
    var adopt: Boolean? = null,
    /** For [Context.status]: each top-level field that is named becomes exactly the value given. */
    var replace: Boolean? = null,
)

@Serializable
data class QueueOptions(
    /** The wait after a key's first failure, which then doubles. */
    var backoff: Duration? = null,
    var maxBackoff: Duration? = null,
    /** How much of events is kept exactly, before they merge per key. */
    var bufferBytes: Long? = null,
)

/** As in [SubscribeOptions]. */
@Serializable
data class FeedOptions(var initial: Boolean? = null, var resync: Duration? = null)

@Serializable
data class ControllerOptions(
    /** Its name in logs and metrics, and its field manager. By default, the kind. */
    var name: String? = null,
    /** How many keys are reconciled at once. */
    var workers: Int? = null,
    var trigger: Trigger? = null,
    /** After this long a handler is cancelled, which counts as a failure. */
    var timeout: Duration? = null,
    /** The time between reconciles of every object. */
    var resync: Duration? = null,
    /** The wait after a key's first failure, which then doubles. */
    var backoff: Duration? = null,
    var maxBackoff: Duration? = null,
    /** Former field managers, whose fields an apply takes over. */
    var replaces: List<String>? = null,
)

@Serializable
data class ElectionOptions(
    /** This replica's name, which no other may have. */
    var identity: String? = null,
    /** How long the others wait after our last renewal. */
    var leaseDuration: Duration? = null,
    /** How long we go on leading after it. */
    var renewDeadline: Duration? = null,
    /** The time between renewals. */
    var retryPeriod: Duration? = null,
)

@Serializable
data class RunOptions(
    /** Work only while holding this Lease: a name, or "namespace/name". */
    var lease: String? = null,
    var election: ElectionOptions? = null,
    /** The "host:port" for /healthz, /readyz and /metrics. */
    var serve: String? = null,
    /** How long a shutdown waits for reconciles before it cancels them. */
    var drainTimeout: Duration? = null,
    /** Whether SIGTERM and SIGINT end the run, which then returns. */
    @Transient var signals: Boolean = false,
    /** Spread the objects over all replicas in this many shards, instead of electing one. */
    var shards: Int? = null,
)

@Serializable
data class WebhookOptions @JvmOverloads constructor(
    /** The PEM file of the certificate chain. It and [key] are read again when they change. */
    var cert: String,
    var key: String,
    /** The "host:port" to listen on: ":9443" by default. */
    var address: String? = null,
    /** How long a handler may take, and always less than the API server waits. */
    var timeout: Duration? = null,
)
