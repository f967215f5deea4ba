package checks;

import deckwatch.Cluster;
import deckwatch.Deckwatch;
import deckwatch.SubscribeOptions;
import deckwatch.WatchOptions;
import java.util.concurrent.CompletableFuture;

/** Prints the ConfigMaps of its namespace, and then the first change. */
public class ListAndWatch {
    public static void main(String[] arguments) {
        try (Cluster cluster = Deckwatch.connect()) {
            var options = new WatchOptions();
            options.setNamespace(cluster.getNamespace());
            var maps = cluster.watch("configmaps", options);
            maps.syncedAsync().join();

            var changes = new SubscribeOptions();
            changes.setInitial(false);
            var heard = new CompletableFuture<String>();
            maps.onEvent(changes, event -> heard.complete(event.getType() + " " + event.getObject().getName()));
            maps.list().forEach(map -> System.out.println("listed " + map.getName()));
            System.out.println(heard.join());
        }
    }
}
