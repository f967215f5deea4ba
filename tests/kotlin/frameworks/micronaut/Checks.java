package example;

import deckwatch.*;
import deckwatch.hosting.*;
import io.micronaut.context.BeanContext;
import io.micronaut.inject.qualifiers.Qualifiers;
import io.micronaut.management.health.indicator.HealthIndicator;
import io.micronaut.management.health.indicator.HealthResult;
import io.micronaut.management.health.indicator.annotation.Liveness;
import io.micronaut.management.health.indicator.annotation.Readiness;
import io.micronaut.runtime.Micronaut;
import io.micronaut.runtime.event.annotation.EventListener;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.lang.annotation.Annotation;
import reactor.core.publisher.Flux;

@Singleton
@Reconciles(value = "copier", finalizer = "example.com/copier")
@Selects(labels = "app=copy")
public class Checks extends Copying implements Reconciler<Copying.Values>, Finalizer<Copying.Values> {
    @Inject @Selects(name = "sources", labels = "app=overridden") Watch<Values> sources;
    @Inject Resource<Values> server;
    @Inject Host host;
    @Inject BeanContext beans;

    public static void main(String[] arguments) {
        Micronaut.run(Example.class, arguments);
    }

    @Override
    public Requeue reconcile(Values values, Context ctx) throws Exception {
        return copy(values, ctx, sources, server);
    }

    @Override
    public Requeue finalize(Values values, Context ctx) {
        System.out.println("finalized " + ctx.getKey());
        return null;
    }

    @EventListener
    void on(LeadershipChanged event) {
        print(event);
    }

    @Override
    Host host() {
        return host;
    }

    @Override
    String health() {
        return "live " + status(Liveness.class) + ", ready " + status(Readiness.class);
    }

    private String status(Class<? extends Annotation> probe) {
        var indicators = beans.getBeansOfType(HealthIndicator.class, Qualifiers.byStereotype(probe));
        HealthResult ours = Flux.fromIterable(indicators)
                .flatMap(HealthIndicator::getResult)
                .filter(it -> it.getName().startsWith("deckwatch"))
                .single()
                .block();
        return ours.getStatus().getName();
    }
}
