package deckwatch.spring;

import deckwatch.Cluster;
import deckwatch.ModelSerializer;
import deckwatch.Resource;
import deckwatch.Watch;
import deckwatch.hosting.Host;
import deckwatch.hosting.Selects;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Scope;

/** Gives an application a {@link Cluster}, and runs its reconcilers with its context. */
@AutoConfiguration
public class DeckwatchAutoConfiguration {
    @Bean
    @ConditionalOnMissingBean
    Cluster deckwatchCluster(ApplicationContext context, ObjectProvider<ModelSerializer> serializer) {
        return new SpringContainer(context).connect(serializer.getIfAvailable());
    }

    @Bean
    Host deckwatchHost(Cluster cluster, ApplicationContext context) {
        return new Host(cluster, new SpringContainer(context));
    }

    @Bean
    @Fallback
    @Scope(BeanDefinition.SCOPE_PROTOTYPE)
    @SuppressWarnings("unchecked")
    <T> Watch<T> deckwatchWatch(Host host, DependencyDescriptor point) {
        return (Watch<T>) host.watch(point.getResolvableType().resolveGeneric(), point.getAnnotation(Selects.class));
    }

    @Bean
    @Fallback
    @Scope(BeanDefinition.SCOPE_PROTOTYPE)
    @SuppressWarnings("unchecked")
    <T> Resource<T> deckwatchResource(Host host, DependencyDescriptor point) {
        return (Resource<T>) host.resource(point.getResolvableType().resolveGeneric(), point.getAnnotation(Selects.class));
    }

    /** In the default phase it starts last and stops first, so a reconcile can use every other bean. */
    @Bean
    @ConditionalOnProperty(name = "deckwatch.auto-start", matchIfMissing = true)
    SmartLifecycle deckwatchLifecycle(Host host) {
        return new SmartLifecycle() {
            @Override
            public void start() {
                host.start();
            }

            @Override
            public void stop() {
                host.stop();
            }

            @Override
            public boolean isRunning() {
                return host.isRunning();
            }
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static class Indicators {
        @Bean
        HealthIndicator deckwatchLiveHealthIndicator(Host host) {
            return () -> health(host.getNotLiveReasons());
        }

        @Bean
        HealthIndicator deckwatchReadyHealthIndicator(Host host) {
            return () -> health(host.getNotReadyReasons());
        }

        private static Health health(List<String> reasons) {
            return (reasons.isEmpty() ? Health.up() : Health.down().withDetail("reasons", reasons)).build();
        }
    }
}
