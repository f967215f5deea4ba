// The fields that @kubernetes/client-node renames reach the server under the API's names.

import assert from "node:assert/strict";
import { test } from "node:test";

import * as k8s from "@kubernetes/client-node";
import { stringify } from "deckwatch";
import { FakeCluster } from "deckwatch/testing";

import { configMap, customKind, firstReconcile, reconcileOnce, sandbox } from "./support.mjs";

const POLICY = { apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy" };

const peers = (app) => [{ podSelector: { matchLabels: { app } } }];
const specFor = (app) => ({ podSelector: {}, ingress: [{ _from: peers(app) }] });
const policy = (name, app) => ({ ...POLICY, metadata: { name }, spec: specFor(app) });
const made = (type, fields) => Object.assign(new type(), fields);

async function admits(written, app) {
  assert.deepEqual((await written).spec.ingress, [{ from: peers(app) }]);
}

async function writeEveryWay(policies, options) {
  await admits(policies.create({ metadata: { name: "a" }, spec: specFor("a") }, options), "a");
  await admits(policies.replace(policy("a", "b"), options), "b");
  await admits(policies.patch("a", { spec: specFor("c") }, options), "c");
  await admits(policies.apply(policy("a", "d"), { ...options, force: true }), "d");
  const edit = (body) => void (body.spec = specFor("e"));
  await admits(policies.modify("a", edit, options), "e");
  for (const [path, value, app] of [
    ["/spec", specFor("f"), "f"],
    ["/spec/ingress/0", { _from: peers("g") }, "g"],
    ["/spec/ingress/0/_from", peers("h"), "h"],
  ]) {
    const steps = [{ op: "replace", path, value }];
    await admits(policies.patch("a", steps, { ...options, type: "json" }), app);
  }
}

for (const fieldValidation of ["strict", "ignore"]) {
  test(`every verb stores a literal's _from as from, with validation ${fieldValidation}`, async (t) => {
    const { cluster, namespace } = await sandbox(t);
    await writeEveryWay(cluster.resource("networkpolicies", { namespace }), { fieldValidation });
  });
}

test("the fake stores _from as from, from a write or a load", async (t) => {
  const fake = new FakeCluster();
  t.after(() => fake.close());
  const policies = (await fake.connect({ name: "tests" })).resource("networkpolicies");
  await writeEveryWay(policies, {});
  await fake.load(policy("loaded", "web"));
  await admits(policies.get("loaded"), "web");
});

test("a body with no kind is renamed under each name of its resource", async (t) => {
  const { cluster, namespace } = await sandbox(t);
  for (const kind of [
    "netpol",
    "NetworkPolicy",
    "networkpolicies.networking",
    "networkpolicies.networking.k8s.io",
    "networkpolicies.v1.networking.k8s.io",
    "networking.k8s.io/v1/NetworkPolicy",
  ]) {
    const body = { metadata: { generateName: "a-" }, spec: specFor("web") };
    await admits(cluster.resource(kind, { namespace }).create(body), "web");
  }
});

test("a context renames in each form of its writes", async (t) => {
  const box = await sandbox(t);
  await reconcileOnce(box, async (_, ctx) => {
    const instance = k8s.loadYaml(stringify(policy("a", "a")));
    assert.ok(instance instanceof k8s.V1NetworkPolicy);
    await admits(ctx.apply(instance), "a");
    await admits(ctx.patch("netpol", "a", { spec: specFor("b") }), "b");
    await admits(ctx.patch(instance, { spec: specFor("c") }), "c");
    await admits(ctx.patch(policy("a", "d")), "d");
    await admits(ctx.create(policy("b", "e")), "e");
  });
  const watch = box.cluster.watch("netpol", { namespace: box.namespace });
  const handler = (_, ctx) => ctx.patch({ spec: specFor("f") });
  await admits(firstReconcile(box.cluster, watch, handler), "f");
});

test("a LimitRange and a CRD's schema are stored under the API's names", async (t) => {
  const { cluster, namespace } = await sandbox(t);
  const limits = [{ type: "Container", _default: { cpu: "1" } }];
  const ranges = cluster.resource("limitranges", { namespace });
  const range = await ranges.create({ metadata: { name: "a" }, spec: { limits } });
  assert.deepEqual(range.spec.limits[0].default, { cpu: "1" });

  const schemaOf = (_default, _enum, open) => {
    const anything = { type: "object", [open]: true, [_default]: { _default: 1, ref: 2 } };
    const items = { type: "string", [_enum]: ["a"] };
    const properties = { _default: anything, ref: { type: "array", items } };
    return { openAPIV3Schema: { type: "object", properties } };
  };
  const schema = schemaOf("_default", "_enum", "x_kubernetes_preserve_unknown_fields");
  const spec = {
    group: "node.example.com",
    scope: "Namespaced",
    names: { plural: "trials", kind: "Trial" },
    versions: [{ name: "v1", served: true, storage: true, schema }],
  };
  const body = { metadata: { name: "trials.node.example.com" }, spec };
  const crd = await cluster.resource("crd").create(body, { dryRun: true });
  const expected = schemaOf("default", "enum", "x-kubernetes-preserve-unknown-fields");
  assert.deepEqual(crd.spec.versions[0].schema, expected);
});

test("a user's own keys stay, while a class instance among them is renamed", async (t) => {
  const box = await sandbox(t);
  const data = { _default: "1", _from: "2", ref: "3" };
  assert.deepEqual((await box.maps.create(configMap("a", data))).data, data);

  const { resource, type } = await customKind(box, "Limit");
  const own = { ...specFor("a"), limits: [{ _default: 1 }] };
  const spec = { ...own, embedded: made(k8s.V1NetworkPolicySpec, { ingress: own.ingress }) };
  const stored = await resource.create({ ...type, metadata: { name: "a" }, spec });
  assert.deepEqual(stored.spec, { ...own, embedded: { ingress: [{ from: peers("a") }] } });
});

test("a field under both of its names is refused", async (t) => {
  const { cluster, namespace } = await sandbox(t);
  const policies = cluster.resource("networkpolicies", { namespace });
  await policies.create(policy("a", "web"));
  const change = (body) => void (body.spec.ingress[0]._from = peers("other"));
  await assert.rejects(policies.modify("a", change), { kind: "invalid", message: /`_from` and/ });
  await admits(policies.get("a"), "web");
});

/** An example of a client-node type with every field, as the package names them and as the API does. */
function example(type, construct, outer = []) {
  const [, list, map] = /^Array<(.*)>$|^\{ \[key: string\]: (.*); \}$/.exec(type) ?? [];
  if (list) return example(list, construct, outer).map((it) => [it]);
  if (map) return example(map, construct, outer).map((it) => ({ _default: it }));
  const attributes = k8s[type]?.attributeTypeMap;
  if (!attributes || outer.filter((it) => it === type).length > 1) return ["leaf", "leaf"];
  const [given, wire] = [construct(type), {}];
  for (const it of attributes) {
    [given[it.name], wire[it.baseName]] = example(it.type, construct, [...outer, type]);
  }
  return [given, wire];
}

test("every renamed field that the package declares is known, in instances and in literals", () => {
  const types = Object.keys(k8s).filter((it) => k8s[it]?.attributeTypeMap);
  const groups = {
    NetworkPolicy: "networking.k8s.io/",
    ResourceSlice: "resource.k8s.io/",
    CustomResourceDefinition: "apiextensions.k8s.io/",
  };
  assert.ok(types.length > 500);
  for (const type of types) {
    const [instance, wire] = example(type, (it) => new k8s[it]());
    assert.deepEqual(JSON.parse(stringify(instance)), wire, type);

    const [, version, kind] = /(V\d+(?:(?:alpha|beta)\d+)?)(\w+)/.exec(type) ?? [];
    // Lists and Status are only read, and have `continue` in their metadata.
    if (!wire.apiVersion || !wire.metadata?.uid) continue;
    const header = { apiVersion: `${groups[kind] ?? ""}${version.toLowerCase()}`, kind };
    const [literal] = example(type, () => ({}));
    const text = stringify({ ...literal, ...header });
    assert.deepEqual(JSON.parse(text), { ...wire, ...header }, type);
  }
});
