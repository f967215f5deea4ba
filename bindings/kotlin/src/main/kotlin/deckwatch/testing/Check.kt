package deckwatch.testing

import deckwatch.BlockingOperator
import deckwatch.CheckOptions
import deckwatch.Cluster
import deckwatch.ModelSerializer
import deckwatch.internal.DefaultSerializer
import kotlinx.coroutines.runInterruptible
import java.util.function.Supplier

/** [check], for Java. Its functions may block, and are interrupted when their run ends. */
class Check<O> private constructor(
    private val outside: Supplier<O>?,
    private val operator: OperatorWith<O>,
    private val scenario: ScenarioWith<O>,
) {
    private val sources = ArrayList<Any>()
    private var serializer: ModelSerializer = DefaultSerializer
    private var invariant: InvariantWith<O>? = null

    /** Adds to what each run's fake holds at its start, as [FakeCluster.load] takes it. */
    fun load(vararg sources: Any): Check<O> = apply { this.sources.addAll(sources) }

    /** What reads and writes the models of every cluster, of [load], and of the outside. */
    fun serializer(serializer: ModelSerializer): Check<O> = apply { this.serializer = serializer }

    /** Called after each write. What it throws is a finding. */
    fun invariant(invariant: Invariant): Check<O> = invariant(InvariantWith { fake, _ -> invariant.verify(fake) })

    /** The same, with the outside. */
    fun invariant(invariant: InvariantWith<O>): Check<O> = apply { this.invariant = invariant }

    /** Runs the scenario against the operator, once for each fault that they could meet. */
    @JvmOverloads
    @Throws(InterruptedException::class)
    fun runBlocking(options: CheckOptions = CheckOptions()): Report = kotlinx.coroutines.runBlocking {
        val holds = invariant
        explore<O>(
            { cluster, made -> runInterruptible { operator.operate(cluster, made) } },
            outside?.let { it::get },
            sources,
            options,
            serializer,
            if (holds == null) null else ({ fake, made -> runInterruptible { holds.verify(fake, made) } }),
        ) { fake, user, made -> runInterruptible { scenario.act(fake, user, made) } }
    }

    /** Acts as a user would, with a cluster that no fault touches. */
    fun interface Scenario {
        @Throws(Exception::class)
        fun act(fake: FakeCluster, user: Cluster)
    }

    /** Throws if the cluster is in a state that must never be. */
    fun interface Invariant {
        @Throws(Exception::class)
        fun verify(fake: FakeCluster)
    }

    /** A [BlockingOperator] that is given the outside. */
    fun interface OperatorWith<O> {
        @Throws(Exception::class)
        fun operate(cluster: Cluster, outside: O)
    }

    /** A [Scenario] that is given the outside. */
    fun interface ScenarioWith<O> {
        @Throws(Exception::class)
        fun act(fake: FakeCluster, user: Cluster, outside: O)
    }

    /** An [Invariant] that is given the outside. */
    fun interface InvariantWith<O> {
        @Throws(Exception::class)
        fun verify(fake: FakeCluster, outside: O)
    }

    companion object {
        /** Both functions are called afresh for each run. */
        @JvmStatic
        fun of(operator: BlockingOperator, scenario: Scenario): Check<Void?> =
            Check(null, { cluster, _ -> operator.operate(cluster) }, { fake, user, _ -> scenario.act(fake, user) })

        /** The same, with a stand-in for a system outside Kubernetes, which [outside] makes for each run. */
        @JvmStatic
        fun <O : Any> of(outside: Supplier<O>, operator: OperatorWith<O>, scenario: ScenarioWith<O>): Check<O> =
            Check(outside, operator, scenario)
    }
}
