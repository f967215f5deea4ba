// Kinds with a model, and the CRDs that follow from them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";

import { crd, kind } from "deckwatch";
import { FakeCluster } from "deckwatch/testing";
import { z } from "zod";
import * as mini from "zod/mini";

import { firstReconcile, sandbox, until } from "./support.mjs";

const API = "kinds.example.com/v1";

const Spec = z
  .object({
    size: z.int().min(1).max(9).describe("How many pods."),
    most: z.int().default(5),
    engine: z.enum(["postgres", "mysql"]).default("postgres"),
    owner: z
      .string()
      .regex(/^[a-z]+$/)
      .optional(),
    note: z.string().nullable().optional(),
    tags: z.record(z.string(), z.string()).optional(),
    surge: z.union([z.int(), z.string()]).optional(),
    since: z.coerce.date().optional(),
    until: z.iso.datetime().optional(),
    template: z.custom().optional(),
    ports: z
      .array(z.object({ name: z.string(), port: z.int() }))
      .meta({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"] })
      .optional(),
  })
  .meta({ "x-kubernetes-validations": [{ rule: "self.size <= self.most", message: "too large" }] });

const Database = kind(API, "Database", {
  schema: z.object({ spec: Spec, status: z.object({ ready: z.int().optional() }).optional() }),
  shortNames: ["kdb"],
  columns: [{ name: "Size", jsonPath: ".spec.size" }],
  scale: { specReplicasPath: ".spec.size", statusReplicasPath: ".status.ready" },
});

const database = (name, spec) => ({ metadata: { name }, spec: { size: 1, ...spec } });
const withSpec = (spec) => kind(API, "Database", { schema: z.object({ spec: z.object(spec) }) });

async function installed(t, ...versions) {
  const box = await sandbox(t);
  await box.cluster.resource("customresourcedefinitions").apply(crd(...versions));
  const resource = box.cluster.resource(versions[0], { namespace: box.namespace });
  await until(() => resource.list().catch(() => false));
  const plain = box.cluster.resource(String(versions[0]), { namespace: box.namespace });
  return { ...box, resource, plain };
}

test("the server enforces what a zod schema says", async (t) => {
  const { plain } = await installed(t, Database);
  const port = { name: "a", port: 1 };
  const refused = [
    [{ size: undefined }, /spec\.size: Required/],
    [{ size: 0 }, /spec\.size.*greater than or equal to 1/],
    [{ size: 1.5 }, /spec\.size/],
    [{ size: 6 }, /too large/],
    [{ engine: "dbase" }, /spec\.engine: Unsupported value/],
    [{ owner: "Ann" }, /spec\.owner.*should match/],
    [{ tags: { a: 1 } }, /spec\.tags\.a/],
    [{ surge: true }, /spec\.surge/],
    [{ since: "soon" }, /spec\.since/],
    [{ until: "soon" }, /spec\.until/],
    [{ ports: [port, port] }, /spec\.ports\[1\]: Duplicate value/],
    [{ sise: 1 }, /unknown field "spec\.sise"/],
  ];
  for (const [spec, message] of refused) {
    await assert.rejects(plain.create(database("bad", spec)), { kind: "invalid", message });
  }
  const time = "2030-01-02T03:04:05Z";
  const given = { note: null, surge: "10%", since: time, until: time, template: { any: [1] } };
  const made = await plain.create(database("good", given));
  assert.deepEqual(made.spec, { size: 1, most: 5, engine: "postgres", ...given });
  assert.equal((await plain.patch("good", { spec: { surge: 2 } })).spec.surge, 2);

  const [version] = crd(Database).spec.versions;
  assert.equal(version.additionalPrinterColumns[0].type, "integer");
  const { size } = version.schema.openAPIV3Schema.properties.spec.properties;
  assert.equal(size.description, "How many pods.");
});

test("a resource and a watch give the kind's model, with its metadata", async (t) => {
  const { cluster, namespace, resource } = await installed(t, Database);
  const since = new Date("2030-01-02T03:04:05Z");
  const made = await resource.create(database("a", { since }));
  assert.deepEqual(
    [made.apiVersion, made.kind, made.metadata.namespace],
    [API, "Database", namespace],
  );
  const watch = cluster.watch(Database, { namespace });
  await watch.synced();
  const answers = [
    made,
    await until(() => watch.get("a")),
    await resource.get("a"),
    (await resource.list())[0],
    await resource.replace(made),
    await resource.patch("a", { spec: { size: 2 } }),
    await resource.apply(database("b", { since })),
    await resource.modify("a", (it) => (it.spec.size = it.spec.since.getUTCDate() + 1)),
  ];
  assert.deepEqual(
    answers.map((it) => it.spec.since),
    Array(8).fill(since),
  );
  const scale = await resource.get("a", { subresource: "scale" });
  assert.deepEqual([scale.kind, scale.spec.replicas], ["Scale", 3]);
});

test("a write of a narrower model keeps the fields that it lacks", async (t) => {
  const { cluster, namespace, plain } = await installed(t, Database);
  await plain.create(database("a", { owner: "ann" }));
  const other = (await sandbox(t)).cluster;
  const narrow = other.resource(withSpec({ size: z.int() }), { namespace });
  const model = await narrow.modify("a", (it) => void (it.spec.size = 2));
  assert.deepEqual(model.spec, { size: 2 });
  await narrow.replace({ ...model, spec: { size: 3 } });
  const part = narrow.modify("a", (it) => (it.spec = { size: 4 }));
  await assert.rejects(part, { kind: "invalid", message: /return all of it/ });
  const named = narrow.modify("a", (it) => ({ metadata: { name: "a" }, spec: it.spec }));
  await assert.rejects(named, { kind: "invalid", message: /return all of it/ });
  const { spec } = await cluster.resource(Database, { namespace }).get("a");
  assert.deepEqual([spec.size, spec.owner], [3, "ann"]);

  const wide = cluster.resource(Database, { namespace });
  const noted = await wide.modify("a", (it) => {
    delete it.spec.owner;
    it.spec.note = "x";
  });
  assert.deepEqual([noted.spec.owner, noted.spec.note], [undefined, "x"]);
  delete noted.spec.note;
  assert.deepEqual((await wide.replace(noted)).spec, { size: 3, most: 5, engine: "postgres" });
});

test("a context takes a kind in each call, and answers with its model", async (t) => {
  const { cluster, namespace, resource, maps } = await installed(t, Database);
  const Counter = kind("v1", "ConfigMap", {
    schema: z.object({ data: z.object({ n: z.coerce.number() }) }),
  });
  const counter = (name, n) => ({ metadata: { name }, data: { n } });
  await resource.create(database("main", { since: new Date(0) }));
  const reconcile = async (primary, ctx) => {
    const answers = [
      await ctx.apply(Counter, counter("a", "1")),
      await ctx.create(Counter, counter("b", "2")),
      await ctx.patch(Counter, "a", { data: { n: "3" } }),
      await ctx.get(Counter, "b"),
    ];
    assert.deepEqual(
      answers.map((it) => it.data.n),
      [1, 2, 3, 2],
    );
    assert.equal(answers[0].metadata.ownerReferences[0].uid, primary.metadata.uid);
    const untyped = cluster.resource("configmaps", { namespace });
    await untyped.patch("b", { data: { hidden: "yes" } });
    const replaced = await untyped.replace({ ...(await ctx.get(Counter, "b")), data: { n: "4" } });
    assert.deepEqual(replaced.data, { n: "4", hidden: "yes" });
    await ctx.delete(Counter, "b");
    assert.equal(await ctx.get(Counter, "b"), undefined);

    await ctx.condition("Healthy", true, { reason: "Pinged" });
    await assert.rejects(
      ctx.status(Counter, {}),
      /expected v1\/ConfigMap, but the object is kinds/,
    );
    await assert.rejects(ctx.patch(Counter, { data: {} }), /followed by the object's name/);
    await assert.rejects(ctx.apply(Counter, { kind: "Secret" }), /the object is v1\/Secret/);
    // A child whose body was refused must not be taken for unwanted.
    await assert.rejects(ctx.prune(), /a body could not be written/);
    return ctx.status(Database, { ready: 1 });
  };
  const stop = new AbortController();
  let outcome;
  const controller = cluster
    .controller(cluster.watch(Database, { namespace }), { name: "kinds" })
    .owns(cluster.watch(Counter, { namespace }))
    .reconcile((...args) => (outcome ??= reconcile(...args).finally(() => stop.abort())));
  await cluster.run(controller, { signal: stop.signal });
  const primary = await outcome;
  assert.deepEqual([primary.status, primary.spec.since], [{ ready: 1 }, new Date(0)]);
  assert.deepEqual((await maps.get("a")).data, { n: "3" });
});

test("a misfit's message names the field and never the value", async (t) => {
  const { cluster, namespace, maps } = await sandbox(t);
  const quoting = (object) => ({
    issues: [{ message: object.data.n, path: [{ key: "data" }, "n"] }],
  });
  const schemas = [
    z.object({ data: z.object({ n: z.int({ error: (issue) => issue.input }) }) }),
    { "~standard": { version: 1, vendor: "other", validate: quoting } },
  ];
  const isDiscreet = (error) => {
    assert.match(error.message, /\/a does not fit the model: data\.n: invalid/);
    assert.doesNotMatch(inspect(error), /hunter2/);
    return error.kind === "invalid";
  };
  for (const schema of schemas) {
    const Counter = kind("v1", "ConfigMap", { schema });
    const counters = cluster.resource(Counter, { namespace });
    const made = counters.create({ metadata: { name: "a" }, data: { n: "hunter2" } });
    await assert.rejects(made, isDiscreet);
    await assert.rejects(made, /the server accepted the write/);
    await assert.rejects(counters.get("a"), isDiscreet);
    let heard;
    cluster.watch(Counter, { namespace, onInvalid: (_, error) => (heard = error) });
    assert.ok(isDiscreet(await until(() => heard)));
    await counters.delete("a");
    await assert.rejects(maps.get("a"), { kind: "not_found" });
  }
});

test("plain JSON Schemas give a CRD of several versions", async (t) => {
  const version = (name, field, storage) => {
    const spec = { type: "object", properties: { [field]: { type: "integer", minimum: 1 } } };
    const schema = { type: "object", properties: { spec } };
    return kind(`kinds.example.com/${name}`, "Index", { schema, storage, plural: "indices" });
  };
  const [V1, V2] = [version("v1", "size", true), version("v2", "count")];
  const { cluster, namespace, resource } = await installed(t, V1, V2);
  await assert.rejects(resource.create(database("a", { size: 0 })), /spec\.size/);
  await resource.create(database("a"));
  const later = cluster.watch(V2, { namespace });
  assert.equal(await firstReconcile(cluster, later, async (it) => it.apiVersion), V2.apiVersion);
  assert.equal(crd(V1, V2).metadata.name, "indices.kinds.example.com");
});

test("the fake serves a kind, whose schema may be strict or of zod/mini", async (t) => {
  const schema = mini.strictObject({ spec: mini.object({ size: mini.int() }) });
  assert.throws(() => crd(kind(API, "Small", { schema })), /pass the option `jsonSchema`/);
  const Small = kind(API, "Small", { schema, jsonSchema: mini.toJSONSchema(schema) });
  const fake = new FakeCluster();
  t.after(() => fake.close());
  await fake.load(crd(Small));
  const made = await (await fake.connect()).resource(Small).create(database("a"));
  assert.deepEqual([made.metadata.name, made.spec], ["a", { size: 1 }]);
});

test("what has no CRD, or is no kind, is an error that says why", async (t) => {
  const { cluster } = await sandbox(t);
  const Tree = z.object({ branches: z.array(z.lazy(() => Tree)) });
  const schema = z.object({ spec: Spec });
  const mistakes = [
    [() => crd(withSpec({ tree: Tree })), /spec\.tree\.branches.* is recursive/],
    [
      () => crd(withSpec({ at: z.array(z.date()).optional() })),
      /spec\.at\[\] is a z\.date.*z\.coerce/,
    ],
    [() => crd(withSpec({ seen: z.set(z.string()) })), /spec\.seen is a z\.set/],
    [() => crd(kind(API, "A", { schema: z.object({ status: z.object({}) }) })), /must be optional/],
    [() => crd(kind(API, "A", { schema, external: true })), /has no CRD/],
    [() => crd(kind("apps/v1", "Deployment", { schema })), /has no CRD/],
    [() => crd(kind("networking.k8s.io/v1", "Ingress", { schema })), /has no CRD/],
    [() => crd(kind(API, "A")), /has no CRD/],
    [() => crd(schema), /takes one or more kinds/],
    [() => kind(API, schema), /needs an apiVersion and a name/],
    [() => kind(API, "A", schema), /as an option/],
    [() => kind(API, "A", { schema: schema.parse }), /bad option `schema`/],
    [() => kind(API, "A", { plurals: "as" }), /unknown option `plurals`/],
    [() => kind("Example/v1", "A"), /not an API version/],
    [() => cluster.watch(Database, { decode: schema.parse }), /leave out `decode`/],
  ];
  for (const [mistake, message] of mistakes) assert.throws(mistake, { kind: "invalid", message });
  const described = z.preprocess((it) => new Date(it), z.date()).meta({ type: "string" });
  assert.ok(crd(withSpec({ described })));
});
