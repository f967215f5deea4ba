// `check` and `running`. What `settle` tells is in the shared scenarios.

package checks

import deckwatch.CheckOptions
import deckwatch.Cluster
import deckwatch.FailingException
import deckwatch.RunningOptions
import deckwatch.testing.FakeCluster
import deckwatch.testing.check
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.runInterruptible
import java.io.File
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicInteger

private val FOO = mapOf(
    "apiVersion" to "example.com/v1",
    "kind" to "Foo",
    "metadata" to mapOf("name" to "example"),
    "spec" to mapOf("deploymentName" to "web", "replicas" to 2),
)

/** Lists each ConfigMap outside, and marks it. Unless [fixed], the mark comes first. */
private suspend fun checkLister(
    fixed: Boolean,
    options: CheckOptions = CheckOptions(),
    invariant: (suspend (FakeCluster, MutableSet<String>) -> Unit)? = null,
) = check(
    operate = { cluster: Cluster, listed: MutableSet<String> ->
        val controller = cluster.controller(cluster.watch("configmaps")).reconcile { map, ctx ->
            if (fixed) listed += ctx.key
            if (map["data", "listed"] == null) {
                ctx.patch(mapOf("data" to mapOf("listed" to "yes")))
                listed += ctx.key
            }
        }
        cluster.run(controller)
    },
    outside = { ConcurrentHashMap.newKeySet() },
    options = options,
    invariant = invariant,
) { fake, _, _ -> fake.load(configMap("a")) }

private fun descriptors() = checkNotNull(File("/dev/fd").list()).size

fun testing() {
    test("check finds a bug, and its replay repeats it") {
        val report = checkLister(fixed = false)
        val finding = report.findings.first()
        expect("diverged", finding.kind)
        check("$finding" in throws<AssertionError> { report.raiseIfAny() }.message.orEmpty())
        expect(finding.message, checkLister(false, CheckOptions(replay = finding.replay)).findings.single().message)
    }

    test("check is silent on its twin, calls the invariant, and leaves nothing open") {
        val before = descriptors()
        val marked = AtomicInteger()
        val report = checkLister(fixed = true) { fake, listed ->
            if (fake.objects("configmaps").any { it["data", "listed"] != null }) {
                marked.incrementAndGet()
                expect(setOf("default/a"), listed)
            }
        }
        report.raiseIfAny()
        check(report.runs in 6..marked.get() && report.untried == 0) { "$report, $marked" }
        eventually { descriptors() <= before }
    }

    test("the sample passes check") {
        check({ sample.operate(it) }, load = listOf(sample.Foo::class)) { fake, _ -> fake.load(FOO) }.raiseIfAny()
    }

    test("an operator works for a block, and then lets go of its Lease") {
        val holder = { fake.objects("leases").single().text("spec", "holderIdentity").orEmpty() }
        fake.load(sample.Foo::class, FOO)
        fake.running({ sample.operate(it) }) {
            check(holder() != "")
            fake.settle()
        }
        expect(0, fake.objects<sample.Foo>().single().status?.availableReplicas)
        expect("", holder())
        expect("ops", fake.running({}, RunningOptions("system:serviceaccount:ops:db")) { it.namespace })
    }

    test("running throws with what the operator threw") {
        val thrown = throws<FailingException> { fake.running({ error("no catalog") }) {} }
        check("no catalog" in thrown.message.orEmpty() && "`operate` threw" in logs)
    }

    test("Java checks an operator") { runInterruptible(Dispatchers.IO) { TestingFromJava.check() } }

    test("Java runs an operator, and hears of its failures") {
        runInterruptible(Dispatchers.IO) { TestingFromJava.running() }
    }
}
