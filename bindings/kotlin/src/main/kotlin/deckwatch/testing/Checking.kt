package deckwatch.testing

import deckwatch.CheckOptions
import deckwatch.Cluster
import deckwatch.ModelSerializer
import deckwatch.internal.Callback
import deckwatch.internal.DefaultSerializer
import deckwatch.internal.Form
import deckwatch.internal.Logs
import deckwatch.internal.NativeCheck
import deckwatch.internal.bodyOf
import deckwatch.internal.elastic
import deckwatch.internal.encode
import deckwatch.internal.library
import deckwatch.internal.read
import deckwatch.internal.serving
import kotlinx.coroutines.withContext
import java.util.concurrent.atomic.AtomicReference

/**
 * Runs [scenario] against [operate], once for each fault that they could meet. No fault touches the cluster `user`.
 *
 * @param load what each run's fake holds at its start, as [FakeCluster.load] takes it.
 * @param invariant called after each write. What it throws is a finding.
 */
@JvmSynthetic
suspend fun check(
    operate: suspend (Cluster) -> Unit,
    load: List<Any> = emptyList(),
    options: CheckOptions = CheckOptions(),
    serializer: ModelSerializer = DefaultSerializer,
    invariant: (suspend (FakeCluster) -> Unit)? = null,
    scenario: suspend (fake: FakeCluster, user: Cluster) -> Unit,
): Report = explore<Unit>(
    { cluster, _ -> operate(cluster) },
    null,
    load,
    options,
    serializer,
    if (invariant == null) null else ({ fake, _ -> invariant(fake) }),
) { fake, user, _ -> scenario(fake, user) }

/**
 * The same, with a stand-in for a system outside Kubernetes: maps, collections or a model.
 *
 * @param outside makes it for each run. It survives the operator's restarts, and is compared too.
 */
@JvmSynthetic
suspend fun <O : Any> check(
    operate: suspend (Cluster, O) -> Unit,
    outside: () -> O,
    load: List<Any> = emptyList(),
    options: CheckOptions = CheckOptions(),
    serializer: ModelSerializer = DefaultSerializer,
    invariant: (suspend (FakeCluster, O) -> Unit)? = null,
    scenario: suspend (fake: FakeCluster, user: Cluster, outside: O) -> Unit,
): Report = explore(operate, outside, load, options, serializer, invariant, scenario)

/** With no [outside], the functions are given null for it. */
internal suspend fun <O> explore(
    operate: suspend (Cluster, O) -> Unit,
    outside: (() -> O)?,
    load: List<Any>,
    options: CheckOptions,
    serializer: ModelSerializer,
    invariant: (suspend (FakeCluster, O) -> Unit)?,
    scenario: suspend (FakeCluster, Cluster, O) -> Unit,
): Report {
    lateinit var handle: NativeCheck
    val made = AtomicReference<O>()
    val logs = { handle.logsFailures() }
    val fake = { FakeCluster(handle.fake(), serializer) }
    val operating = callbackOf("operate", logs) { operate(Cluster(handle.operatorCluster(), serializer), made.get()) }
    val acting = callbackOf("scenario", logs) {
        scenario(fake(), Cluster(handle.userCluster(), serializer), made.get())
    }
    val holding = invariant?.let { callbackOf("invariant", logs) { invariant(fake(), made.get()) } }
    val reset = outside?.let { callbackOf("outside") { made.set(outside()) } }
    val describe = outside?.let {
        Callback { call -> answerJson(call.id, bodyOf(made.get(), serializer).write(Form.USUAL).toString()) }
    }
    handle = library.newCheck(
        sourcesText(load, serializer),
        operating.calls,
        acting.calls,
        holding?.calls,
        reset?.calls,
        describe?.calls,
        encode(options),
    )
    Logs.start()
    // Not on the caller's one thread: a scenario's `load` blocks until the operator is at rest.
    return withContext(elastic) {
        serving(listOfNotNull(operating, acting, holding, reset, describe)) { read<Report>(handle.run().await()) }
    }.also { Logs.flush() }
}
