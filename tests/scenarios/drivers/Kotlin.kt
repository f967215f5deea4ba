// Carries out scenario steps with the Kotlin API: see ../README.md.

package driver

import deckwatch.ConnectOptions
import deckwatch.Context
import deckwatch.Controller
import deckwatch.ControllerOptions
import deckwatch.DeckwatchException
import deckwatch.Decoder
import deckwatch.Event
import deckwatch.EventLevel
import deckwatch.Feed
import deckwatch.FieldValidation
import deckwatch.IfMissing
import deckwatch.KubeObject
import deckwatch.OnLag
import deckwatch.PatchType
import deckwatch.Permanent
import deckwatch.Queue
import deckwatch.QueueOptions
import deckwatch.RequestOptions
import deckwatch.Requeue
import deckwatch.Retry
import deckwatch.RunOptions
import deckwatch.Selector
import deckwatch.ShardBy
import deckwatch.Sharing
import deckwatch.SourceOptions
import deckwatch.SubscribeOptions
import deckwatch.Subscription
import deckwatch.TimeoutException
import deckwatch.Trigger
import deckwatch.Watch
import deckwatch.WatchOptions
import deckwatch.Work
import deckwatch.source
import deckwatch.testing.FakeCluster
import deckwatch.testing.Fault
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.Job
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.completeWith
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.serialization.json.jsonArray
import kotlinx.serialization.json.jsonObject
import kotlinx.serialization.json.jsonPrimitive
import java.io.PrintStream
import java.time.Duration
import java.util.function.Predicate

private class Step(line: String) {
    private val fields = KubeObject(line)
    val id get() = this["id"]
    val indexes get() = fields["indexes"]?.jsonObject?.mapValues { it.value.jsonPrimitive.content }
    val rows get() = KubeObject("""{"rows": ${this["body"]}}""")["rows"]!!.jsonArray
    val strict get() = Decoder { KubeObject(it).apply { text("data", "size")!!.toInt() } }.takeIf { has("strict") }
    val filter get() = maybe("when")?.let { label -> Predicate<Event<KubeObject>> { label in it.obj.labels } }
    val requestOptions
        get() = RequestOptions(
            namespace = maybe("namespace"),
            subresource = maybe("subresource"),
            fieldManager = maybe("field_manager"),
            type = choice<PatchType>("type"),
            owned = maybe("owned")?.toBoolean(),
            fieldValidation = choice<FieldValidation>("field_validation"),
            adopt = maybe("adopt")?.toBoolean(),
            replace = maybe("replace")?.toBoolean(),
        )

    operator fun get(name: String) = checkNotNull(maybe(name)) { "the step has no $name" }

    fun maybe(name: String) = fields.text(name)

    fun has(name: String) = maybe(name) == "true"

    fun seconds(name: String = "seconds") = maybe(name)?.let { Duration.ofSeconds(it.toLong()) }

    fun texts(name: String) = maybe(name)?.let(::listOf) ?: fields[name]?.jsonArray?.map { it.jsonPrimitive.content }

    inline fun <reified T : Enum<T>> choice(name: String): T? = maybe(name)?.let { enumValueOf<T>(it.uppercase()) }
}

private class Scenario(private val scope: CoroutineScope, start: Step) : AutoCloseable {
    private val fake = FakeCluster()
    private val cluster =
        fake.connect(ConnectOptions(sharing = start.choice<Sharing>("sharing"), name = start.maybe("name")))
    private val held = HashMap<String, Any>()
    private val feeds = HashMap<String, Feed>()
    private val turns = HashMap<String, Work>()
    private val calls = ArrayList<Any>()
    private val controllers = HashMap<String, Controller<KubeObject>>()

    /** The `context` steps that wait for a handler, by controller and key. */
    private val pending = HashMap<Pair<String, String>, Pair<Step, CompletableDeferred<Any?>>>()

    override fun close() {
        fake.close()
        feeds.values.forEach(Feed::close)
    }

    suspend fun perform(step: Step): Any? = when (val op = step["op"]) {
        "start" -> null
        "load" -> fake.load(step["path"])
        "disconnect" -> held.set("outage", fake.disconnected(step.has("expire_history")))
        "reconnect" -> held<AutoCloseable>("outage").close()
        "fail" -> fake.fail(step["verb"], step["kind"], Fault(step["status"].toInt(), step["times"].toInt()))
        "settle" -> fake.settle(allowFailures = step.has("allow_failures"))
        "failures" -> fake.failures
        "objects" -> fake.objects(step["kind"])
        "advance" -> fake.advance(step.seconds()!!)
        "requests" -> fake.takeRequests()
        "explain" -> cluster.explain().map {
            mapOf("labels" to "${it.query.labels}", "objects" to it.objects, "handles" to it.handles.size)
        }
        "union" -> Selector(step["labels"]).union(Selector(step["value"])).toString()
        "watch" -> held.set(step.id, openWatch(step))
        "source" -> held.set(step.id, openSource(step))
        "put" -> feeds.getValue(step.id).put(step["body"])
        "reset" -> feeds.getValue(step.id).reset(step.rows)
        "remove" -> feeds.getValue(step.id).remove(step["key"])
        "synced" -> watch(step.id).synced()
        "size" -> watch(step.id).size
        "health" -> watch(step.id).health.state.name.lowercase()
        "list" -> watch(step.id).list(step.maybe("namespace"), step.maybe("labels").orEmpty())
        "get" -> cached(step)
        "lookup" -> watch(step.id).lookup(step["index"], step["value"])
        "subscribe" -> held.set(step.id, subscribe(step))
        "next" -> ifWaiting { told(held<Subscription<*>>(step.id).next(Duration.ZERO)) }
        "write" -> write(step)
        "rewrite" -> cluster.resource(step["kind"]).replace(cached(step)!!)
        "queue" -> held.set(step.id, cluster.queue(step.id, QueueOptions(backoff = step.seconds("backoff"))))
        "add" -> held<Queue>(step.id).add(step["key"], step.seconds() ?: Duration.ZERO)
        "feed" -> held<Queue>(step.id).feed(watch(step["of"]), filter = step.filter)
        "take" -> ifWaiting { take(step) }
        "finish" -> finish(turns.getValue(step["key"]), step)
        "controller" -> held.set(step.id, control(step))
        "context" -> inHandler(step)
        "calls" -> calls.toList().also { calls.clear() }
        "stop" -> held<Job>(step.id).cancelAndJoin()
        "close" -> held<AutoCloseable>(step.id).close()
        else -> error("there is no step $op")
    }

    private inline fun <reified T> held(id: String) = held.getValue(id) as T

    private fun watch(id: String) = held<Watch<KubeObject>>(id)

    private fun cached(step: Step) = watch(step.id)[step["name"], step.maybe("namespace")]

    private fun openWatch(step: Step): Watch<KubeObject> {
        val options = WatchOptions(
            namespaces = step.texts("namespace"),
            labels = step.maybe("labels"),
            indexes = step.indexes,
            keep = step.texts("keep"),
            ifMissing = step.choice<IfMissing>("if_missing"),
            shardBy = step.choice<ShardBy>("shard_by"),
            namespaceLabels = step.maybe("namespace_labels"),
        )
        return step.strict?.let { cluster.watch(step["kind"], it, options) } ?: cluster.watch(step["kind"], options)
    }

    private fun openSource(step: Step): Watch<KubeObject> {
        val feed = source(step["key"]).also { feeds[step.id] = it }
        val options = SourceOptions(step.indexes)
        return step.strict?.let { feed.watch(it, options) } ?: feed.watch(options)
    }

    private fun subscribe(step: Step) = watch(step["of"]).subscribe(
        SubscribeOptions(
            initial = step.maybe("initial")?.toBoolean(),
            resync = step.seconds("resync"),
            resets = step.has("resets"),
            bufferBytes = step.maybe("buffer_bytes")?.toLong(),
            onLag = step.choice<OnLag>("on_lag"),
        ),
    )

    private suspend fun write(step: Step) = with(cluster.resource(step["kind"], step.maybe("namespace"))) {
        val options = step.requestOptions
        when (step["verb"]) {
            "get" -> get(step["name"])
            "create" -> create(KubeObject(step["body"]), options)
            "replace" -> replace(KubeObject(step["body"]), options)
            "apply" -> apply(KubeObject(step["body"]), options)
            "patch" -> patch(step["name"], step["body"], options)
            else -> delete(step["name"])
        }
    }

    private suspend fun take(step: Step): Any {
        val work = held<Queue>(step.id).next(Duration.ZERO).also { turns[it.key] = it }
        return mapOf("key" to work.key, "attempt" to work.attempt, "events" to work.events.map(::told))
    }

    private fun finish(work: Work, step: Step) = when (step["outcome"]) {
        "done" -> work.done()
        "retry" -> work.retry()
        else -> work.requeue(step.seconds()!!)
    }

    private fun control(step: Step): Job {
        val options = ControllerOptions(
            name = step.id.takeUnless { step.has("unnamed") },
            workers = 1,
            trigger = step.choice<Trigger>("trigger"),
            backoff = step.seconds("backoff"),
            replaces = step.texts("replaces"),
            ready = step.maybe("ready"),
        )
        val controller = cluster.controller(watch(step["of"]), options, step.filter).also { controllers[step.id] = it }
        controller.reconcile(handler("reconcile", step))
        step.maybe("finalizer")?.let { controller.finalize(it, handler("finalize", step)) }
        step.seconds("every")?.let { controller.every(it, handler("timer", step)) }
        step.seconds("daemon")?.let { pause -> controller.daemon { obj, ctx -> follow(step, pause, obj, ctx) } }
        step.maybe("owns")?.let { controller.owns(watch(it)) }
        step.maybe("index")?.let { controller.watches(watch(step["watches"]), it) }
        step.maybe("map")?.let { label ->
            controller.watches(watch(step["watches"])) { listOfNotNull(it.labels[label]) }
        }
        val running = RunOptions(step.maybe("lease"), shards = step.maybe("shards")?.toInt())
        return scope.launch { cluster.run(controller, options = running) }
    }

    private suspend fun inHandler(step: Step): Any? {
        val reply = CompletableDeferred<Any?>()
        pending[step.id to step["key"]] = step to reply
        controllers.getValue(step.id).enqueue(step["key"])
        return reply.await()
    }

    private fun record(step: Step, handler: String, obj: KubeObject, ctx: Context) {
        val causes = ctx.causes.map { mapOf("type" to it.type.name.lowercase(), "kind" to it.kind, "key" to it.key) }
        val call = mapOf("key" to ctx.key, "attempt" to ctx.attempt, "object" to obj, "causes" to causes)
        calls.add(call + mapOf("controller" to step.id, "handler" to handler))
    }

    private suspend fun follow(step: Step, pause: Duration, obj: KubeObject, ctx: Context) {
        try {
            while (true) {
                record(step, "daemon", ctx.latest(), ctx)
                fail(step, "daemon", ctx)
                ctx.sleep(pause)
            }
        } finally {
            if (ctx.cancelled) record(step, "cancelled", obj, ctx)
        }
    }

    private fun handler(name: String, step: Step): suspend (KubeObject, Context) -> Requeue? = handler@{ obj, ctx ->
        pending.remove(step.id to ctx.key)?.let { (asked, reply) ->
            reply.completeWith(runCatching { ctx.perform(asked, obj) })
            return@handler null
        }
        record(step, name, obj, ctx)
        fail(step, name, ctx)
        step.maybe("apply")?.let { ctx.apply(it) }
        if (step.has("prune")) ctx.prune()
        step.seconds("requeue")?.let(::Requeue)
    }
}

private fun fail(step: Step, handler: String, ctx: Context) {
    if (ctx.attempt > (step.maybe("failures")?.toInt() ?: 0) || (step.maybe("failing") ?: handler) != handler) return
    throw when (step.maybe("raises")) {
        "retry" -> Retry("not yet", step.seconds())
        "permanent" -> Permanent("InvalidSpec", "it cannot work")
        else -> IllegalStateException("the scenario asks for a failure")
    }
}

private suspend fun Context.perform(step: Step, primary: KubeObject): Any? {
    if (step["verb"] == "condition") {
        return condition(step["type"], step.maybe("holds")?.toBoolean(), step.maybe("reason"), step.maybe("message"))
    }
    if (step["verb"] == "event") {
        return event(step["reason"], step["message"], step.choice<EventLevel>("type") ?: EventLevel.NORMAL)
    }
    val options = step.requestOptions
    val target = step.maybe("target")?.let { if (it == "primary") primary else KubeObject(it) }
    return when (step["verb"]) {
        "get" -> get(step["kind"], step["name"], options)
        "prune" -> {
            target?.let(::keep)
            prune()
        }
        "apply" -> apply(step["body"], options)
        "create" -> create(step["body"], options)
        "status" -> status(step["body"], options)
        "delete" -> if (target == null) delete(step["kind"], step["name"], options) else delete(target, options)
        else -> when {
            target != null -> patch(target, step["body"], options)
            step.maybe("name") != null -> patch(step["kind"], step["name"], step["body"], options)
            else -> patch(step["body"], options)
        }
    }
}

private inline fun ifWaiting(read: () -> Any) = try {
    read()
} catch (_: TimeoutException) {
    null
}

private fun told(event: Event<*>) = mapOf(
    "type" to event.type.name.lowercase(),
    "key" to event.key.ifEmpty { null },
    "object" to if (event.key.isEmpty()) null else event.obj,
    "old" to event.old,
    "initial" to event.initial,
    "missed" to event.missed,
)

private fun told(error: DeckwatchException) = mapOf(
    "kind" to error.kind.name.lowercase(),
    "status" to error.status,
    "reason" to error.reason,
    "message" to error.message,
)

fun main(): Unit = runBlocking {
    val input = System.`in`.bufferedReader()
    val output = PrintStream(System.out, true, Charsets.UTF_8)
    var scenario: Scenario? = null
    while (true) {
        // Controllers run on this thread, so it must not block.
        val step = Step(withContext(Dispatchers.IO) { input.readLine() } ?: break)
        if (step["op"] == "start") {
            scenario?.close()
            scenario = Scenario(this, step)
        }
        val reply = try {
            mapOf("value" to scenario!!.perform(step).takeUnless { it == Unit })
        } catch (error: DeckwatchException) {
            mapOf("error" to told(error))
        }
        output.println(KubeObject(reply).json)
    }
    scenario?.close()
}
