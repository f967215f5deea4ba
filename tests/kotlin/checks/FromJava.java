package checks;

import static checks.RunnerKt.expect;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.ObjectMapper;
import deckwatch.Cluster;
import deckwatch.Context;
import deckwatch.ControllerOptions;
import deckwatch.FieldValidation;
import deckwatch.KubeObject;
import deckwatch.Model;
import deckwatch.NotFoundException;
import deckwatch.RequestOptions;
import deckwatch.RunOptions;
import deckwatch.Sources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;

/** The bodies of the checks that must be written in Java. */
public class FromJava {
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Progress(String error, int ready) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Scaling(int replicas, Boolean paused, Integer minReadySeconds) {}

    private static <T> KubeObject wrap(T value, Class<T> type) {
        var mapper = new ObjectMapper();
        return Model.<T>of(json -> mapper.readValue(json, type), mapper::writeValueAsString).wrap(value);
    }

    public static KubeObject scaling(int replicas, Boolean paused) {
        return new KubeObject(Map.of("spec", wrap(new Scaling(replicas, paused, null), Scaling.class)));
    }

    public static void useContext(KubeObject primary, Context ctx) throws InterruptedException, ExecutionException {
        var lenient = new RequestOptions();
        lenient.setFieldValidation(FieldValidation.IGNORE);
        ctx.patchAsync(primary, Map.of("spec", Map.of("a", "1"))).get();
        ctx.patchAsync(primary, Map.of("spec", Map.of("b", "2"), "typo", 1), lenient).get();
        ctx.patchAsync(Map.of("spec", Map.of("c", "3"), "typo", 1), lenient).get();
        ctx.statusAsync(Map.of("error", "broken", "ready", 2, "zones", Map.of("a", 1))).get();
        ctx.statusAsync(wrap(new Progress(null, 0), Progress.class)).get();
        ctx.statusBlocking(Map.of("zones", Map.of("b", 2)), RequestOptions.builder().replace(true).build());
    }

    public static void write(Cluster cluster) throws InterruptedException, ExecutionException {
        var maps = cluster.resource("configmaps");
        maps.createAsync(new KubeObject(Map.of("metadata", Map.of("name", "a")))).get();
        maps.patchAsync("a", Map.of("data", Map.of("one", "1"))).get();
        maps.modifyAsync("a", map -> map.with(List.of("data", "two"), "2")).get();
        expect("{\"one\":\"1\",\"two\":\"2\"}", maps.listAsync().get().get(0).get("data").toString());
        expect("2", maps.getBlocking("a").text("data", "two"));
        maps.deleteAsync("a").get();
        try {
            maps.deleteBlocking("a", RequestOptions.builder().dryRun(true).build());
            throw new AssertionError("an absent object was deleted");
        } catch (NotFoundException unwrapped) {
            expect(404, unwrapped.getStatus());
        }
        expect(NotFoundException.class, maps.getAsync("a").handle((map, error) -> error.getClass()).get());
    }

    public static void control(Cluster cluster) throws InterruptedException, ExecutionException {
        var options = new ControllerOptions();
        options.setTimeout(Duration.ofMillis(500));
        options.setBackoff(Duration.ofMillis(10));
        var written = new CompletableFuture<KubeObject>();
        var controller = cluster.controller(cluster.watch("configmaps"), options).reconcileBlocking((map, ctx) -> {
            if (!written.isDone() && ctx.getAttempt() == 1) new CountDownLatch(1).await();
            written.complete(ctx.patchAsync(Map.of("data", Map.of("seen", "yes"))).get());
            return null;
        });
        var run = cluster.runAsync(new RunOptions(), controller);
        expect("yes", written.get().text("data", "seen"));
        cluster.close();
        run.get();
    }

    public static void interrupt(Cluster cluster) throws InterruptedException {
        var caller = Thread.currentThread();
        var controller = cluster.controller(cluster.watch("configmaps")).reconcileBlocking((map, ctx) -> {
            caller.interrupt();
            Thread.sleep(200);
            return null;
        });
        try {
            cluster.runBlocking(RunOptions.builder().lease("lock").build(), controller);
            throw new AssertionError("the run ended by itself");
        } catch (InterruptedException drained) {
            var holder = cluster.resource("leases").getBlocking("lock").text("spec", "holderIdentity");
            expect(true, holder == null || holder.isEmpty());
        }
    }

    /** Every handler is running before any makes its call. */
    public static void crowd(Cluster cluster, int workers) throws InterruptedException, ExecutionException {
        var options = new ControllerOptions();
        options.setWorkers(workers);
        var running = new CountDownLatch(workers);
        var answered = new CountDownLatch(workers);
        var controller = cluster.controller(cluster.watch("configmaps"), options).reconcileBlocking((map, ctx) -> {
            running.countDown();
            running.await();
            ctx.patchAsync(Map.of("data", Map.of("seen", "yes"))).join();
            answered.countDown();
            return null;
        });
        var run = cluster.runAsync(new RunOptions(), controller);
        answered.await();
        cluster.close();
        run.get();
    }

    public static void work(Cluster cluster) throws InterruptedException, ExecutionException {
        var seen = new ArrayList<Object>();
        var every = Duration.ofMinutes(1);
        try (var rows = Sources.pollBlocking("id", every, json -> json, () -> List.of(Map.of("id", "a")));
                var events = rows.subscribe();
                var queue = cluster.queue("rows")) {
            seen.add(events.nextBlocking().getObject());
            queue.feed(rows);
            queue.nextBlocking().process(work -> seen.add(work.getKey()));
        }
        cluster.leaderAsync("lock", term -> seen.add(term.isLeading())).get();
        expect(List.of("{\"id\":\"a\"}", "a", true), seen);
    }
}
