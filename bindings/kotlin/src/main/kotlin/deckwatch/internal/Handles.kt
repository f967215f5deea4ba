// Written by `make bindings` from the declarations in core/src. Do not edit.
@file:Suppress("ktlint")

package deckwatch.internal

internal class NativeCheck(handle: Any?) : Handle(handle) {
    fun fake(): NativeFakeCluster = NativeFakeCluster(call("fake"))
    fun operatorCluster(): NativeCluster = NativeCluster(call("operator_cluster"))
    fun userCluster(): NativeCluster = NativeCluster(call("user_cluster"))
    fun logsFailures(): Boolean = call("logs_failures") as Boolean
    fun run(): Pending<String> = Pending(NativeOperation(call("run"))) { it as String }
}

internal class NativeCluster(handle: Any?) : Handle(handle) {
    fun home(): String = call("home") as String
    fun health(): String = call("health") as String
    fun notLiveReasons(): List<String> = (call("not_live_reasons") as List<*>).map { it as String }
    fun notReadyReasons(): List<String> = (call("not_ready_reasons") as List<*>).map { it as String }
    fun explain(): String = call("explain") as String
    fun metrics(): String = call("metrics") as String
    fun watch(kind: String, options: String): NativeWatch = NativeWatch(call("watch", kind, options))
    fun resource(kind: String, namespace: String?): NativeResource = NativeResource(call("resource", kind, namespace))
    fun queue(name: String, options: String): NativeQueue = NativeQueue(call("queue", name, options))
    fun controller(primary: NativeWatch, filter: NativeCalls?, options: String): NativeController = NativeController(call("controller", primary, filter, options))
    fun run(services: List<NativeService>, options: String): Pending<Unit> = Pending(NativeOperation(call("run", services, options))) { it.let {} }
    fun runHosted(services: List<NativeService>, injected: List<NativeWatch>, options: String): Pending<Unit> = Pending(NativeOperation(call("run_hosted", services, injected, options))) { it.let {} }
    fun leaseChanged(seen: Long): Pending<Unit> = Pending(NativeOperation(call("lease_changed", seen))) { it.let {} }
    fun leader(lease: String, options: String): NativeLeadership = NativeLeadership(call("leader", lease, options))
    fun close(): Unit = call("close").let {}
    fun isDescribing(): Boolean = call("is_describing") as Boolean
    fun define(version: String): Unit = call("define", version).let {}
}

internal class NativeService(handle: Any?) : Handle(handle) {
}

internal class NativeLeadership(handle: Any?) : Handle(handle) {
    fun won(): Pending<Unit> = Pending(NativeOperation(call("won"))) { it.let {} }
    fun isLeading(): Boolean = call("is_leading") as Boolean
    fun lost(): Pending<Unit> = Pending(NativeOperation(call("lost"))) { it.let {} }
    fun release(): Pending<Unit> = Pending(NativeOperation(call("release"))) { it.let {} }
}

internal class NativeInvocation(handle: Any?) : Handle(handle) {
    fun exitCode(): Int? = call("exit_code")?.let { (it as Long).toInt() }
    fun programFile(): String = call("program_file") as String
    fun programFunction(): String = call("program_function") as String
    fun printsManifests(): Boolean = call("prints_manifests") as Boolean
    fun choosesLogs(): Boolean = call("chooses_logs") as Boolean
    fun showsLevel(level: String): Boolean = call("shows_level", level) as Boolean
    fun writeLog(level: String, message: String, fields: String, trace: String?): Unit = call("write_log", level, message, fields, trace).let {}
    fun openCluster(): NativeCluster = NativeCluster(call("open_cluster"))
    fun stop(): Unit = call("stop").let {}
    fun overdue(): Pending<Unit> = Pending(NativeOperation(call("overdue"))) { it.let {} }
    fun finish(): Unit = call("finish").let {}
    fun close(): Unit = call("close").let {}
}

internal class NativeContext(handle: Any?) : Handle(handle) {
    fun controller(): String = call("controller") as String
    fun id(): String = call("id") as String
    fun causes(): List<NativeCauseFields> = (call("causes") as List<*>).map { NativeCauseFields((it as List<*>).iterator()) }
    fun latest(): NativeRow = call("latest") as NativeRow
    fun key(): String = call("key") as String
    fun attempt(): Int = (call("attempt") as Long).toInt()
    fun isCancelled(): Boolean = call("is_cancelled") as Boolean
    fun failure(errorKind: String?): String? = call("failure", errorKind)?.let { it as String }
    fun apply(body: String, options: String): Pending<NativeRow> = Pending(NativeOperation(call("apply", body, options))) { it as NativeRow }
    fun prune(): Pending<Unit> = Pending(NativeOperation(call("prune"))) { it.let {} }
    fun keep(child: String): Unit = call("keep", child).let {}
    fun noteBadBody(): Unit = call("note_bad_body").let {}
    fun create(body: String, options: String): Pending<NativeRow> = Pending(NativeOperation(call("create", body, options))) { it as NativeRow }
    fun patch(patch: String, options: String): Pending<NativeRow> = Pending(NativeOperation(call("patch", patch, options))) { it as NativeRow }
    fun patchNamed(kind: String, name: String, patch: String, options: String): Pending<NativeRow> = Pending(NativeOperation(call("patch_named", kind, name, patch, options))) { it as NativeRow }
    fun patchObject(target: String, patch: String, options: String): Pending<NativeRow> = Pending(NativeOperation(call("patch_object", target, patch, options))) { it as NativeRow }
    fun deleteNamed(kind: String, name: String, options: String): Pending<NativeRow?> = Pending(NativeOperation(call("delete_named", kind, name, options))) { it?.let { it as NativeRow } }
    fun deleteObject(target: String, options: String): Pending<NativeRow?> = Pending(NativeOperation(call("delete_object", target, options))) { it?.let { it as NativeRow } }
    fun status(status: NativeStatusBody, options: String): Pending<NativeRow> = Pending(NativeOperation(call("status", status, options))) { it as NativeRow }
    fun condition(type: String, status: Boolean?, reason: String?, message: String?): Pending<NativeRow> = Pending(NativeOperation(call("condition", type, status, reason, message))) { it as NativeRow }
    fun get(kind: String, name: String, options: String): Pending<NativeRow?> = Pending(NativeOperation(call("get", kind, name, options))) { it?.let { it as NativeRow } }
    fun sleep(time: Double): Pending<Unit> = Pending(NativeOperation(call("sleep", time))) { it.let {} }
    fun event(reason: String, message: String, type: String): Pending<Unit> = Pending(NativeOperation(call("event", reason, message, type))) { it.let {} }
    fun span(): String? = call("span")?.let { it as String }
    fun recordRequests(): Unit = call("record_requests").let {}
    fun endedSpan(raised: String?, errorKind: String?, publicMessage: String?): String = call("ended_span", raised, errorKind, publicMessage) as String
}

internal class NativeController(handle: Any?) : Handle(handle) {
    fun name(): String = call("name") as String
    fun service(): NativeService = NativeService(call("service"))
    fun reconcile(handler: NativeCalls): Unit = call("reconcile", handler).let {}
    fun addFinalizer(name: String, handler: NativeCalls): Unit = call("add_finalizer", name, handler).let {}
    fun every(period: Double, handler: NativeCalls): Unit = call("every", period, handler).let {}
    fun daemon(handler: NativeCalls): Unit = call("daemon", handler).let {}
    fun owns(watch: NativeWatch, filter: NativeCalls?): Unit = call("owns", watch, filter).let {}
    fun watches(watch: NativeWatch, index: String?, map: NativeCalls?, filter: NativeCalls?): Unit = call("watches", watch, index, map, filter).let {}
    fun needs(resource: String, verbs: List<String>, namespace: String?): Unit = call("needs", resource, verbs, namespace).let {}
    fun enqueue(key: String, after: Double): Unit = call("enqueue", key, after).let {}
}

internal class NativeWebhooks(handle: Any?) : Handle(handle) {
    fun service(): NativeService = NativeService(call("service"))
    fun route(path: String, mutates: Boolean, kind: String?, handler: NativeCalls): Unit = call("route", path, mutates, kind, handler).let {}
    fun convert(path: String, kind: String, handler: NativeCalls): Unit = call("convert", path, kind, handler).let {}
}

internal class NativeCalls(handle: Any?) : Handle(handle) {
    fun ready(): Pending<Unit> = Pending(NativeOperation(call("ready"))) { it.let {} }
    fun take(): List<NativeCallMessage> = (call("take") as List<*>).map { NativeCallMessage((it as List<*>).iterator()) }
    fun answerHandled(id: Long, requeueAfter: Double?, unused: String?): Unit = call("answer_handled", id, requeueAfter, unused).let {}
    fun answerRetry(id: Long, message: String, after: Double?): Unit = call("answer_retry", id, message, after).let {}
    fun answerPermanent(id: Long, reason: String, message: String): Unit = call("answer_permanent", id, reason, message).let {}
    fun answerMisfit(id: Long): Unit = call("answer_misfit", id).let {}
    fun answerVerdicts(id: Long, verdicts: List<Boolean>): Unit = call("answer_verdicts", id, verdicts).let {}
    fun answerKeys(id: Long, keys: List<List<String>>): Unit = call("answer_keys", id, keys).let {}
    fun answerJson(id: Long, text: String): Unit = call("answer_json", id, text).let {}
    fun answerUnwritable(id: Long, cause: String): Unit = call("answer_unwritable", id, cause).let {}
    fun answerText(id: Long, text: String): Unit = call("answer_text", id, text).let {}
    fun fail(id: Long, raised: String): Unit = call("fail", id, raised).let {}
    fun pause(): Unit = call("pause").let {}
    fun resume(): Unit = call("resume").let {}
}

internal class NativeGroups(handle: Any?) : Handle(handle) {
    fun changed(isRead: Boolean): List<NativeRow> = (call("changed", isRead) as List<*>).map { it as NativeRow }
    fun assign(groups: List<List<Long>>): Unit = call("assign", groups).let {}
    fun unused(): List<Long> = (call("unused") as List<*>).map { it as Long }
    fun all(): List<Long> = (call("all") as List<*>).map { it as Long }
    fun count(): Int = (call("count") as Long).toInt()
    fun has(group: Long): Boolean = call("has", group) as Boolean
    fun members(group: Long): NativeBatch = NativeBatch((call("members", group) as List<*>).iterator())
    fun waitForKind(): Unit = call("wait_for_kind").let {}
    fun follow(): NativeGroupChanges = NativeGroupChanges(call("follow"))
    fun close(): Unit = call("close").let {}
}

internal class NativeGroupChanges(handle: Any?) : Handle(handle) {
    fun ready(timeout: Double?): Pending<Unit> = Pending(NativeOperation(call("ready", timeout))) { it.let {} }
    fun take(): Long? = call("take")?.let { it as Long }
    fun close(): Unit = call("close").let {}
}

internal class NativeLibrary(handle: Any?) : Handle(handle) {
    fun newCheck(sources: String, operate: NativeCalls, scenario: NativeCalls, invariant: NativeCalls?, resetOutside: NativeCalls?, describeOutside: NativeCalls?, options: String): NativeCheck = NativeCheck(call("new_check", sources, operate, scenario, invariant, resetOutside, describeOutside, options))
    fun connect(options: String): NativeCluster = NativeCluster(call("connect", options))
    fun invoke(language: String, words: List<String>): NativeInvocation = NativeInvocation(call("invoke", language, words))
    fun newWebhooks(options: String): NativeWebhooks = NativeWebhooks(call("new_webhooks", options))
    fun crd(versions: String): String = call("crd", versions) as String
    fun kindName(apiVersion: String, kind: String, plural: String?): String = call("kind_name", apiVersion, kind, plural) as String
    fun newCalls(): NativeCalls = NativeCalls(call("new_calls"))
    fun logsReady(): Pending<Unit> = Pending(NativeOperation(call("logs_ready"))) { it.let {} }
    fun takeLogs(): String = call("take_logs") as String
    fun parseSelector(selection: String): String = call("parse_selector", selection) as String
    fun selectorMatches(text: String, labels: String): Boolean = call("selector_matches", text, labels) as Boolean
    fun selectorContains(one: String, other: String): Boolean = call("selector_contains", one, other) as Boolean
    fun selectorUnion(one: String, other: String): String = call("selector_union", one, other) as String
    fun parseQuery(parts: String): String = call("parse_query", parts) as String
    fun queryContains(one: String, other: String): Boolean = call("query_contains", one, other) as Boolean
    fun queryUnion(one: String, other: String): String = call("query_union", one, other) as String
    fun restricted(kind: String, fitted: Boolean, fits: Boolean): String? = call("restricted", kind, fitted, fits)?.let { it as String }
    fun checkTypedPatch(full: String, chosen: String): Unit = call("check_typed_patch", full, chosen).let {}
    fun formatDuration(nanoseconds: Long): String = call("format_duration", nanoseconds) as String
    fun parseDuration(text: String): Long = call("parse_duration", text) as Long
    fun newMonitoring(options: String): NativeMonitoring = NativeMonitoring(call("new_monitoring", options))
    fun startFake(options: String): NativeFakeCluster = NativeFakeCluster(call("start_fake", options))
    fun blockingNotifier(): NativeNotifier = NativeNotifier(call("blocking_notifier"))
    fun poll(fetch: NativeCalls, key: String, every: Double, options: String): NativeWatch = NativeWatch(call("poll", fetch, key, every, options))
    fun newFeed(key: String): NativeFeed = NativeFeed(call("new_feed", key))
}

internal class NativeListing(handle: Any?) : Handle(handle) {
    fun take(): List<NativeRow> = (call("take") as List<*>).map { it as NativeRow }
}

internal class NativeMonitoring(handle: Any?) : Handle(handle) {
    fun service(): NativeService = NativeService(call("service"))
    fun addCheck(name: String, check: NativeCalls): Unit = call("add_check", name, check).let {}
    fun addMetrics(render: NativeCalls): Unit = call("add_metrics", render).let {}
}

internal class NativeLogReader(handle: Any?) : Handle(handle) {
    fun ready(): Pending<Unit> = Pending(NativeOperation(call("ready"))) { it.let {} }
    fun take(): List<String>? = call("take")?.let { (it as List<*>).map { it as String } }
    fun close(): Unit = call("close").let {}
}

internal class NativeForward(handle: Any?) : Handle(handle) {
    fun address(): String = call("address") as String
    fun port(): Int = (call("port") as Long).toInt()
    fun closed(): Pending<Unit> = Pending(NativeOperation(call("closed"))) { it.let {} }
    fun close(): Unit = call("close").let {}
}

internal class NativeQueue(handle: Any?) : Handle(handle) {
    fun add(key: String, after: Double): Unit = call("add", key, after).let {}
    fun feed(watch: NativeWatch, filter: NativeCalls?, options: String): Int = (call("feed", watch, filter, options) as Long).toInt()
    fun ready(timeout: Double?): Pending<Unit> = Pending(NativeOperation(call("ready", timeout))) { it.let {} }
    fun take(): NativeTurn? = call("take")?.let { NativeTurn((it as List<*>).iterator()) }
    fun depth(): Int = (call("depth") as Long).toInt()
    fun close(): Unit = call("close").let {}
}

internal class NativeWork(handle: Any?) : Handle(handle) {
    fun done(): Unit = call("done").let {}
    fun requeue(after: Double): Unit = call("requeue", after).let {}
    fun retry(): Unit = call("retry").let {}
}

internal class NativeResource(handle: Any?) : Handle(handle) {
    fun exec(name: String, command: List<String>, stdin: ByteArray?, options: String): Pending<NativeExecFields> = Pending(NativeOperation(call("exec", name, command, stdin, options))) { NativeExecFields((it as List<*>).iterator()) }
    fun logs(name: String, options: String): NativeLogReader = NativeLogReader(call("logs", name, options))
    fun forward(name: String, port: Long, options: String): Pending<NativeForward> = Pending(NativeOperation(call("forward", name, port, options))) { NativeForward(it) }
    fun get(name: String, options: String): Pending<NativeRow> = Pending(NativeOperation(call("get", name, options))) { it as NativeRow }
    fun list(options: String): Pending<List<NativeRow>> = Pending(NativeOperation(call("list", options))) { (it as List<*>).map { it as NativeRow } }
    fun create(body: String, options: String): Pending<NativeRow> = Pending(NativeOperation(call("create", body, options))) { it as NativeRow }
    fun patch(name: String, patch: String, options: String): Pending<NativeRow> = Pending(NativeOperation(call("patch", name, patch, options))) { it as NativeRow }
    fun apply(body: String, options: String): Pending<NativeRow> = Pending(NativeOperation(call("apply", body, options))) { it as NativeRow }
    fun delete(name: String, options: String): Pending<NativeRow?> = Pending(NativeOperation(call("delete", name, options))) { it?.let { it as NativeRow } }
    fun replaceWhole(body: String, options: String): Pending<NativeRow> = Pending(NativeOperation(call("replace_whole", body, options))) { it as NativeRow }
    fun modify(name: String, options: String): NativeModification = NativeModification(call("modify", name, options))
    fun modifyNamedIn(body: String, options: String): NativeModification = NativeModification(call("modify_named_in", body, options))
    fun isKind(name: String): Boolean = call("is_kind", name) as Boolean
}

internal class NativeModification(handle: Any?) : Handle(handle) {
    fun read(): Pending<NativeRow> = Pending(NativeOperation(call("read"))) { it as NativeRow }
    fun writeModel(known: String, changed: String): Pending<NativeRow?> = Pending(NativeOperation(call("write_model", known, changed))) { it?.let { it as NativeRow } }
    fun writeBody(edited: String, returned: String?, knowns: List<String>): Pending<NativeRow?> = Pending(NativeOperation(call("write_body", edited, returned, knowns))) { it?.let { it as NativeRow } }
}

internal class NativeFakeCluster(handle: Any?) : Handle(handle) {
    fun url(): String = call("url") as String
    fun kubeconfig(): String = call("kubeconfig") as String
    fun connect(options: String): NativeCluster = NativeCluster(call("connect", options))
    fun load(sources: String): Unit = call("load", sources).let {}
    fun loadApart(sources: String): Pending<Unit> = Pending(NativeOperation(call("load_apart", sources))) { it.let {} }
    fun objects(kind: String): String = call("objects", kind) as String
    fun running(operate: NativeCalls, options: String): NativeRunning = NativeRunning(call("running", operate, options))
    fun failures(): String = call("failures") as String
    fun disconnect(): Unit = call("disconnect").let {}
    fun reconnect(expireHistory: Boolean): Unit = call("reconnect", expireHistory).let {}
    fun fail(verb: String, kind: String, fault: String): Unit = call("fail", verb, kind, fault).let {}
    fun requests(forget: Boolean): String = call("requests", forget) as String
    fun settle(timeout: Double?, allowFailures: Boolean): Pending<Unit> = Pending(NativeOperation(call("settle", timeout, allowFailures))) { it.let {} }
    fun advance(time: Double): Pending<Unit> = Pending(NativeOperation(call("advance", time))) { it.let {} }
    fun close(): Unit = call("close").let {}
}

internal class NativeRunning(handle: Any?) : Handle(handle) {
    fun operatorCluster(): NativeCluster = NativeCluster(call("operator_cluster"))
    fun started(): Pending<Unit> = Pending(NativeOperation(call("started"))) { it.let {} }
    fun stop(): Pending<Unit> = Pending(NativeOperation(call("stop"))) { it.let {} }
}

internal class NativeOperation(handle: Any?) : Handle(handle) {
    fun poll(notifier: NativeNotifier, token: Long): List<Any?> = (call("poll", notifier, token) as List<*>).map { it }
    fun stop(): Unit = call("stop").let {}
    fun cancel(): Unit = call("cancel").let {}
}

internal class NativeNotifier(handle: Any?) : Handle(handle) {
    fun take(): List<Long> = (call("take") as List<*>).map { it as Long }
}

internal class NativeWatch(handle: Any?) : Handle(handle) {
    fun group(): NativeGroups = NativeGroups(call("group"))
    fun synced(timeout: Double?): Pending<Unit> = Pending(NativeOperation(call("synced", timeout))) { it.let {} }
    fun closed(): Pending<Unit> = Pending(NativeOperation(call("closed"))) { it.let {} }
    fun health(): String = call("health") as String
    fun describe(): String = call("describe") as String
    fun get(name: String, namespace: String?): NativeRow? = call("get", name, namespace)?.let { it as NativeRow }
    fun list(namespace: String?, labels: String): NativeBatch = NativeBatch((call("list", namespace, labels) as List<*>).iterator())
    fun lookup(index: String, value: String): NativeBatch = NativeBatch((call("lookup", index, value) as List<*>).iterator())
    fun count(): Int = (call("count") as Long).toInt()
    fun countFitting(): Int = (call("count_fitting") as Long).toInt()
    fun unjudged(): List<String> = (call("unjudged") as List<*>).map { it as String }
    fun reportMisfit(misfit: NativeRow): Boolean = call("report_misfit", misfit) as Boolean
    fun subscribe(options: String): NativeSubscription = NativeSubscription(call("subscribe", options))
    fun subscribeForMisfits(): NativeSubscription = NativeSubscription(call("subscribe_for_misfits"))
    fun close(): Unit = call("close").let {}
}

internal class NativeSubscription(handle: Any?) : Handle(handle) {
    fun ready(timeout: Double?): Pending<Unit> = Pending(NativeOperation(call("ready", timeout))) { it.let {} }
    fun take(): NativeEvent? = call("take")?.let { it as NativeEvent }
    fun takeBatch(): List<NativeEvent> = (call("take_batch") as List<*>).map { it as NativeEvent }
    fun listen(hearsErrors: Boolean): Unit = call("listen", hearsErrors).let {}
    fun close(): Unit = call("close").let {}
}

internal class NativeFeed(handle: Any?) : Handle(handle) {
    fun reset(rows: String): Unit = call("reset", rows).let {}
    fun put(row: String): Unit = call("put", row).let {}
    fun remove(key: String): Unit = call("remove", key).let {}
    fun fail(cause: String): Unit = call("fail", cause).let {}
    fun watch(options: String): NativeWatch = NativeWatch(call("watch", options))
    fun close(): Unit = call("close").let {}
}

internal class NativeStatusBody(val text: String, val isModel: Boolean) : Record {
    constructor(fields: Iterator<*>) : this(fields.next() as String, fields.next() as Boolean)
    override val fields get() = listOf(text, isModel)
}

internal class NativeCauseFields(val ofType: String, val kind: String?, val key: String?) : Record {
    constructor(fields: Iterator<*>) : this(fields.next() as String, fields.next()?.let { it as String }, fields.next()?.let { it as String })
    override val fields get() = listOf(ofType, kind, key)
}

internal class NativeCallMessage(val id: Long, val start: Boolean, val objects: List<NativeRow>, val events: List<NativeEvent>, val context: NativeContext?) : Record {
    constructor(fields: Iterator<*>) : this(fields.next() as Long, fields.next() as Boolean, (fields.next() as List<*>).map { it as NativeRow }, (fields.next() as List<*>).map { it as NativeEvent }, fields.next()?.let { NativeContext(it) })
    override val fields get() = listOf(id, start, objects, events, context)
}

internal class NativeBatch(val objects: List<NativeRow>, val rest: NativeListing?) : Record {
    constructor(fields: Iterator<*>) : this((fields.next() as List<*>).map { it as NativeRow }, fields.next()?.let { NativeListing(it) })
    override val fields get() = listOf(objects, rest)
}

internal class NativeExecFields(val code: Int, val stdout: ByteArray, val stderr: ByteArray) : Record {
    constructor(fields: Iterator<*>) : this((fields.next() as Long).toInt(), fields.next() as ByteArray, fields.next() as ByteArray)
    override val fields get() = listOf(code, stdout, stderr)
}

internal class NativeTurn(val key: String, val attempt: Int, val events: List<NativeEvent>, val feeds: List<Int>, val work: NativeWork) : Record {
    constructor(fields: Iterator<*>) : this(fields.next() as String, (fields.next() as Long).toInt(), (fields.next() as List<*>).map { it as NativeEvent }, (fields.next() as List<*>).map { (it as Long).toInt() }, NativeWork(fields.next()))
    override val fields get() = listOf(key, attempt, events, feeds, work)
}
