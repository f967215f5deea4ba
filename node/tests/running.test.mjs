// A reconcile's context, and elections.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { NotLeaderError } from "deckwatch";

import {
  captureLog,
  configMap,
  election,
  program,
  reconcileOnce,
  sandbox,
  until,
} from "./support.mjs";

test("a context patches and deletes by name or by body, and records events", async (t) => {
  const box = await sandbox(t);
  await reconcileOnce(box, async (primary, ctx) => {
    const [a, b] = [await ctx.create(configMap("a")), await ctx.apply(configMap("b"))];
    await ctx.patch("configmaps", "a", { data: { n: "1" } });
    const patched = await ctx.patch(a, [{ op: "add", path: "/data/m", value: "2" }], {
      type: "json",
    });
    assert.deepEqual(patched.data, { n: "1", m: "2" });
    await ctx.delete("configmaps", "a");
    await ctx.delete(b);
    assert.equal(await ctx.delete(b), undefined);
    await ctx.event("Tidied", "both are gone", { type: "Warning" });
    const signal = AbortSignal.abort("enough");
    await assert.rejects(ctx.delete(primary, { signal }), (it) => it === "enough");
  });
  assert.deepEqual(
    (await box.maps.list()).map((it) => it.metadata.name),
    ["primary"],
  );
  const [event] = await box.cluster.resource("events", { namespace: box.namespace }).list();
  assert.deepEqual([event.reason, event.type], ["Tidied", "Warning"]);
});

test("a handler's signal is aborted at its time-out", async (t) => {
  captureLog(t);
  const handler = async (_, ctx) => (await until(() => ctx.signal.aborted)) && ctx.cancelled;
  assert.equal(await reconcileOnce(await sandbox(t), handler, { timeoutMs: 500 }), true);
});

test("metrics count reconciles under the controller's name", async (t) => {
  const box = await sandbox(t);
  const handler = async () => box.cluster.metrics();
  const during = await reconcileOnce(box, handler, { name: "counted" });
  assert.match(during, /^# TYPE /m);
  assert.match(box.cluster.metrics(), /^\w*reconcile\w*_total\{.*"counted".*\} 1$/m);
});

test("releasing a Lease aborts the leader's signal, and the next one leads", async (t) => {
  const { cluster, namespace } = await sandbox(t);
  const first = await cluster.leader(`${namespace}/lease`);
  const waiting = cluster.leader(`${namespace}/lease`, election);
  assert.deepEqual([first.isLeading, first.signal.aborted], [true, false]);
  await first[Symbol.asyncDispose]();
  assert.deepEqual([first.isLeading, first.signal.aborted], [false, true]);
  assert.ok((await waiting).isLeading);
});

test("a leader whose Lease is taken hears so through its signal", async (t) => {
  captureLog(t);
  const { cluster, namespace } = await sandbox(t);
  const leader = await cluster.leader(`${namespace}/lease`, election);
  const [lost, leases] = [once(leader.signal, "abort"), cluster.resource("leases", { namespace })];
  await leases.patch("lease", { spec: { holderIdentity: "other" } });
  await lost;
  assert.ok(leader.signal.reason instanceof NotLeaderError);
  await leader.release();
  assert.equal((await leases.get("lease")).spec.holderIdentity, "other");
});

test("closing the cluster ends a term", async (t) => {
  const { cluster, namespace } = await sandbox(t);
  const leader = await cluster.leader(`${namespace}/lease`);
  await cluster.close();
  await until(() => leader.signal.aborted);
  assert.equal(leader.isLeading, false);
});

test("a leader whose event loop hangs gives up its Lease", async (t) => {
  const { cluster, namespace } = await sandbox(t);
  const lease = `${namespace}/lease`;
  const main = async ({ connect }, { kubeconfig, lease, election }) => {
    const { readSync } = await import("node:fs");
    const leader = await (await connect({ kubeconfig })).leader(lease, election);
    console.log("hanging");
    readSync(0, Buffer.alloc(1));
    console.log(leader.isLeading);
  };
  const { child, says, ended } = program(t, main, { lease, election });
  await says("hanging");
  await cluster.leader(lease, { ...election, signal: AbortSignal.timeout(20_000) });
  child.stdin.end("!");
  const { stdout, end } = await ended;
  assert.deepEqual([stdout, end], ["hanging\nfalse\n", 0]);
});
