package deckwatch.micronaut;

import deckwatch.hosting.Host;
import io.micronaut.context.annotation.Factory;
import io.micronaut.context.annotation.Requires;
import io.micronaut.core.async.publisher.Publishers;
import io.micronaut.health.HealthStatus;
import io.micronaut.management.health.indicator.HealthIndicator;
import io.micronaut.management.health.indicator.HealthResult;
import io.micronaut.management.health.indicator.annotation.Liveness;
import io.micronaut.management.health.indicator.annotation.Readiness;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;

/** Adds to /health/liveness and /health/readiness. */
@Factory
@Requires(classes = HealthIndicator.class)
class DeckwatchHealth {
    @Singleton
    @Liveness
    HealthIndicator live(Host host) {
        return () -> Publishers.just(result("deckwatchLive", host.getNotLiveReasons()));
    }

    @Singleton
    @Readiness
    HealthIndicator ready(Host host) {
        return () -> Publishers.just(result("deckwatchReady", host.getNotReadyReasons()));
    }

    private static HealthResult result(String name, List<String> reasons) {
        var status = reasons.isEmpty() ? HealthStatus.UP : HealthStatus.DOWN;
        return HealthResult.builder(name, status).details(Map.of("reasons", reasons)).build();
    }
}
