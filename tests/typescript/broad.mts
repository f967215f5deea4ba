// Is compiled and never run. Each expected error shows that a type has not decayed to `any`.

import type {
  V1ConfigMap,
  V1CustomResourceDefinition,
  V1CronJob,
  V1Deployment,
  V1Job,
  V1LimitRange,
  V1ListMeta,
  V1NetworkPolicy,
  V1Pod,
  V1PodTemplateSpec,
  V1ResourceSlice,
  V1StatefulSet,
} from "@kubernetes/client-node" with {
  "resolution-mode": "import",
};
import {
  type Cluster,
  ConflictError,
  connect,
  type Context,
  crd,
  kind,
  type ModelOf,
  type Plain,
  poll,
  Requeue,
  type Resource,
  setLogger,
  source,
  type Webhooks,
} from "deckwatch";
import { FakeCluster } from "deckwatch/testing";
import { z } from "zod";

const Foo = z.object({ spec: z.object({ replicas: z.number() }) });

export async function watching(signal: AbortSignal): Promise<unknown[]> {
  setLogger(console);
  await using cluster = await connect({ name: "shop", sharing: "superset" });
  using pods = cluster.watch<V1Pod>("pods", { namespace: ["a", "b"], labels: { app: "web" } });
  await pods.synced({ timeoutMs: 30_000, signal });
  // @ts-expect-error -- durations end in Ms
  await pods.synced({ timeout: 30 });

  const created: string | undefined = pods.get("web-0")?.metadata?.creationTimestamp;
  // @ts-expect-error -- dates are strings
  pods.list()[0]?.status?.conditions?.[0]?.lastProbeTime?.getTime();

  for await (const event of pods.subscribe({ signal })) {
    console.log(event.key.length, event.object.status?.phase, event.old?.spec?.nodeName);
    // @ts-expect-error -- a pod has no such field
    console.log(event.object.data);
  }
  for await (const event of pods.subscribe({ resets: true })) {
    // @ts-expect-error -- the marks around a listing have no object
    console.log(event.object.status);
    if (event.type === "reset") console.log(event.object.status);
  }
  return [created, pods.groupBy((pod) => pod.spec?.nodeName).get("node-1")];
}

export async function writing(cluster: Cluster): Promise<string | undefined> {
  const maps = cluster.resource<V1ConfigMap>("configmaps", { namespace: "shop" });
  const made = await maps.create({ metadata: { name: "prices" }, data: { tea: "3" } });
  // @ts-expect-error -- a ConfigMap holds text
  await maps.apply({ metadata: { name: "prices" }, data: { tea: 3 } });
  try {
    await maps.replace(made);
  } catch (error) {
    if (error instanceof ConflictError) return error.reason;
  }
  return (await maps.modify("prices", (body) => delete body.data?.tea)).data?.cake;
}

export async function renaming(cluster: Cluster, policy: V1NetworkPolicy): Promise<unknown[]> {
  const policies = cluster.resource<V1NetworkPolicy>("networkpolicies");
  await policies.create(policy, { fieldValidation: "warn" });
  await policies.create({ spec: { ingress: [{ _from: [{ podSelector: {} }] }] } });
  const read = await policies.create({ spec: { ingress: [{ from: [{ podSelector: {} }] }] } });
  await policies.replace(read);
  const rule = read.spec?.ingress?.[0];
  // @ts-expect-error -- what is read has the API's names
  console.log(rule?._from);

  const limit = cluster.watch<V1LimitRange>("limitranges").list()[0]?.spec?.limits[0];
  const device = cluster.watch<V1ResourceSlice>("resourceslices").list()[0]?.spec.devices?.[0];
  const crd = await cluster.resource<V1CustomResourceDefinition>("crd").get("foos.example.com");
  const schema = crd.spec.versions[0]?.schema?.openAPIV3Schema?.properties?.spec;
  // @ts-expect-error -- also deep in a schema
  console.log(schema?.x_kubernetes_list_type);
  const own = await cluster.resource<{ _default: number; _from: string }>("foos").get("a");
  return [
    rule?.from?.[0]?.ipBlock?.cidr satisfies string | undefined,
    limit?.default?.cpu satisfies string | undefined,
    limit?.type satisfies string | undefined,
    device?.attributes?.cores?.int satisfies number | undefined,
    device?.capacity?.memory?.requestPolicy?.default satisfies string | undefined,
    schema?.["x-kubernetes-list-type"] satisfies string | undefined,
    schema?.$ref satisfies string | undefined,
    schema?.enum?.length,
    { continue: "" } satisfies Plain<V1ListMeta>,
    { key: "" } satisfies Plain<{ key: Uint8Array }>,
    own._default.toFixed(),
    own._from.length,
  ];
}

export function admitting(hooks: Webhooks): void {
  hooks.mutate<V1Pod>("/pods", ({ object }) => void object.spec?.containers.pop());
  hooks.mutate("/foos", ({ object }) => void object.spec.replicas.toFixed(), { decode: Foo.parse });
  // @ts-expect-error -- the model has no status
  hooks.mutate("/foos", ({ object }) => object.status, { decode: Foo.parse });
}

export async function controlling(cluster: Cluster, signal: AbortSignal): Promise<void> {
  const foos = cluster.watch("foos.example.com", { decode: Foo.parse });
  const controller = cluster
    .controller(foos, {
      replaces: ["kopf"],
      trigger: "generation",
      when: (event) => event.object.spec.replicas > 0,
    })
    .owns(cluster.watch<V1Deployment>("deployments.apps"))
    .watches(cluster.watch<V1ConfigMap>("configmaps"), { map: (map) => map.data?.foo })
    .finalize("example.com/cleanup", (_, ctx) => ctx.event("Gone", ctx.key))
    .reconcile(async (foo, ctx) => {
      // @ts-expect-error -- the model has no status
      console.log(foo.status);
      await ctx.status({ replicas: foo.spec.replicas }, { signal: ctx.signal, replace: true });
      await ctx.patch({ metadata: { labels: { seen: "yes" } } });
      await ctx.patch([{ op: "remove", path: "/spec/old" }], { type: "json" });
      await ctx.apply({ kind: "Secret" }, { adopt: true });
      // @ts-expect-error -- only an apply adopts
      await ctx.create({ kind: "Secret" }, { adopt: true });
      return new Requeue({ afterMs: 1000 });
    });
  await cluster.run(controller, { lease: "foo", election: { retryPeriodMs: 500 }, signal });
  // @ts-expect-error -- there is no such trigger
  cluster.controller(foos, { trigger: "always" });

  await using term = await cluster.leader("report");
  term.signal.throwIfAborted();
}

export async function queueing(cluster: Cluster): Promise<void> {
  using queue = cluster.queue<{ id: number }>("audit");
  queue.feed(poll(() => [{ id: 1 }], { key: "id", everyMs: 100 }));
  // @ts-expect-error -- a row must fit its feed
  source<{ id: number }>({ key: "id" }).put({ id: "one" });
  for await (const work of queue) {
    // @ts-expect-error -- `using` could not tell that its block threw
    work satisfies Disposable;
    await work.run(({ events }) => events.map((event) => event.object.id.toFixed()));
  }
}

export async function testing(): Promise<number[]> {
  await using fake = new FakeCluster();
  await queueing(await fake.connect());
  await fake.load("crd.yaml", { apiVersion: "v1", kind: "Namespace", metadata: { name: "a" } });
  fake.disconnected({ expireHistory: true }).close();
  fake.fail("patch", "deployments.apps", { status: 409 });
  // @ts-expect-error -- time is a number
  await fake.advance("5m");
  await fake.settle();
  return fake.takeRequests().map((request) => request.status);
}

export async function applying(cluster: Cluster, ctx: Context): Promise<unknown[]> {
  // @ts-expect-error -- a Deployment has no such field
  await ctx.apply<V1Deployment>({ sepc: 1 });
  // @ts-expect-error -- nor deep within
  await ctx.create<V1Deployment>({ spec: { selector: {}, template: { sepc: {} } } });
  const untyped = await ctx.apply({ kind: "Deployment" });

  const watched = cluster.watch<V1Deployment>("deployments.apps").list()[0]!;
  const copy: V1Deployment = { spec: { selector: {}, template: watched.spec!.template } };
  const { spec } = cluster.watch<V1StatefulSet>("statefulsets.apps").list()[0]!;
  const cron = cluster.watch<V1CronJob>("cronjobs.batch").list()[0]!;
  const job: V1Job = cron.spec!.jobTemplate;
  await ctx.apply<V1Deployment>(watched);
  await ctx.apply<V1Deployment>({
    metadata: watched.metadata,
    status: { conditions: [{ type: "A", status: "True", lastUpdateTime: new Date() }] },
  });

  const applied = await ctx.apply<V1Deployment>(copy);
  const found = await ctx.get<V1Pod>("pods", "web-0");
  const patched = await ctx.patch<V1Pod>("pods", "web-0", {});
  return [
    job,
    untyped.status.replicas,
    untyped.metadata.uid satisfies string,
    spec!.template satisfies V1PodTemplateSpec,
    spec!.template.metadata?.labels?.app satisfies string | undefined,
    applied.metadata?.creationTimestamp satisfies string | undefined,
    found?.status?.startTime satisfies string | undefined,
    patched.status?.startTime satisfies string | undefined,
  ];
}

export function generic<T extends object>(resource: Resource<T>, name: string): Promise<Plain<T>> {
  return resource.get(name);
}

const Database = kind("example.com/v1", "Database", {
  schema: z.object({
    spec: z.object({
      size: z.int().default(1),
      since: z.coerce.date().optional(),
      template: z.custom<Plain<V1PodTemplateSpec>>().optional(),
    }),
    status: z.object({ ready: z.int(), phase: z.string() }).optional(),
  }),
});
const Deployment = kind<V1Deployment>("apps/v1", "Deployment");

export async function modelling(cluster: Cluster, fake: FakeCluster): Promise<unknown[]> {
  const Note = kind<{ spec: { at: Date } }>("example.com/v1", "Note", {
    schema: { type: "object" },
  });
  await fake.load(crd(Database), crd(Note));
  const databases = cluster.resource(Database);
  const made: ModelOf<typeof Database> = await databases.create({
    metadata: { name: "a" },
    spec: {},
  });
  await databases.replace(made);
  await databases.modify("a", (it) => it.spec.since?.getTime());
  await databases.patch("a", { spec: { since: null }, metadata: { labels: { a: null } } });
  await databases.patch("a", [{ op: "remove", path: "/spec/size" }], { type: "json" });
  // @ts-expect-error -- a size is a number
  await databases.apply({ metadata: { name: "a" }, spec: { size: "1" } });
  // @ts-expect-error -- a patch is checked too
  await databases.patch("a", { spec: { sise: 1 } });

  cluster.controller(cluster.watch(Database)).reconcile(async ({ metadata, spec }, ctx) => {
    const body = {
      metadata: { name: metadata.name },
      spec: { selector: {}, template: spec.template ?? {} },
    };
    const { status } = await ctx.apply(Deployment, body satisfies V1Deployment);
    await ctx.apply(Deployment, {} as V1Deployment);
    (await ctx.status(Database, { ready: status?.readyReplicas })).spec.size.toFixed();
    (await ctx.get(Database, "other"))?.spec.since?.getTime();
    (await ctx.patch(Deployment, "a", { spec: { replicas: 2 } })).metadata.uid.trim();
    await ctx.delete(Deployment, "a");
    // @ts-expect-error -- a Deployment has no such field
    await ctx.apply(Deployment, { metadata, sepc: 1 });
    // @ts-expect-error -- nor has the status
    await ctx.status(Database, { raedy: 1 });
    // @ts-expect-error -- nor has the model
    console.log(spec.sise);
  });
  return [
    cluster.watch(Note).list()[0]?.spec.at satisfies string | undefined,
    cluster.watch(kind("v1", "Pod")).list()[0]?.spec.nodeName,
  ];
}
