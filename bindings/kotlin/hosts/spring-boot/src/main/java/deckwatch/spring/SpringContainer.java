package deckwatch.spring;

import deckwatch.Service;
import deckwatch.hosting.Container;
import deckwatch.hosting.Host;
import deckwatch.hosting.LeadershipChanged;
import deckwatch.hosting.Reconciler;
import deckwatch.hosting.Reconciles;
import deckwatch.hosting.Selects;
import java.util.Collection;
import java.util.TreeMap;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.context.ApplicationContext;
import org.springframework.core.ResolvableType;

record SpringContainer(ApplicationContext context) implements Container {
    @Override
    public <T> T property(String key, Class<T> type) {
        var name = ConfigurationPropertyName.adapt(key, '.');
        return Binder.get(context.getEnvironment()).bind(name, Bindable.of(type)).orElse(null);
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
