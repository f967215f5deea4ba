package deckwatch.micronaut;

import deckwatch.hosting.Host;
import io.micronaut.context.ApplicationContext;
import io.micronaut.context.annotation.Requires;
import io.micronaut.context.event.ShutdownEvent;
import io.micronaut.context.event.StartupEvent;
import io.micronaut.runtime.EmbeddedApplication;
import io.micronaut.runtime.event.annotation.EventListener;
import jakarta.inject.Singleton;

/** Starts the run with the context, and drains it before any bean is destroyed. */
@Singleton
@Requires(property = "deckwatch.auto-start", notEquals = "false")
class DeckwatchLifecycle {
    private final Host host;
    private final ApplicationContext context;
    private final Thread hook;

    DeckwatchLifecycle(Host host, ApplicationContext context) {
        this.host = host;
        this.context = context;
        hook = new Thread(context::stop, "deckwatch-shutdown");
    }

    @EventListener
    void start(StartupEvent event) {
        // Micronaut closes the context on SIGTERM only if it has a server or the like.
        if (!context.containsBean(EmbeddedApplication.class)) {
            Runtime.getRuntime().addShutdownHook(hook);
        }
        host.start();
    }

    @EventListener
    void stop(ShutdownEvent event) {
        host.stop();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException exiting) {
            // The hooks are running already.
        }
    }
}
