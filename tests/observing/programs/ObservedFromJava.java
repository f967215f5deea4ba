package observed;

import deckwatch.Context;
import deckwatch.KubeObject;
import deckwatch.Monitoring;
import deckwatch.MonitoringOptions;
import deckwatch.Permanent;
import deckwatch.Requeue;
import deckwatch.Retry;
import io.opentelemetry.api.GlobalOpenTelemetry;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The blocking functions of Observed.kt. */
public class ObservedFromJava {
    public static final String METRICS = """
        # TYPE process_start_time_seconds gauge
        process_start_time_seconds{application="shop",} 1.7E9
        # TYPE orders_total counter
        orders_total{application="shop",} 3.0
        """;

    public static Requeue reconcile(KubeObject obj, Context ctx) throws Exception {
        ctx.getLog().info("hello");
        GlobalOpenTelemetry.getTracer("test").spanBuilder("own").startSpan().end();
        switch (obj.getName()) {
            case "broken" -> throw new Broken();
            case "retry" -> throw new Retry("starting", Duration.ofHours(1));
            case "permanent" -> CompletableFuture.failedFuture(new Permanent("InvalidSpec", "size must be odd")).get();
            default -> {}
        }
        ctx.getBlocking("configmaps", "absent");
        ctx.patchAsync(Map.of("data", Map.of("seen", "yes"))).get();
        return null;
    }

    public static Monitoring monitoring() {
        return new Monitoring(MonitoringOptions.builder().readinessTimeout(Duration.ofMillis(300)).build())
            .readinessBlocking("fine", () -> true)
            .readinessBlocking("database", () -> false)
            .readinessBlocking("queue", () -> { throw new Broken(); })
            .readinessBlocking("cache", () -> new CountDownLatch(1).await(1, TimeUnit.HOURS))
            .metricsBlocking(() -> METRICS)
            .metricsBlocking(() -> { throw new Broken(); });
    }
}
