// What is written through a resource is what is stored.

import assert from "node:assert/strict";
import { test } from "node:test";

import { V1MicroTime } from "@kubernetes/client-node";
import { connect } from "deckwatch";
import { FakeCluster } from "deckwatch/testing";
import { z } from "zod";

import { configMap, customKind, kubeconfig, program, sandbox } from "./support.mjs";

const Named = z.object({ name: z.string() });
const Prices = z.object({ metadata: Named, data: z.object({ tea: z.string().optional() }) });

async function modelOf(watch, name) {
  await watch.synced();
  return watch.get(name);
}

test("an unknown field is refused, unless validation is relaxed", async (t) => {
  const { maps } = await sandbox(t);
  const body = { ...configMap("a"), dta: {} };
  await assert.rejects(maps.create(body), { kind: "invalid", message: /dta/ });
  assert.equal((await maps.create(body, { fieldValidation: "ignore" })).metadata.name, "a");
});

test("an apply needs a chosen name, which is its field manager", async (t) => {
  const { maps, namespace } = await sandbox(t);
  const unnamed = await connect({ kubeconfig });
  t.after(() => unnamed.close());
  const refused = unnamed.resource("configmaps", { namespace }).apply(configMap("a"));
  await assert.rejects(refused, { kind: "invalid", message: /name/ });
  const { metadata } = await maps.apply(configMap("a", { n: "1" }));
  assert.equal(metadata.managedFields[0].manager, "node-tests");
});

test("bytes are stored as base64", async (t) => {
  const { cluster, namespace } = await sandbox(t);
  const bytes = Uint8Array.of(0, 255, 254, 7);
  const data = { a: bytes, b: Buffer.from("word"), c: bytes.buffer, d: bytes.subarray(1, 3) };
  const secrets = cluster.resource("secrets", { namespace });
  const stored = await secrets.create({ metadata: { name: "a" }, data });
  assert.deepEqual(stored.data, { a: "AP/+Bw==", b: "d29yZA==", c: "AP/+Bw==", d: "//4=" });
});

test("a Date is stored as a Lease's micro-time, and elsewhere with no empty fraction", async (t) => {
  const box = await sandbox(t);
  const leases = box.cluster.resource("leases", { namespace: box.namespace });
  const [whole, part] = ["2030-01-02T03:04:05Z", "2030-01-02T03:04:05.120Z"];
  const spec = { acquireTime: new Date(whole), renewTime: new Date(part) };
  assert.deepEqual((await leases.create({ metadata: { name: "a" }, spec })).spec, {
    acquireTime: "2030-01-02T03:04:05.000000Z",
    renewTime: "2030-01-02T03:04:05.120000Z",
  });
  for (const renewTime of [new Date(whole), new V1MicroTime(whole)]) {
    const patched = await leases.patch("a", { spec: { renewTime } });
    assert.equal(patched.spec.renewTime, "2030-01-02T03:04:05.000000Z");
  }
  const stored = await box.maps.create(configMap("a", spec));
  assert.deepEqual(stored.data, { acquireTime: whole, renewTime: part });
});

test("modify refuses a part of an object, and ignores a part of the edited body", async (t) => {
  const { maps } = await sandbox(t);
  await maps.create(configMap("a", { n: "1" }));
  const part = () => ({ data: { n: "2" } });
  await assert.rejects(maps.modify("a", part), { kind: "invalid" });
  assert.deepEqual((await maps.get("a")).data, { n: "1" });
  const edited = await maps.modify("a", (body) => Object.assign(body.data, { m: "3" }));
  assert.deepEqual(edited.data, { n: "1", m: "3" });
});

test("a z.object model keeps its stripped fields through replace and modify", async (t) => {
  const { cluster, namespace, maps } = await sandbox(t);
  const metadata = { name: "a", labels: { team: "shop" } };
  await maps.create({ metadata, data: { tea: "3", cake: "4" } });
  const watch = cluster.watch("cm", { namespace, decode: Prices.parse });
  const model = await modelOf(watch, "a");
  watch.close();

  model.data.tea = "2";
  const replaced = await cluster.resource("v1/ConfigMap", { namespace }).replace(model);
  assert.deepEqual(replaced.data, { tea: "2", cake: "4" });
  const modified = await maps.modify("a", (body) => ({ ...Prices.parse(body), data: {} }));
  assert.deepEqual([modified.data, modified.metadata.labels], [{ cake: "4" }, metadata.labels]);
});

test("a whole body can still drop a field that a model of its kind strips", async (t) => {
  const { maps, watch } = await sandbox(t);
  await maps.create(configMap("a", { tea: "3", cake: "4", pie: "5", jam: "6" }));
  await watch({ decode: Prices.parse }).synced();
  const edited = await maps.modify("a", (body) => delete body.data.cake);
  assert.deepEqual(edited.data, { tea: "3", pie: "5", jam: "6" });
  delete edited.data.pie;
  assert.deepEqual((await maps.replace(edited)).data, { tea: "3", jam: "6" });
  await assert.rejects(maps.replace(edited), { kind: "conflict" });
  const returned = await maps.modify("a", (body) => ({ ...body, data: { tea: "3" } }));
  assert.deepEqual(returned.data, { tea: "3" });
});

test("stripped fields stay with their own list item", async (t) => {
  const { resource, watch, type } = await customKind(await sandbox(t), "Route");
  const rules = [
    { name: "admin", backend: "private" },
    { name: "shop", backend: "public" },
  ];
  await resource.create({ ...type, metadata: { name: "a" }, spec: { rules } });
  const Route = z.object({ metadata: Named, spec: z.object({ rules: z.array(Named) }) });
  const model = await modelOf(watch({ decode: Route.parse }), "a");

  const unsure = { ...model, spec: { rules: [{ name: "store" }] } };
  await assert.rejects(resource.replace(unsure), { kind: "invalid", message: /spec\.rules/ });
  model.spec.rules.shift();
  assert.deepEqual((await resource.replace(model)).spec.rules, [rules[1]]);
});

test("a model that no watch made is refused by modify, and erases nothing", async (t) => {
  const { maps } = await sandbox(t);
  await maps.create(configMap("a", { tea: "3", cake: "4" }));
  await assert.rejects(maps.modify("a", Prices.parse), { kind: "invalid" });
  assert.deepEqual((await maps.get("a")).data, { tea: "3", cake: "4" });
});

test("replace reads first only for a kind that is watched with decode", async (t) => {
  const fake = new FakeCluster();
  t.after(() => fake.close());
  const cluster = await fake.connect();
  await fake.load(configMap("a"));
  const verbs = async () => {
    await fake.settle();
    fake.takeRequests();
    await cluster.resource("configmaps").replace(configMap("a"));
    return fake.takeRequests().map((it) => it.verb);
  };
  cluster.watch("secrets", { decode: (it) => it });
  assert.deepEqual(await verbs(), ["update"]);
  cluster.watch("configmaps", { decode: (it) => it });
  assert.deepEqual(await verbs(), ["get", "update"]);
});

test("a cluster lets go of the decode functions of many closed watches", async (t) => {
  const main = async ({ connect }, { kubeconfig }) => {
    const cluster = await connect({ kubeconfig });
    const references = Array.from({ length: 1000 }, () => {
      const decode = (it) => it;
      cluster.watch("configmaps", { namespace: "none", decode }).close();
      return new WeakRef(decode);
    });
    await new Promise(setImmediate);
    globalThis.gc();
    console.log(references.filter((it) => it.deref()).length);
    await cluster.close();
  };
  assert.equal((await program(t, main).ended).stdout, "256\n");
});

test("a turn is not disposable", async (t) => {
  const queue = (await sandbox(t)).cluster.queue("turns");
  queue.add("a");
  const work = await queue.take();
  assert.deepEqual([work[Symbol.dispose], work[Symbol.asyncDispose]], [undefined, undefined]);
});
