// The steps that `test_pods.py` describes.

package pods;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import deckwatch.*;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.Future;

public class PodsFromJava {
    public interface Steps {
        Object answer(JsonNode step) throws Exception;
    }

    private static Resource<KubeObject> pods;
    private static Future<ExecResult> background;
    private static Forward forward;

    public static void main(String[] arguments) throws Exception {
        serve(PodsFromJava::answer);
    }

    public static void serve(Steps steps) throws Exception {
        var json = new ObjectMapper();
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            Object reply;
            try {
                reply = Collections.singletonMap("value", steps.answer(json.readTree(line)));
            } catch (DeckwatchException error) {
                var kind = error.getKind().name().toLowerCase(Locale.ROOT);
                reply = Map.of("error", Map.of("kind", kind, "message", error.getMessage()));
            }
            System.out.write(json.writeValueAsBytes(reply));
            System.out.println();
        }
    }

    public static Object fieldsOf(ExecResult done) {
        var bytes = HexFormat.of().formatHex(done.getStdoutBytes());
        return Map.of("code", done.getCode(), "stdout", done.getStdout(), "stderr", done.getStderr(), "bytes", bytes);
    }

    private static Object answer(JsonNode step) throws Exception {
        var name = step.path("name").asText();
        var command = new ArrayList<String>();
        step.path("command").forEach(it -> command.add(it.asText()));
        switch (step.get("op").asText()) {
            case "connect" -> {
                var options = ConnectOptions.builder().kubeconfig(step.get("kubeconfig").asText());
                pods = Deckwatch.connect(options.build()).resource(step.get("kind").asText());
            }
            case "exec" -> {
                var options = ExecOptions.builder();
                if (step.has("container")) options.container(step.get("container").asText());
                if (step.has("output_bytes")) options.outputBytes(step.get("output_bytes").asLong());
                var stdin = HexFormat.of().parseHex(step.path("stdin").asText());
                return fieldsOf(pods.execBlocking(name, command, options.build(), stdin));
            }
            case "begin" -> background = pods.execAsync(name, command);
            case "cancel" -> background.cancel(true);
            case "logs" -> {
                var options = LogOptions.builder().follow(step.path("follow").asBoolean());
                if (step.has("container")) options.container(step.get("container").asText());
                try (var lines = pods.logsBlocking(name, options.build())) {
                    return lines.limit(step.path("take").asInt(Integer.MAX_VALUE)).toList();
                }
            }
            case "forward" -> {
                forward = pods.forwardBlocking(name, step.get("port").asInt());
                return forward.getAddress();
            }
            default -> forward.close();
        }
        return null;
    }
}
