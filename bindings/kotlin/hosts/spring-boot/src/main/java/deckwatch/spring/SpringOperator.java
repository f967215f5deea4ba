package deckwatch.spring;

import deckwatch.BlockingOperator;
import deckwatch.Cluster;
import deckwatch.hosting.Host;
import org.springframework.boot.SpringApplication;

/** An application as the program of {@code Command.mainBlocking}, which gives it {@code run} and {@code manifests}. */
public record SpringOperator(Class<?> application) implements BlockingOperator {
    @Override
    public void operate(Cluster cluster) throws InterruptedException {
        var spring = new SpringApplication(application);
        spring.setMainApplicationClass(application);
        spring.addInitializers(context -> context.getBeanFactory().registerSingleton("deckwatchCluster", cluster));
        try (var context = spring.run()) {
            context.getBean(Host.class).await();
        }
    }
}
