// Keeps a Deployment for each Foo, and mirrors its available replicas.

import { kind, Requeue } from "deckwatch";

const spec = {
  type: "object",
  required: ["deploymentName", "replicas"],
  properties: { deploymentName: { type: "string" }, replicas: { type: "integer", minimum: 0 } },
};
const status = { type: "object", properties: { availableReplicas: { type: "integer" } } };
export const Foo = kind("example.com/v1", "Foo", {
  schema: { type: "object", required: ["spec"], properties: { spec, status } },
});

async function reconcile(foo, ctx) {
  const labels = { "example.com/foo": foo.metadata.uid };
  const template = {
    metadata: { labels },
    spec: { containers: [{ name: "web", image: "nginx" }] },
  };
  const deployment = await ctx.apply({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: foo.spec.deploymentName, labels },
    spec: { replicas: foo.spec.replicas, selector: { matchLabels: labels }, template },
  });
  await ctx.prune();
  await ctx.status({ availableReplicas: deployment.status.availableReplicas ?? 0 });
  ctx.log.info("reconciled");
  return new Requeue({ afterMs: 300_000 });
}

export async function operate(cluster) {
  const controller = cluster
    .controller(cluster.watch(Foo), { name: "foo-controller" })
    .owns(cluster.watch("deployments.apps", { labels: "example.com/foo" }))
    .reconcile(reconcile);
  await cluster.run(controller, { lease: "foo-controller" });
}
