package deckwatch.micronaut;

import deckwatch.Cluster;
import deckwatch.ModelSerializer;
import deckwatch.Resource;
import deckwatch.Watch;
import deckwatch.hosting.Host;
import deckwatch.hosting.Selects;
import io.micronaut.context.ApplicationContext;
import io.micronaut.context.annotation.Bean;
import io.micronaut.context.annotation.Factory;
import io.micronaut.context.annotation.Prototype;
import io.micronaut.context.annotation.Secondary;
import io.micronaut.core.annotation.Nullable;
import io.micronaut.core.type.Argument;
import io.micronaut.inject.ArgumentInjectionPoint;
import jakarta.inject.Singleton;

/** The beans that an application may inject. One of its own takes the place of any. */
@Factory
class DeckwatchFactory {
    @Singleton
    @Secondary
    @Bean(preDestroy = "close")
    Cluster cluster(ApplicationContext context, @Nullable ModelSerializer serializer) {
        return new MicronautContainer(context).connect(serializer);
    }

    @Singleton
    Host host(Cluster cluster, ApplicationContext context) {
        return new Host(cluster, new MicronautContainer(context));
    }

    @Prototype
    @Secondary
    @SuppressWarnings("unchecked")
    <T> Watch<T> watch(Host host, ArgumentInjectionPoint<?, ?> point) {
        return (Watch<T>) host.watch(modelOf(point), point.asArgument().synthesize(Selects.class));
    }

    @Prototype
    @Secondary
    @SuppressWarnings("unchecked")
    <T> Resource<T> resource(Host host, ArgumentInjectionPoint<?, ?> point) {
        return (Resource<T>) host.resource(modelOf(point), point.asArgument().synthesize(Selects.class));
    }

    private static Class<?> modelOf(ArgumentInjectionPoint<?, ?> point) {
        return point.asArgument().getFirstTypeVariable().map(Argument::getType).orElse(null);
    }
}
