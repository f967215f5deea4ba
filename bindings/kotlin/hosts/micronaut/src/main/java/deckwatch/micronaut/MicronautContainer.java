package deckwatch.micronaut;

import deckwatch.Service;
import deckwatch.hosting.Container;
import deckwatch.hosting.Host;
import deckwatch.hosting.LeadershipChanged;
import deckwatch.hosting.Reconciler;
import deckwatch.hosting.Reconciles;
import deckwatch.hosting.Selects;
import io.micronaut.context.ApplicationContext;
import io.micronaut.context.exceptions.ConfigurationException;
import io.micronaut.core.type.Argument;
import io.micronaut.inject.BeanDefinition;
import io.micronaut.inject.qualifiers.Qualifiers;
import io.micronaut.runtime.server.EmbeddedServer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

record MicronautContainer(ApplicationContext context) implements Container {
    @Override
    public <T> T property(String key, Class<T> type) {
        if (!context.containsProperty(key)) {
            return null;
        }
        // Micronaut answers for a value that it cannot convert as for one that is not set.
        return context.getProperty(key, type)
                .orElseThrow(() -> new ConfigurationException(key + " is no valid " + type.getSimpleName()));
    }

    @Override
    public Collection<String> propertyNames() {
        var names = new ArrayList<String>();
        context.getEnvironment().getPropertySources().forEach(source -> source.forEach(names::add));
        return names;
    }

    @Override
    public Collection<Integer> webPorts() {
        if (!context.containsBean(EmbeddedServer.class)) {
            return List.of();
        }
        var port = context.getProperty("micronaut.server.port", Integer.class, 8080);
        return List.of(port, context.getProperty("endpoints.all.port", Integer.class, port));
    }

    @Override
    public void addReconcilers(Host host) {
        var definitions = new TreeSet<BeanDefinition<?>>(Comparator.comparing(it -> it.getClass().getName()));
        context.getBeanDefinitions(Reconciler.class).forEach(definitions::add);
        // The adapter of an @EventListener method has its bean's annotations in its definition, but not on its class.
        context.getBeanDefinitions(Qualifiers.byStereotype(Reconciles.class)).stream()
                .filter(it -> it.getBeanType().isAnnotationPresent(Reconciles.class))
                .forEach(definitions::add);
        for (var definition : definitions) {
            var type = definition.getTypeArguments(Reconciler.class).stream().findFirst().map(Argument::getType);
            host.addReconciler(
                    context.getBean(definition),
                    type.orElse(null),
                    definition.synthesize(Reconciles.class),
                    definition.synthesize(Selects.class));
        }
    }

    @Override
    public Collection<Service> services() {
        return context.getBeansOfType(Service.class);
    }

    @Override
    public void publish(LeadershipChanged event) {
        context.getEventPublisher(LeadershipChanged.class).publishEvent(event);
    }
}
