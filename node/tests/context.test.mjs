// A context's writes reach the object that was meant, in each of their forms.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  captureLog,
  configMap,
  customKind,
  firstReconcile,
  reconcileOnce,
  sandbox,
} from "./support.mjs";

/** Runs `handler` once, for a custom object that stores anything. */
async function reconcileCustom(t, handler) {
  const box = await sandbox(t);
  const { resource, watch, type } = await customKind(box, "Gadget");
  await resource.create({ ...type, metadata: { name: "a" } });
  return firstReconcile(box.cluster, watch(), handler);
}

test("a patch alone goes to the object that it names, else to the primary", async (t) => {
  const box = await sandbox(t);
  await box.maps.create(configMap("other"));
  await reconcileOnce(box, async (_, ctx) => {
    await ctx.patch({ data: { a: "1" } });
    await ctx.patch({ data: { b: "2" } }, {});
    await ctx.patch({ data: { c: "3" } }, undefined);
    await ctx.patch([{ op: "add", path: "/data/d", value: "4" }], { type: "json" });
    await ctx.patch({ data: { never: "5" } }, { dryRun: true });
    await ctx.patch(configMap("other", { e: "6" }));
    await ctx.patch(configMap("other", { f: "7" }), { type: "strategic", signal: ctx.signal });
    await assert.rejects(ctx.patch({ data: {} }, { dryrun: true }), /dryrun/);
  });
  assert.deepEqual((await box.maps.get("primary")).data, { a: "1", b: "2", c: "3", d: "4" });
  assert.deepEqual((await box.maps.get("other")).data, { e: "6", f: "7" });
});

test("a patch of an object may look like options, or be empty", (t) =>
  reconcileCustom(t, async (gadget, ctx) => {
    const { apiVersion, kind } = gadget;
    const described = { apiVersion, kind, metadata: { name: "a" }, spec: { unsent: true } };
    assert.equal((await ctx.patch(gadget, { type: "json" })).type, "json");
    assert.equal((await ctx.patch(gadget, { namespace: "b" })).namespace, "b");
    assert.equal((await ctx.patch(described, { type: "Opaque" })).type, "Opaque");
    assert.equal((await ctx.patch(gadget, { dryRun: true }, {})).dryRun, true);
    assert.equal((await ctx.patch(described, {})).spec, undefined);
    await assert.rejects(ctx.patch(gadget, undefined), { kind: "invalid" });
  }));

test("undefined clears a status field, and replace drops what is not given", (t) =>
  reconcileCustom(t, async (_, ctx) => {
    const status = async (...args) => (await ctx.status(...args)).status;
    await status({ error: "bad", pods: { a: 1, b: 2, c: 3 }, kept: true });
    const list = [{ name: "a", note: undefined }];
    assert.deepEqual(await status({ error: undefined, pods: { a: undefined }, list }), {
      pods: { b: 2, c: 3 },
      kept: true,
      list: [{ name: "a" }],
    });
    const exact = { pods: { c: 4, d: undefined }, list: undefined };
    assert.deepEqual(await status(exact, { replace: true }), { pods: { c: 4 }, kept: true });
    await status({ kept: false }, { dryRun: true, fieldValidation: "warn" });
    assert.equal((await status({})).kept, true);
  }));

test("an apply takes over a user's object only with adopt", async (t) => {
  const box = await sandbox(t);
  await box.maps.create(configMap("db", { word: "theirs" }));
  await reconcileOnce(box, async (primary, ctx) => {
    const child = configMap("db", { word: "ours" });
    await assert.rejects(ctx.apply(child), { kind: "conflict", message: /adopt/ });
    assert.equal((await box.maps.get("db")).data.word, "theirs");
    const { data, metadata } = await ctx.apply(child, { adopt: true });
    assert.deepEqual([data.word, metadata.ownerReferences[0].uid], ["ours", primary.metadata.uid]);
  });
});

test("an apply drops the keys of a manager that the controller replaces", async (t) => {
  const box = await sandbox(t);
  const handler = async ({ apiVersion, kind, metadata: { name, uid } }, ctx) => {
    const ownerReferences = [{ apiVersion, kind, name, uid, controller: true }];
    const child = { metadata: { name: "child", ownerReferences }, data: { a: "1", b: "2" } };
    await box.maps.create(child, { fieldManager: "kopf" });
    return ctx.apply(configMap("child", { a: "1" }));
  };
  const child = await reconcileOnce(box, handler, { name: "db", replaces: ["kopf"] });
  assert.deepEqual(child.data, { a: "1" });
});

test("a write that was given an object spares a later one of its name", async (t) => {
  const box = await sandbox(t);
  await reconcileOnce(box, async (_, ctx) => {
    const first = await box.maps.create(configMap("a"));
    await box.maps.delete("a");
    await box.maps.create(configMap("a", { n: "second" }));
    await assert.rejects(ctx.patch(first, { data: { n: "lost" } }), { kind: "not_found" });
    await ctx.delete(first);
  });
  assert.deepEqual((await box.maps.get("a")).data, { n: "second" });
});

test("a reconcile whose primary is gone ends with no error in the log", async (t) => {
  const [box, lines] = [await sandbox(t), captureLog(t)];
  const handler = async (_, ctx) => {
    await box.maps.delete("primary");
    await ctx.patch({ data: { n: "1" } });
  };
  await assert.rejects(reconcileOnce(box, handler), { kind: "not_found" });
  assert.deepEqual(
    lines.filter((it) => it.includes("failed")),
    [],
  );

  const other = (_, ctx) => ctx.patch("configmaps", "absent", { data: { n: "1" } });
  await assert.rejects(reconcileOnce(box, other), { kind: "not_found" });
  assert.equal(lines.filter((it) => it.includes("failed on attempt 1")).length, 1);
});
