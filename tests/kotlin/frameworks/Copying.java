package example;

import deckwatch.*;
import deckwatch.hosting.*;
import java.util.Map;

/** What the checks' bean does in either framework: it copies from an injected watch to a ConfigMap with app=copy. */
abstract class Copying {
    @Kind(value = "v1", name = "ConfigMap")
    public record Values(Map<String, String> data) {}

    abstract Host host();

    abstract String health();

    Requeue copy(Values values, Context ctx, Watch<Values> sources, Resource<Values> server) throws Exception {
        if (values.data().containsKey("slow")) {
            System.out.println("working, " + health());
            // The time-out of the reconcile bounds this.
            while (host().isRunning()) {
                Thread.sleep(10);
            }
        }
        ctx.patchBlocking(Map.of("data", Map.of(
                "cached", sources.list().toString(),
                "read", server.getBlocking("source").data().get("text"))));
        return null;
    }

    static void print(LeadershipChanged event) {
        System.out.println((event.isLeading() ? "gained " : "lost ") + event.getLease());
    }
}
