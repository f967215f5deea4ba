package checks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import deckwatch.Cluster;
import deckwatch.DeckwatchException;
import deckwatch.testing.FakeCluster;
import deckwatch.testing.FakeClusterExtension;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** A user's JUnit test, and what runs it. */
@ExtendWith(FakeClusterExtension.class)
public class WithExtension {
    private static Cluster last;

    @BeforeEach
    void load(FakeCluster fake) {
        fake.load(new ConfigMapBuilder().withNewMetadata().withName("a").endMetadata().build());
    }

    @RepeatedTest(2)
    void hasAFakeOfItsOwn(Cluster cluster) throws InterruptedException {
        last = cluster;
        var maps = cluster.resource(ConfigMap.class, "default");
        maps.createBlocking(new ConfigMapBuilder().withNewMetadata().withName("b").endMetadata().build());
        assertEquals(2, maps.listBlocking().size());
    }

    public static void main(String[] arguments) {
        var listener = new SummaryGeneratingListener();
        var tests = LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(WithExtension.class));
        LauncherFactory.create().execute(tests.build(), listener);
        listener.getSummary().getFailures().forEach(it -> it.getException().printStackTrace());
        assertEquals(2, listener.getSummary().getTestsSucceededCount());
        assertThrows(DeckwatchException.class, () -> last.resource(ConfigMap.class).listBlocking());
    }
}
