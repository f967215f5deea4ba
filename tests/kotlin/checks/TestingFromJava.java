package checks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import deckwatch.CheckOptions;
import deckwatch.Cluster;
import deckwatch.FailingException;
import deckwatch.FakeOptions;
import deckwatch.RunOptions;
import deckwatch.testing.Check;
import deckwatch.testing.FakeCluster;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The bodies of Testing.kt's checks that must be written in Java. */
public class TestingFromJava {
    /** Lists each ConfigMap outside, and marks it. Unless `fixed`, the mark comes first. */
    private static Check<Set<String>> lister(boolean fixed) {
        return Check.of(ConcurrentHashMap::newKeySet, (Cluster cluster, Set<String> listed) -> {
            var controller = cluster.controller(cluster.watch("configmaps")).reconcileBlocking((map, ctx) -> {
                if (fixed) listed.add(ctx.getKey());
                if (map.text("data", "listed") != null) return null;
                ctx.patchBlocking(Map.of("data", Map.of("listed", "yes")));
                listed.add(ctx.getKey());
                return null;
            });
            cluster.runBlocking(RunOptions.builder().build(), controller);
        }, (fake, user, listed) -> user.resource("configmaps").createBlocking(RunnerKt.configMap("a")));
    }

    public static void check() throws InterruptedException {
        var finding = lister(false).runBlocking().getFindings().get(0);
        var again = lister(false).runBlocking(CheckOptions.builder().replay(finding.getReplay()).build());
        assertTrue(assertThrows(AssertionError.class, again::raiseIfAny).getMessage().contains(finding.getMessage()));

        var calls = new AtomicInteger();
        var twin = lister(true).invariant(fake -> calls.incrementAndGet()).runBlocking();
        twin.raiseIfAny();
        assertTrue(twin.getRuns() > 5 && calls.get() >= twin.getRuns());
    }

    private static void fail(Cluster cluster) throws InterruptedException {
        var controller = cluster.controller(cluster.watch("configmaps")).reconcileBlocking((map, ctx) -> {
            throw new IllegalStateException("no catalog");
        });
        cluster.runBlocking(RunOptions.builder().build(), controller);
    }

    public static void running() throws InterruptedException {
        try (var fake = new FakeCluster(FakeOptions.builder().workloads(false).build());
            var running = fake.runningBlocking(TestingFromJava::fail)) {
            fake.load(RunnerKt.configMap("a"));
            assertTrue(assertThrows(FailingException.class, fake::settleBlocking).getMessage().contains("no catalog"));
            fake.settleBlocking(null, true);
            assertEquals("default/a", fake.getFailures().get(0).getKey());
        }
    }
}
