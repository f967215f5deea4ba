// The operator of ../test_command.py: a Secret for each labelled ConfigMap.

export async function operate(cluster) {
  console.log("setting up");
  const { namespace } = cluster;
  const controller = cluster
    .controller(cluster.watch("cm", { namespace, labels: "app=web" }), { name: "copier" })
    .owns(cluster.watch("v1/Secret", { namespace }))
    .needs("services", "get")
    .needs("pods/exec", "create", { namespace: "default" })
    .reconcile(async (_, ctx) => {
      await ctx.get("services", "web");
      await ctx.apply({ apiVersion: "v1", kind: "Secret", metadata: { name: "copy" } });
      ctx.log.info("copied");
    });
  await cluster.run(controller, { lease: "copier" });
}
