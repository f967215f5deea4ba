// Written by `make bindings` from the declarations in core/src. Do not edit.
@file:Suppress("ktlint")
@file:UseSerializers(Seconds::class)

package deckwatch

import deckwatch.internal.Seconds
import kotlinx.serialization.SerialName
import kotlinx.serialization.Serializable
import kotlinx.serialization.Transient
import kotlinx.serialization.UseSerializers
import java.time.Duration
import java.util.function.BiConsumer

/** Options for one request. One that does not apply to it is an error. Null means the default. */
@Serializable
data class RequestOptions(
    /**
     * The namespace, unless the body or the key names one. Applies to `get`, `create`, `replace`,
     * `patch`, `apply` and `delete`.
     */
    var namespace: String? = null,
    /**
     * A subresource, such as `status` or `scale`. Applies to `get`, `create`, `replace`, `patch`
     * and `apply`.
     */
    var subresource: String? = null,
    /**
     * Have the server check the write, and store nothing. Applies to `create`, `replace`, `patch`,
     * `apply`, `delete` and `ctx.status`.
     */
    var dryRun: Boolean? = null,
    /**
     * Who owns the written fields: by default the controller's name, else the connection's. Applies
     * to `create`, `replace`, `patch` and `apply`.
     */
    var fieldManager: String? = null,
    /** How a patch is read: as a merge patch by default. Applies to `patch`. */
    var type: PatchType? = null,
    /** Take fields from other managers. Applies to `apply`. */
    var force: Boolean? = null,
    /** Delete only the object with this uid. Applies to `delete`. */
    var uid: String? = null,
    /** Delete only this version. Applies to `delete`. */
    var resourceVersion: String? = null,
    /**
     * What happens to the objects that it owns. By default they are deleted afterwards. Applies
     * to `delete`.
     */
    var propagation: Propagation? = null,
    /** The time that it has to shut down, in whole seconds. Applies to `delete`. */
    var gracePeriod: Duration? = null,
    /**
     * Whether the primary becomes the owner. The default is that it does. Applies to `ctx.create`
     * and `ctx.apply`.
     */
    var owned: Boolean? = null,
    /**
     * What the server does about an unknown or repeated field. By default it refuses the write.
     * Applies to `create`, `replace`, `patch`, `apply` and `ctx.status`.
     */
    var fieldValidation: FieldValidation? = null,
    /**
     * Take over an existing object that has no controller. Another controller's is never taken.
     * Applies to `ctx.apply`.
     */
    var adopt: Boolean? = null,
    /**
     * Make each top-level field that is named exactly the value given, instead of merging into it.
     * Applies to `ctx.status`.
     */
    var replace: Boolean? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: RequestOptions) {
        /**
         * The namespace, unless the body or the key names one. Applies to `get`, `create`,
         * `replace`, `patch`, `apply` and `delete`.
         */
        fun namespace(value: String): Builder = apply { options.namespace = value }

        /**
         * A subresource, such as `status` or `scale`. Applies to `get`, `create`, `replace`,
         * `patch` and `apply`.
         */
        fun subresource(value: String): Builder = apply { options.subresource = value }

        /**
         * Have the server check the write, and store nothing. Applies to `create`, `replace`,
         * `patch`, `apply`, `delete` and `ctx.status`.
         */
        fun dryRun(value: Boolean): Builder = apply { options.dryRun = value }

        /**
         * Who owns the written fields: by default the controller's name, else the connection's.
         * Applies to `create`, `replace`, `patch` and `apply`.
         */
        fun fieldManager(value: String): Builder = apply { options.fieldManager = value }

        /** How a patch is read: as a merge patch by default. Applies to `patch`. */
        fun type(value: PatchType): Builder = apply { options.type = value }

        /** Take fields from other managers. Applies to `apply`. */
        fun force(value: Boolean): Builder = apply { options.force = value }

        /** Delete only the object with this uid. Applies to `delete`. */
        fun uid(value: String): Builder = apply { options.uid = value }

        /** Delete only this version. Applies to `delete`. */
        fun resourceVersion(value: String): Builder = apply { options.resourceVersion = value }

        /**
         * What happens to the objects that it owns. By default they are deleted afterwards. Applies
         * to `delete`.
         */
        fun propagation(value: Propagation): Builder = apply { options.propagation = value }

        /** The time that it has to shut down, in whole seconds. Applies to `delete`. */
        fun gracePeriod(value: Duration): Builder = apply { options.gracePeriod = value }

        /**
         * Whether the primary becomes the owner. The default is that it does. Applies to
         * `ctx.create` and `ctx.apply`.
         */
        fun owned(value: Boolean): Builder = apply { options.owned = value }

        /**
         * What the server does about an unknown or repeated field. By default it refuses the write.
         * Applies to `create`, `replace`, `patch`, `apply` and `ctx.status`.
         */
        fun fieldValidation(value: FieldValidation): Builder = apply { options.fieldValidation = value }

        /**
         * Take over an existing object that has no controller. Another controller's is never taken.
         * Applies to `ctx.apply`.
         */
        fun adopt(value: Boolean): Builder = apply { options.adopt = value }

        /**
         * Make each top-level field that is named exactly the value given, instead of merging into
         * it. Applies to `ctx.status`.
         */
        fun replace(value: Boolean): Builder = apply { options.replace = value }

        fun build(): RequestOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(RequestOptions())
    }
}

/** How to reach a cluster. Null means the default. */
@Serializable
data class ConnectOptions(
    /**
     * The kubeconfig's path. By default it is found as kubectl does, else the pod's account is
     * used.
     */
    var kubeconfig: String? = null,
    /** The context to use, in place of the current one. */
    var context: String? = null,
    /** How watches share requests and memory. */
    var sharing: Sharing? = null,
    /** Whether to try streaming lists before paged ones: by default, only on a fake. */
    var streamingLists: Boolean? = null,
    /** Objects per page of a list: 500 by default, and 0 for no paging. */
    var pageSize: Int? = null,
    /** Requests per second, beside those of watches and Leases: 100 by default, 0 for no limit. */
    var qps: Double? = null,
    /** How many requests may go ahead of that rate: 200 by default. */
    var burst: Int? = null,
    /** How long the server may stay silent when it owes an answer: 30 s by default. */
    var requestTimeout: Duration? = null,
    /** How long each watch request lasts: by default 5 to 10 minutes over HTTP/2. */
    var watchTimeout: Duration? = null,
    /** The program's name: the default field manager, and a part of the User-Agent. */
    var name: String? = null,
    /** What reads and writes models. By default kotlinx.serialization, else Jackson. */
    @Transient var serializer: ModelSerializer? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: ConnectOptions) {
        /**
         * The kubeconfig's path. By default it is found as kubectl does, else the pod's account
         * is used.
         */
        fun kubeconfig(value: String): Builder = apply { options.kubeconfig = value }

        /** The context to use, in place of the current one. */
        fun context(value: String): Builder = apply { options.context = value }

        /** How watches share requests and memory. */
        fun sharing(value: Sharing): Builder = apply { options.sharing = value }

        /** Whether to try streaming lists before paged ones: by default, only on a fake. */
        fun streamingLists(value: Boolean): Builder = apply { options.streamingLists = value }

        /** Objects per page of a list: 500 by default, and 0 for no paging. */
        fun pageSize(value: Int): Builder = apply { options.pageSize = value }

        /**
         * Requests per second, beside those of watches and Leases: 100 by default, 0 for no limit.
         */
        fun qps(value: Double): Builder = apply { options.qps = value }

        /** How many requests may go ahead of that rate: 200 by default. */
        fun burst(value: Int): Builder = apply { options.burst = value }

        /** How long the server may stay silent when it owes an answer: 30 s by default. */
        fun requestTimeout(value: Duration): Builder = apply { options.requestTimeout = value }

        /** How long each watch request lasts: by default 5 to 10 minutes over HTTP/2. */
        fun watchTimeout(value: Duration): Builder = apply { options.watchTimeout = value }

        /** The program's name: the default field manager, and a part of the User-Agent. */
        fun name(value: String): Builder = apply { options.name = value }

        /** What reads and writes models. By default kotlinx.serialization, else Jackson. */
        fun serializer(value: ModelSerializer): Builder = apply { options.serializer = value }

        fun build(): ConnectOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(ConnectOptions())
    }
}

/** How long a program's own readiness checks and metrics may take. Null means the default. */
@Serializable
data class MonitoringOptions(
    /** How long a readiness check may take: 0.9 s by default, as a kubelet waits for 1 s. */
    var readinessTimeout: Duration? = null,
    /** How long a metrics function may take: 3 s by default. */
    var metricsTimeout: Duration? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: MonitoringOptions) {
        /** How long a readiness check may take: 0.9 s by default, as a kubelet waits for 1 s. */
        fun readinessTimeout(value: Duration): Builder = apply { options.readinessTimeout = value }

        /** How long a metrics function may take: 3 s by default. */
        fun metricsTimeout(value: Duration): Builder = apply { options.metricsTimeout = value }

        fun build(): MonitoringOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(MonitoringOptions())
    }
}

/** Where a command runs, and its limits. Null means the default. */
@Serializable
data class ExecOptions(
    /** The container: by default the one that kubectl would choose. */
    var container: String? = null,
    /** The namespace, in place of the resource's. */
    var namespace: String? = null,
    /** How long to wait for the command's end: by default for ever. */
    var timeout: Duration? = null,
    /**
     * How many bytes of stdout and stderr together are kept: 16 MiB by default. More is an error.
     */
    var outputBytes: Long? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: ExecOptions) {
        /** The container: by default the one that kubectl would choose. */
        fun container(value: String): Builder = apply { options.container = value }

        /** The namespace, in place of the resource's. */
        fun namespace(value: String): Builder = apply { options.namespace = value }

        /** How long to wait for the command's end: by default for ever. */
        fun timeout(value: Duration): Builder = apply { options.timeout = value }

        /**
         * How many bytes of stdout and stderr together are kept: 16 MiB by default. More is an
         * error.
         */
        fun outputBytes(value: Long): Builder = apply { options.outputBytes = value }

        fun build(): ExecOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(ExecOptions())
    }
}

/** Which log to read, and how much of it. Null means the default. */
@Serializable
data class LogOptions(
    /** The container: by default the one that kubectl would choose. */
    var container: String? = null,
    /** The namespace, in place of the resource's. */
    var namespace: String? = null,
    /** Wait for new lines until the container ends. */
    var follow: Boolean? = null,
    /** Read the log of the container's run before its last restart. */
    var previous: Boolean? = null,
    /** Start this many lines before the end. */
    var tailLines: Int? = null,
    /** Start this long ago, rounded up to a second. */
    var since: Duration? = null,
    /** Start each line with its time and a space. */
    var timestamps: Boolean? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: LogOptions) {
        /** The container: by default the one that kubectl would choose. */
        fun container(value: String): Builder = apply { options.container = value }

        /** The namespace, in place of the resource's. */
        fun namespace(value: String): Builder = apply { options.namespace = value }

        /** Wait for new lines until the container ends. */
        fun follow(value: Boolean): Builder = apply { options.follow = value }

        /** Read the log of the container's run before its last restart. */
        fun previous(value: Boolean): Builder = apply { options.previous = value }

        /** Start this many lines before the end. */
        fun tailLines(value: Int): Builder = apply { options.tailLines = value }

        /** Start this long ago, rounded up to a second. */
        fun since(value: Duration): Builder = apply { options.since = value }

        /** Start each line with its time and a space. */
        fun timestamps(value: Boolean): Builder = apply { options.timestamps = value }

        fun build(): LogOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(LogOptions())
    }
}

/** Where the pod of a forwarded port is. Null means the default. */
@Serializable
data class ForwardOptions(
    /** The namespace, in place of the resource's. */
    var namespace: String? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: ForwardOptions) {
        /** The namespace, in place of the resource's. */
        fun namespace(value: String): Builder = apply { options.namespace = value }

        fun build(): ForwardOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(ForwardOptions())
    }
}

/** Which objects to list on the server. Null means the default. */
@Serializable
data class ListOptions(
    /** The namespace, in place of the resource's. */
    var namespace: String? = null,
    /** A label selector, as kubectl takes it. */
    var labels: String? = null,
    /** A field selector, as kubectl takes it. */
    var fields: String? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: ListOptions) {
        /** The namespace, in place of the resource's. */
        fun namespace(value: String): Builder = apply { options.namespace = value }

        /** A label selector, as kubectl takes it. */
        fun labels(value: String): Builder = apply { options.labels = value }

        /** A field selector, as kubectl takes it. */
        fun fields(value: String): Builder = apply { options.fields = value }

        fun build(): ListOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(ListOptions())
    }
}

/** How a Lease is contested. The defaults are client-go's. Null means the default. */
@Serializable
data class ElectionOptions(
    /** This replica's name, which no other may have: by default the host's, and a random part. */
    var identity: String? = null,
    /** How long the others wait after our last renewal: 15 s by default. */
    var leaseDuration: Duration? = null,
    /** How long we go on leading after our last renewal: 10 s by default. */
    var renewDeadline: Duration? = null,
    /** The time between renewals, and between a standby's looks: 2 s by default. */
    var retryPeriod: Duration? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: ElectionOptions) {
        /**
         * This replica's name, which no other may have: by default the host's, and a random part.
         */
        fun identity(value: String): Builder = apply { options.identity = value }

        /** How long the others wait after our last renewal: 15 s by default. */
        fun leaseDuration(value: Duration): Builder = apply { options.leaseDuration = value }

        /** How long we go on leading after our last renewal: 10 s by default. */
        fun renewDeadline(value: Duration): Builder = apply { options.renewDeadline = value }

        /** The time between renewals, and between a standby's looks: 2 s by default. */
        fun retryPeriod(value: Duration): Builder = apply { options.retryPeriod = value }

        fun build(): ElectionOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(ElectionOptions())
    }
}

/** How controllers run. Null means the default. */
@Serializable
data class RunOptions(
    /**
     * Work only while holding this Lease: a name in the context's namespace, or `namespace/name`.
     */
    var lease: String? = null,
    /** How the Lease is contested. */
    var election: ElectionOptions? = null,
    /** The `host:port` for `/healthz`, `/readyz` and `/metrics`. */
    var serve: String? = null,
    /**
     * How long a shutdown waits for running reconciles before it cancels them: 20 s by default.
     */
    var drainTimeout: Duration? = null,
    /** Whether SIGTERM and SIGINT end the run, which then returns. */
    @Transient var signals: Boolean = false,
    /** Spread the objects over all replicas in this many shards, instead of electing one. */
    var shards: Int? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: RunOptions) {
        /**
         * Work only while holding this Lease: a name in the context's namespace, or
         * `namespace/name`.
         */
        fun lease(value: String): Builder = apply { options.lease = value }

        /** How the Lease is contested. */
        fun election(value: ElectionOptions): Builder = apply { options.election = value }

        /** The `host:port` for `/healthz`, `/readyz` and `/metrics`. */
        fun serve(value: String): Builder = apply { options.serve = value }

        /**
         * How long a shutdown waits for running reconciles before it cancels them: 20 s by default.
         */
        fun drainTimeout(value: Duration): Builder = apply { options.drainTimeout = value }

        /** Whether SIGTERM and SIGINT end the run, which then returns. */
        fun signals(value: Boolean): Builder = apply { options.signals = value }

        /** Spread the objects over all replicas in this many shards, instead of electing one. */
        fun shards(value: Int): Builder = apply { options.shards = value }

        fun build(): RunOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(RunOptions())
    }
}

/** What a watch on a source other than Kubernetes keeps. Null means the default. */
@Serializable
data class SourceOptions(
    /** Indexes by name, each on a field path such as `spec.containers[*].image`. */
    var indexes: Map<String, String>? = null,
    /** Store only these field paths, and what identifies an object. */
    var keep: List<String>? = null,
    /** Store all but these field paths. */
    var drop: List<String>? = null,
    /**
     * How long a poll's fetch, or any source that owes an answer, may stay silent: 30 s by default.
     */
    var timeout: Duration? = null,
    /** Hears once of each object that does not fit the model, and is therefore left out. */
    @Transient var onInvalid: BiConsumer<KubeObject, InvalidException>? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: SourceOptions) {
        /** Indexes by name, each on a field path such as `spec.containers[*].image`. */
        fun indexes(value: Map<String, String>): Builder = apply { options.indexes = value }

        /** Store only these field paths, and what identifies an object. */
        fun keep(value: List<String>): Builder = apply { options.keep = value }

        /** Store all but these field paths. */
        fun drop(value: List<String>): Builder = apply { options.drop = value }

        /**
         * How long a poll's fetch, or any source that owes an answer, may stay silent: 30 s by
         * default.
         */
        fun timeout(value: Duration): Builder = apply { options.timeout = value }

        /** Hears once of each object that does not fit the model, and is therefore left out. */
        fun onInvalid(value: BiConsumer<KubeObject, InvalidException>): Builder = apply { options.onInvalid = value }

        fun build(): SourceOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(SourceOptions())
    }
}

/** What a subscription delivers. Null means the default. */
@Serializable
data class SubscribeOptions(
    /** Whether to start with the current contents, as added events. The default is to. */
    var initial: Boolean? = null,
    /** The time between resync events for every object. */
    var resync: Duration? = null,
    /** Deliver each listing whole, instead of its differences. */
    var resets: Boolean? = null,
    /** How many bytes of unread events are kept exactly: 64 MiB by default. */
    var bufferBytes: Long? = null,
    /** What happens past that budget. */
    var onLag: OnLag? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: SubscribeOptions) {
        /** Whether to start with the current contents, as added events. The default is to. */
        fun initial(value: Boolean): Builder = apply { options.initial = value }

        /** The time between resync events for every object. */
        fun resync(value: Duration): Builder = apply { options.resync = value }

        /** Deliver each listing whole, instead of its differences. */
        fun resets(value: Boolean): Builder = apply { options.resets = value }

        /** How many bytes of unread events are kept exactly: 64 MiB by default. */
        fun bufferBytes(value: Long): Builder = apply { options.bufferBytes = value }

        /** What happens past that budget. */
        fun onLag(value: OnLag): Builder = apply { options.onLag = value }

        fun build(): SubscribeOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(SubscribeOptions())
    }
}

/** What a fake cluster does by itself. Null means the default. */
@Serializable
data class FakeOptions(
    /** Have stand-ins make Pods for workloads, and mark them ready. */
    var workloads: Boolean? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: FakeOptions) {
        /** Have stand-ins make Pods for workloads, and mark them ready. */
        fun workloads(value: Boolean): Builder = apply { options.workloads = value }

        fun build(): FakeOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(FakeOptions())
    }
}

/** Who an operator is on a fake cluster. Null means the default. */
@Serializable
data class RunningOptions(
    /**
     * A user to whom RBAC applies, such as `system:serviceaccount:ops:db`. By default it has every
     * right.
     */
    var user: String? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: RunningOptions) {
        /**
         * A user to whom RBAC applies, such as `system:serviceaccount:ops:db`. By default it has
         * every right.
         */
        fun user(value: String): Builder = apply { options.user = value }

        fun build(): RunningOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(RunningOptions())
    }
}

/** Which faults a check tries, and what it reports. Null means the default. */
@Serializable
data class CheckOptions(
    /** Decides the order of the faults: 0 by default. */
    var seed: Int? = null,
    /** A finding's `replay`. Only that fault is tried, and the operator's logs show. */
    var replay: String? = null,
    /** Kinds of finding, or field paths, that are harmless. */
    var ignore: List<String>? = null,
    /** Also set, change, remove and put back each field of the primaries' `spec`. */
    var specChanges: Boolean? = null,
    /** After this long no more faults are tried, which the report says: 60 s by default. */
    var timeBudget: Duration? = null,
    /** Have stand-ins make Pods for workloads, and mark them ready. */
    var workloads: Boolean? = null,
    /** The operator's user, to whom RBAC applies. By default it has every right. */
    var user: String? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: CheckOptions) {
        /** Decides the order of the faults: 0 by default. */
        fun seed(value: Int): Builder = apply { options.seed = value }

        /** A finding's `replay`. Only that fault is tried, and the operator's logs show. */
        fun replay(value: String): Builder = apply { options.replay = value }

        /** Kinds of finding, or field paths, that are harmless. */
        fun ignore(value: List<String>): Builder = apply { options.ignore = value }

        /** Also set, change, remove and put back each field of the primaries' `spec`. */
        fun specChanges(value: Boolean): Builder = apply { options.specChanges = value }

        /** After this long no more faults are tried, which the report says: 60 s by default. */
        fun timeBudget(value: Duration): Builder = apply { options.timeBudget = value }

        /** Have stand-ins make Pods for workloads, and mark them ready. */
        fun workloads(value: Boolean): Builder = apply { options.workloads = value }

        /** The operator's user, to whom RBAC applies. By default it has every right. */
        fun user(value: String): Builder = apply { options.user = value }

        fun build(): CheckOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(CheckOptions())
    }
}

/** What a watch selects and keeps. By default, everything. Null means the default. */
@Serializable
data class WatchOptions(
    /** One namespace to watch. By default, all. */
    @Transient var namespace: String? = null,
    /** The namespaces to watch. By default, all. */
    @SerialName("namespace") var namespaces: List<String>? = null,
    /** A label selector, as kubectl takes it. */
    var labels: String? = null,
    /** A field selector, as kubectl takes it. */
    var fields: String? = null,
    /** Indexes by name, each on a field path such as `spec.containers[*].image`. */
    var indexes: Map<String, String>? = null,
    /** Store only these field paths, and what identifies an object. */
    var keep: List<String>? = null,
    /** Store all but these field paths. */
    var drop: List<String>? = null,
    /** Ask the server for nothing but each object's metadata. */
    var metadataOnly: Boolean? = null,
    /** What to do when the server has no such kind. */
    var ifMissing: IfMissing? = null,
    /** In a run with shards, hold only this replica's part. By default it holds everything. */
    var shardBy: ShardBy? = null,
    /** Hears once of each object that does not fit the model, and is therefore left out. */
    @Transient var onInvalid: BiConsumer<KubeObject, InvalidException>? = null,
    /** A label selector on namespaces. The watch follows those that match, as they come and go. */
    var namespaceLabels: String? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: WatchOptions) {
        /** One namespace to watch. By default, all. */
        fun namespace(value: String): Builder = apply { options.namespace = value }

        /** The namespaces to watch. By default, all. */
        fun namespaces(value: List<String>): Builder = apply { options.namespaces = value }

        /** A label selector, as kubectl takes it. */
        fun labels(value: String): Builder = apply { options.labels = value }

        /** A field selector, as kubectl takes it. */
        fun fields(value: String): Builder = apply { options.fields = value }

        /** Indexes by name, each on a field path such as `spec.containers[*].image`. */
        fun indexes(value: Map<String, String>): Builder = apply { options.indexes = value }

        /** Store only these field paths, and what identifies an object. */
        fun keep(value: List<String>): Builder = apply { options.keep = value }

        /** Store all but these field paths. */
        fun drop(value: List<String>): Builder = apply { options.drop = value }

        /** Ask the server for nothing but each object's metadata. */
        fun metadataOnly(value: Boolean): Builder = apply { options.metadataOnly = value }

        /** What to do when the server has no such kind. */
        fun ifMissing(value: IfMissing): Builder = apply { options.ifMissing = value }

        /** In a run with shards, hold only this replica's part. By default it holds everything. */
        fun shardBy(value: ShardBy): Builder = apply { options.shardBy = value }

        /** Hears once of each object that does not fit the model, and is therefore left out. */
        fun onInvalid(value: BiConsumer<KubeObject, InvalidException>): Builder = apply { options.onInvalid = value }

        /**
         * A label selector on namespaces. The watch follows those that match, as they come and go.
         */
        fun namespaceLabels(value: String): Builder = apply { options.namespaceLabels = value }

        fun build(): WatchOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(WatchOptions())
    }
}

/** How webhooks are served. Null means the default. */
@Serializable
data class WebhookOptions @JvmOverloads constructor(
    /** The PEM file of the certificate chain. It is read again when it changes. */
    var cert: String? = null,
    /** The PEM file of its key. */
    var key: String? = null,
    /** The `host:port` to listen on: `:9443`, on every interface, by default. */
    var address: String? = null,
    /** How long a handler may take: 9 s by default, and always less than the API server waits. */
    var timeout: Duration? = null,
    /**
     * The Service that the API server calls: `namespace/name`, or a name in the context's
     * namespace. With no `cert` and `key`, the replicas make and renew a certificate for it.
     */
    var service: String? = null,
    /**
     * The PEM file of the CAs that a caller's certificate must come from. By default, anyone may
     * call.
     */
    var clientCa: String? = null,
    /**
     * How long a certificate made for `service` is valid: 365 days by default. It is renewed half
     * way.
     */
    var certLifetime: Duration? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: WebhookOptions) {
        /** The PEM file of the certificate chain. It is read again when it changes. */
        fun cert(value: String): Builder = apply { options.cert = value }

        /** The PEM file of its key. */
        fun key(value: String): Builder = apply { options.key = value }

        /** The `host:port` to listen on: `:9443`, on every interface, by default. */
        fun address(value: String): Builder = apply { options.address = value }

        /**
         * How long a handler may take: 9 s by default, and always less than the API server waits.
         */
        fun timeout(value: Duration): Builder = apply { options.timeout = value }

        /**
         * The Service that the API server calls: `namespace/name`, or a name in the context's
         * namespace. With no `cert` and `key`, the replicas make and renew a certificate for it.
         */
        fun service(value: String): Builder = apply { options.service = value }

        /**
         * The PEM file of the CAs that a caller's certificate must come from. By default, anyone
         * may call.
         */
        fun clientCa(value: String): Builder = apply { options.clientCa = value }

        /**
         * How long a certificate made for `service` is valid: 365 days by default. It is renewed
         * half way.
         */
        fun certLifetime(value: Duration): Builder = apply { options.certLifetime = value }

        fun build(): WebhookOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(WebhookOptions())

        @JvmStatic
        fun builder(cert: String, key: String): Builder = builder().cert(cert).key(key)
    }
}

/** How a queue retries, and what it keeps. Null means the default. */
@Serializable
data class QueueOptions(
    /** The wait after a key's first failure, which then doubles: 5 ms by default. */
    var backoff: Duration? = null,
    /** The longest that it grows to: 1,000 s by default. */
    var maxBackoff: Duration? = null,
    /** How many bytes of events are kept exactly, before they merge per key: 64 MiB by default. */
    var bufferBytes: Long? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: QueueOptions) {
        /** The wait after a key's first failure, which then doubles: 5 ms by default. */
        fun backoff(value: Duration): Builder = apply { options.backoff = value }

        /** The longest that it grows to: 1,000 s by default. */
        fun maxBackoff(value: Duration): Builder = apply { options.maxBackoff = value }

        /**
         * How many bytes of events are kept exactly, before they merge per key: 64 MiB by default.
         */
        fun bufferBytes(value: Long): Builder = apply { options.bufferBytes = value }

        fun build(): QueueOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(QueueOptions())
    }
}

/** Which events feed a queue. Null means the default. */
@Serializable
data class FeedOptions(
    /** Whether to start with the current contents. The default is to. */
    var initial: Boolean? = null,
    /** Add every key this often. */
    var resync: Duration? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: FeedOptions) {
        /** Whether to start with the current contents. The default is to. */
        fun initial(value: Boolean): Builder = apply { options.initial = value }

        /** Add every key this often. */
        fun resync(value: Duration): Builder = apply { options.resync = value }

        fun build(): FeedOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(FeedOptions())
    }
}

/** How a controller works. Null means the default. */
@Serializable
data class ControllerOptions(
    /**
     * Its name in logs and metrics, and its field manager: by default the kind, as it was given.
     */
    var name: String? = null,
    /** How many keys are reconciled at once: 4 by default. */
    var workers: Int? = null,
    /** Which modifications of a primary object cause a reconcile. */
    var trigger: Trigger? = null,
    /** After this long a reconcile or a timer is cancelled, which counts as a failure. */
    var timeout: Duration? = null,
    /** The time between reconciles of every object. */
    var resync: Duration? = null,
    /** The wait after a key's first failure, which then doubles: 5 ms by default. */
    var backoff: Duration? = null,
    /** The longest that it grows to: 1,000 s by default. */
    var maxBackoff: Duration? = null,
    /** Former field managers, such as `kopf`, whose fields an apply takes over. */
    var replaces: List<String>? = null,
    /**
     * The type of a condition to keep: false after a failure or while an applied child is not
     * ready, and else true.
     */
    var ready: String? = null,
) {
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: ControllerOptions) {
        /**
         * Its name in logs and metrics, and its field manager: by default the kind, as it was
         * given.
         */
        fun name(value: String): Builder = apply { options.name = value }

        /** How many keys are reconciled at once: 4 by default. */
        fun workers(value: Int): Builder = apply { options.workers = value }

        /** Which modifications of a primary object cause a reconcile. */
        fun trigger(value: Trigger): Builder = apply { options.trigger = value }

        /** After this long a reconcile or a timer is cancelled, which counts as a failure. */
        fun timeout(value: Duration): Builder = apply { options.timeout = value }

        /** The time between reconciles of every object. */
        fun resync(value: Duration): Builder = apply { options.resync = value }

        /** The wait after a key's first failure, which then doubles: 5 ms by default. */
        fun backoff(value: Duration): Builder = apply { options.backoff = value }

        /** The longest that it grows to: 1,000 s by default. */
        fun maxBackoff(value: Duration): Builder = apply { options.maxBackoff = value }

        /** Former field managers, such as `kopf`, whose fields an apply takes over. */
        fun replaces(value: List<String>): Builder = apply { options.replaces = value }

        /**
         * The type of a condition to keep: false after a failure or while an applied child is not
         * ready, and else true.
         */
        fun ready(value: String): Builder = apply { options.ready = value }

        fun build(): ControllerOptions = options.copy()
    }

    companion object {
        @JvmStatic
        fun builder(): Builder = Builder(ControllerOptions())
    }
}

/** How a patch is read. */
enum class PatchType {
    /** RFC 7386: objects merge, lists are replaced, and null removes. */
    @SerialName("merge")
    MERGE,

    /** RFC 6902: a list of operations. */
    @SerialName("json")
    JSON,

    /** As merge, but lists of built-in kinds merge by key. */
    @SerialName("strategic")
    STRATEGIC,
}

/** What the server does about a field that the kind does not have. */
enum class FieldValidation {
    /** It refuses the write. */
    @SerialName("strict")
    STRICT,

    /** It drops the field, with a warning that is logged. */
    @SerialName("warn")
    WARN,

    /** It drops the field. */
    @SerialName("ignore")
    IGNORE,
}

/** What a deletion does to the objects that the deleted one owns. */
enum class Propagation {
    /** They are deleted afterwards. */
    @SerialName("background")
    BACKGROUND,

    /** They are deleted first. */
    @SerialName("foreground")
    FOREGROUND,

    /** They stay. */
    @SerialName("orphan")
    ORPHAN,
}

/** Which modifications of a primary object cause a reconcile. */
enum class Trigger {
    /** All of them. */
    @SerialName("change")
    CHANGE,

    /**
     * Those that change its generation or mark it for deletion; all, for a kind with no generation.
     */
    @SerialName("generation")
    GENERATION,
}

/** What a watch does when the server has no such kind. */
enum class IfMissing {
    /** Fail to sync, with a `not_found` error. */
    @SerialName("error")
    ERROR,

    /** Count as synced and empty until the kind is installed. */
    @SerialName("wait")
    WAIT,
}

/** Whose uid decides the shard of an object. */
enum class ShardBy {
    /** Its own. */
    @SerialName("uid")
    UID,

    /** That of its controlling owner, in any namespace, else of its first owner, else its own. */
    @SerialName("owner")
    OWNER,
}

/** How the watches of one cluster share requests and memory. */
enum class Sharing {
    /** Watches are joined if that fetches no object which none of them wants. */
    @SerialName("exact")
    EXACT,

    /** Every watch makes its own requests. */
    @SerialName("off")
    OFF,

    /** Watches that differ only in their labels are always joined. */
    @SerialName("superset")
    SUPERSET,
}

/** What a subscription does once its unread events pass their budget. */
enum class OnLag {
    /** Merge further events per key. They still fold to the watch's contents. */
    @SerialName("coalesce")
    COALESCE,

    /** Deliver what fitted, then fail with a `lagged` error. */
    @SerialName("error")
    ERROR,
}
