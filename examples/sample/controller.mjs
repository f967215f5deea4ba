// Keeps a Deployment for each Foo, and mirrors its available replicas.

import { connect, Requeue } from "deckwatch";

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
  return new Requeue({ afterMs: 300_000 });
}

async function operate(cluster) {
  const controller = cluster
    .controller(cluster.watch("foos.example.com"), { name: "foo-controller" })
    .owns(cluster.watch("deployments.apps", { labels: "example.com/foo" }))
    .reconcile(reconcile);
  await cluster.run(controller, {
    lease: "foo-controller",
    serve: process.env.SERVE,
    signals: true,
  });
}

connect().then(operate);
