package checks;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import deckwatch.*;
import deckwatch.testing.FakeCluster;
import io.fabric8.crd.generator.annotation.PrinterColumn;
import io.fabric8.generator.annotation.*;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConditionBuilder;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.SpecReplicas;
import io.fabric8.kubernetes.model.annotation.StatusReplicas;
import io.fabric8.kubernetes.model.annotation.Version;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** fabric8's models and records. It uses no Kotlin of the checks', so that `main` can run on Spring Boot's versions. */
public class JavaModels {
    @deckwatch.Kind("example.com/v1")
    public record Bundle(io.fabric8.kubernetes.api.model.GenericKubernetesResource payload) {}

    @Group("jvm.example.com")
    @Version("v1")
    public static class Proxy extends CustomResource<ProxySpec, ProxyStatus> implements Namespaced {}

    @ValidationRule(value = "self.replicas != 4", message = "four is unlucky")
    public static class ProxySpec {
        @Min(1) @Max(9) @Default("2") @JsonPropertyDescription("How many pods.")
        public Integer replicas;
        @Required @Pattern("^[a-z]+$") @Size(max = 8)
        public String host;
        public IntOrString port;
        public PodTemplateSpec template;
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public static class ProxyStatus {
        public String error;
        public String child;
        public List<Condition> conditions;
    }

    @Group("jvm.example.com")
    @Version("v1")
    public static class Pool extends CustomResource<PoolSpec, PoolStatus> implements Namespaced {}

    public static class PoolSpec {
        @SpecReplicas @PrinterColumn
        public Integer size;
        @Nullable @PrinterColumn(name = "Where", priority = 1)
        public String zone;
    }

    public static class PoolStatus {
        @StatusReplicas
        public Integer ready;
    }

    public record Meta(String name) {}

    public enum Tier { HOT, @JsonProperty("cold") COLD }

    public record Disk(String name, @Schema(minimum = 1) int sizeGb) {}

    @Kind(value = "jvm.example.com/v1", shortNames = "vlt", columns = @Column(name = "Tier", jsonPath = ".spec.tier"))
    public record Vault(Meta metadata, Spec spec) {
        public record Spec(
                @Schema(defaultValue = "HOT") Tier tier,
                @Schema(listKeys = "name", maxSize = 2) List<Disk> disks,
                Instant openedAt,
                Duration keepFor) {}
    }

    @Kind(value = "v1", name = "Secret")
    public record Numbers(Meta metadata, Map<String, Integer> data) {}

    @Kind("jvm.example.com/v1")
    public record Tree(Branch spec) {}

    public record Branch(List<Branch> branches) {}

    private static void expect(Object expected, Object actual) {
        if (!Objects.equals(expected, actual)) throw new AssertionError("expected " + expected + ", not " + actual);
    }

    private interface Step {
        void run() throws Exception;
    }

    private static String refused(String part, Step step) throws Exception {
        try {
            step.run();
        } catch (InvalidException error) {
            if (!error.getMessage().contains(part)) throw new AssertionError("expected " + part, error);
            return error.getMessage();
        }
        throw new AssertionError("expected a refusal that says " + part);
    }

    /** Applies a CRD, and waits until its kind is served. */
    public static void define(Cluster cluster, KubeObject crd) throws InterruptedException {
        var options = RequestOptions.builder().fieldManager("checks").build();
        cluster.resource("customresourcedefinitions").applyBlocking(crd, options);
        for (int tries = 0; ; tries++) {
            try {
                cluster.resource(crd.getName()).listBlocking();
                return;
            } catch (DeckwatchException notYet) {
                if (tries == 300) throw notYet;
                Thread.sleep(50);
            }
        }
    }

    private static Proxy proxy(String name, String host, Integer replicas) {
        var proxy = new Proxy();
        proxy.setMetadata(new ObjectMetaBuilder().withName(name).build());
        proxy.setSpec(new ProxySpec());
        proxy.getSpec().host = host;
        proxy.getSpec().replicas = replicas;
        proxy.getSpec().port = new IntOrString("http");
        proxy.getSpec().template = new PodTemplateSpecBuilder()
                .withNewMetadata().addToLabels("app", name).endMetadata()
                .withNewSpec().addNewContainer().withName("web").withImage("web:1")
                .withNewResources().addToLimits("cpu", new Quantity("500m")).endResources()
                .endContainer().endSpec().build();
        return proxy;
    }

    private static void enforceMarkedFields(Cluster cluster) throws Exception {
        var crd = Deckwatch.crd(Pool.class);
        expect(false, crd.getJson().contains("x-deckwatch"));
        for (var part : List.of("\"SIZE\"", "\"Where\"", "\".spec.zone\"", "\"priority\":1")) {
            expect(part, crd.getJson().contains(part) ? part : crd.getJson());
        }
        define(cluster, crd);
        var pools = cluster.resource(crd.getName());
        var body = new KubeObject("{\"metadata\": {\"name\": \"a\"}, \"spec\": {\"size\": 3, \"zone\": null}}");
        expect(true, pools.createBlocking(body).getJson().contains("\"zone\":null"));
        expect("3", pools.getBlocking("a", RequestOptions.builder().subresource("scale").build()).text("spec", "replicas"));
    }

    public static void enforceFabric8(Cluster cluster) throws Exception {
        enforceMarkedFields(cluster);
        var crd = Deckwatch.crd(Proxy.class);
        expect("proxies.jvm.example.com", crd.getName());
        expect(true, crd.getJson().contains("How many pods."));
        define(cluster, crd);
        var proxies = cluster.resource(Proxy.class);
        var dry = RequestOptions.builder().dryRun(true).build();
        var stored = proxies.createBlocking(proxy("a", "shop", null), dry).getSpec();
        expect(2, stored.replicas);
        expect(new IntOrString("http"), stored.port);
        expect(proxy("a", "shop", null).getSpec().template, stored.template);
        refused("spec.replicas", () -> proxies.createBlocking(proxy("b", "shop", 0)));
        refused("spec.replicas", () -> proxies.createBlocking(proxy("b", "shop", 10)));
        refused("four is unlucky", () -> proxies.createBlocking(proxy("b", "shop", 4)));
        for (var host : new String[] {null, "SHOP", "muchtoolong"}) {
            refused("spec.host", () -> proxies.createBlocking(proxy("b", host, 1)));
        }
    }

    public static void reconcile(Cluster cluster) throws Exception {
        define(cluster, Deckwatch.crd(Proxy.class));
        cluster.resource(Proxy.class).createBlocking(proxy("web", "shop", 3));
        var watch = cluster.watch(Proxy.class, WatchOptions.builder().namespace(cluster.getNamespace()).build());
        var done = new CompletableFuture<Proxy>();
        var controller = cluster.controller(watch).reconcileBlocking((proxy, ctx) -> {
            if (done.isDone()) return null;
            try {
                done.complete(write(proxy, ctx));
            } catch (Throwable thrown) {
                done.completeExceptionally(thrown);
            }
            return null;
        });
        var run = cluster.runAsync(new RunOptions(), controller);
        CompletableFuture.anyOf(done, run).get();
        var status = done.getNow(null).getStatus();
        expect(null, status.error);
        expect("web", status.child);
        expect(List.of("Healthy", "Ready"), status.conditions.stream().map(Condition::getType).sorted().toList());
        cluster.close();
        run.get();
    }

    private static Proxy write(Proxy proxy, Context ctx) throws Exception {
        Deployment applied = ctx.applyAsync(new DeploymentBuilder()
                .withNewMetadata().withName("web").endMetadata()
                .withNewSpec().withReplicas(proxy.getSpec().replicas).withTemplate(proxy.getSpec().template)
                .withNewSelector().addToMatchLabels("app", "web").endSelector().endSpec().build()).get();
        expect(proxy.getMetadata().getUid(), applied.getMetadata().getOwnerReferences().get(0).getUid());
        ctx.patchBlocking(applied, new DeploymentBuilder().withNewSpec().withPaused(true).endSpec().build());
        var read = ctx.getBlocking(Deployment.class, "web").getSpec();
        expect(List.of(3, true), List.of(read.getReplicas(), read.getPaused()));
        ctx.deleteBlocking(applied);
        expect(null, ctx.getBlocking(Deployment.class, "web"));

        expect(new Meta("login"), ctx.createBlocking(new Numbers(new Meta("login"), null)).metadata());
        var plain = Map.of("apiVersion", "v1", "kind", "ConfigMap", "metadata", Map.of("name", "plain"));
        expect("plain", ctx.applyBlocking(plain).getName());

        var patch = new Proxy();
        patch.setSpec(new ProxySpec());
        patch.getSpec().host = "till";
        var patched = ctx.patchBlocking(proxy, patch).decode(Proxy.class).getSpec();
        expect(List.of("till", 3), List.of(patched.host, patched.replicas));

        expect("till", ctx.patchTypedBlocking(proxy, Map.of()).getSpec().host);
        expect(3, ctx.patchTypedAsync(patch).get().getSpec().replicas);
        refused("takes a model", () -> ctx.patchTypedBlocking(Map.of()));

        refused("only its status", () -> ctx.statusBlocking(proxy));
        ctx.statusBlocking(Map.of("error", "broken"));
        var status = new ProxyStatus();
        status.child = "web";
        ctx.conditionBlocking("Healthy", true, "Pinged");
        expect("Healthy", ctx.statusTypedBlocking(status).conditions.get(0).getType());
        status.conditions = List.of(new ConditionBuilder()
                .withType("Ready").withStatus("True").withReason("Done").withMessage("").build());
        return ctx.statusBlocking(status).decode(Proxy.class);
    }

    public static void writeBack(Cluster cluster) throws Exception {
        var maps = cluster.resource(ConfigMap.class);
        var map = maps.createBlocking(new ConfigMapBuilder()
                .withNewMetadata().withName("a").addToLabels("team", "x").endMetadata().addToData("n", "1").build());
        map.getData().put("m", "2");
        expect(Map.of("n", "1", "m", "2"), maps.replaceBlocking(map).getData());

        expect("cold", new KubeObject(Map.of("tier", Tier.COLD)).text("tier"));

        record Partial(Meta metadata, Map<String, String> data) {}
        var partial = cluster.resource("configmaps", Partial.class);
        partial.modifyBlocking("a", it -> new Partial(it.metadata(), Map.of("n", "3")));
        expect(Map.of("n", "3"), maps.getBlocking("a").getData());
        partial.replaceBlocking(new Partial(new Meta("a"), null));
        expect(Map.of(), maps.getBlocking("a").getData());
        expect(Map.of("team", "x"), maps.getBlocking("a").getMetadata().getLabels());
    }

    public static void misfit(Cluster cluster) throws Exception {
        var body = Map.of("metadata", Map.of("name", "pin"), "data", Map.of("password", "c3dvcmRmaXNo"));
        cluster.resource("secrets").createBlocking(new KubeObject(body));
        var message = refused("at data.password", () -> cluster.resource(Numbers.class).getBlocking("pin"));
        expect(false, message.contains("c3dvcmRmaXNo"));
        refused("declares no kind", () -> cluster.watch(Meta.class));
        refused("spec.branches[]", () -> Deckwatch.crd(Tree.class));
        refused("another program's", () -> Deckwatch.crd(Numbers.class));
    }

    private static Vault vault(Disk... disks) {
        var opened = Instant.parse("2030-01-02T03:04:05Z");
        return new Vault(new Meta("a"), new Vault.Spec(null, List.of(disks), opened, Duration.ofSeconds(90)));
    }

    private static ModelSerializer snakeCase() {
        return new JacksonSerializer(new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE));
    }

    public static void enforceRecord(String kubeconfig) throws Exception {
        var options = ConnectOptions.builder().serializer(snakeCase()).build();
        options.setKubeconfig(kubeconfig);
        try (var cluster = Deckwatch.connect(options)) {
            define(cluster, Deckwatch.crd(cluster.getSerializer(), Vault.class));
            var vaults = cluster.resource(Vault.class);
            refused("size_gb", () -> vaults.createBlocking(vault(new Disk("a", 0))));
            refused("Duplicate", () -> vaults.createBlocking(vault(new Disk("a", 1), new Disk("a", 2))));
            refused("Too many", () -> vaults.createBlocking(vault(new Disk("a", 1), new Disk("b", 1), new Disk("c", 1))));
            expect(Tier.HOT, vaults.createBlocking(vault(new Disk("a", 1))).spec().tier());
            refused("spec.tier", () -> vaults.patchBlocking("a", Map.of("spec", Map.of("tier", "WARM"))));
            refused("keep_for", () -> vaults.patchBlocking("a", Map.of("spec", Map.of("keep_for", "3d"))));
            vaults.patchBlocking("a", Map.of("spec", new Vault.Spec(null, null, null, Duration.ofHours(1))));
            var whole = cluster.resource("vlt").getBlocking("a");
            expect("1h0m0s", whole.text("spec", "keep_for"));
            expect("2030-01-02T03:04:05Z", whole.text("spec", "opened_at"));
            expect(Duration.ofHours(1), whole.decode(Vault.class).spec().keepFor());
        }
    }

    public static void fake() throws Exception {
        try (var fake = new FakeCluster(snakeCase())) {
            fake.load(Deckwatch.crd(snakeCase(), Vault.class), vault(new Disk("a", 5)));
            var vaults = fake.connect().watch(Vault.class);
            vaults.syncedBlocking();
            expect(List.of(new Disk("a", 5)), vaults.list().get(0).spec().disks());
        }
    }

    public static void main(String[] arguments) throws Exception {
        try (var cluster = Deckwatch.connect()) {
            writeBack(cluster);
            misfit(cluster);
            enforceFabric8(cluster);
            reconcile(cluster);
        }
        enforceRecord(null);
        fake();
        System.out.println("passed on Kotlin " + kotlin.KotlinVersion.CURRENT);
    }
}
