package deckwatch.spring;

import deckwatch.Service;
import deckwatch.hosting.Container;
import deckwatch.hosting.Host;
import deckwatch.hosting.LeadershipChanged;
import deckwatch.hosting.Reconciler;
import deckwatch.hosting.Reconciles;
import deckwatch.hosting.Selects;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.web.context.WebServerApplicationContext;
import org.springframework.context.ApplicationContext;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;

record SpringContainer(ApplicationContext context) implements Container {
    @Override
    public <T> T property(String key, Class<T> type) {
        var name = ConfigurationPropertyName.adapt(key, '.');
        return Binder.get(context.getEnvironment()).bind(name, Bindable.of(type)).orElse(null);
    }

    @Override
    public Collection<String> propertyNames() {
        var names = new ArrayList<String>();
        if (context.getEnvironment() instanceof ConfigurableEnvironment environment) {
            for (var source : environment.getPropertySources()) {
                if (source instanceof EnumerablePropertySource<?> listed) {
                    names.addAll(List.of(listed.getPropertyNames()));
                }
            }
        }
        return names;
    }

    @Override
    public Collection<Integer> webPorts() {
        if (!(context instanceof WebServerApplicationContext)) {
            return List.of();
        }
        var environment = context.getEnvironment();
        var port = environment.getProperty("server.port", Integer.class, 8080);
        return List.of(port, environment.getProperty("management.server.port", Integer.class, port));
    }

    @Override
    public void addReconcilers(Host host) {
        var beans = new TreeMap<String, Object>(context.getBeansWithAnnotation(Reconciles.class));
        beans.putAll(context.getBeansOfType(Reconciler.class));
        beans.forEach((name, bean) -> host.addReconciler(
                bean,
                ResolvableType.forClass(Reconciler.class, AopProxyUtils.ultimateTargetClass(bean)).resolveGeneric(),
                context.findAnnotationOnBean(name, Reconciles.class),
                context.findAnnotationOnBean(name, Selects.class)));
    }

    @Override
    public Collection<Service> services() {
        return context.getBeansOfType(Service.class).values();
    }

    @Override
    public void publish(LeadershipChanged event) {
        context.publishEvent(event);
    }
}
