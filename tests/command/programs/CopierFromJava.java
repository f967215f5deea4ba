package command;

import deckwatch.Command;
import deckwatch.ControllerOptions;
import deckwatch.Kind;
import deckwatch.RunOptions;
import deckwatch.WatchOptions;
import java.util.List;
import java.util.Map;

/** The operator of ../test_command.py: a Secret for each labelled ConfigMap. */
public class CopierFromJava {
    @Kind("example.com/v1")
    public record Receipt(int total) {}

    public static void main(String[] args) {
        Command.mainBlocking(args, cluster -> {
            System.out.println("setting up");
            var namespace = cluster.getNamespace();
            cluster.resource(Receipt.class);
            var maps = cluster.watch("cm", WatchOptions.builder().namespace(namespace).labels("app=web").build());
            var controller = cluster.controller(maps, ControllerOptions.builder().name("copier").build())
                .owns(cluster.watch("v1/Secret", WatchOptions.builder().namespace(namespace).build()))
                .needs("services", "get")
                .needs("pods/exec", List.of("create"), "default")
                .reconcileBlocking((source, ctx) -> {
                    ctx.getBlocking("services", "web");
                    ctx.applyBlocking(Map.of("apiVersion", "v1", "kind", "Secret", "metadata", Map.of("name", "copy")));
                    ctx.getLog().info("copied");
                    return null;
                });
            cluster.runBlocking(RunOptions.builder().lease("copier").build(), controller);
        });
    }
}
