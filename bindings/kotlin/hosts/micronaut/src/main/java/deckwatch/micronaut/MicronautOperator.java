package deckwatch.micronaut;

import deckwatch.BlockingOperator;
import deckwatch.Cluster;
import deckwatch.hosting.Host;
import io.micronaut.runtime.Micronaut;

/** An application as the program of {@code Command.mainBlocking}, which gives it {@code run} and {@code manifests}. */
public record MicronautOperator(Class<?> application) implements BlockingOperator {
    @Override
    public void operate(Cluster cluster) throws InterruptedException {
        try (var context = Micronaut.build(new String[0]).mainClass(application).singletons(cluster).start()) {
            context.getBean(Host.class).await();
        }
    }
}
