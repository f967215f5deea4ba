package example;

import deckwatch.*;
import deckwatch.hosting.*;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

@Component
@Reconciles(value = "copier", finalizer = "example.com/copier")
@Selects(labels = "app=copy")
public class Checks extends Copying implements Reconciler<Copying.Values>, Finalizer<Copying.Values> {
    @Autowired @Selects(name = "sources", labels = "app=overridden") Watch<Values> sources;
    @Autowired Resource<Values> server;
    @Autowired Host host;
    @Autowired HealthIndicator deckwatchLiveHealthIndicator;
    @Autowired HealthIndicator deckwatchReadyHealthIndicator;

    public static void main(String[] arguments) {
        SpringApplication.run(Example.class, arguments);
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
        return "live " + deckwatchLiveHealthIndicator.health().getStatus()
                + ", ready " + deckwatchReadyHealthIndicator.health().getStatus();
    }
}
