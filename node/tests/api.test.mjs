// What the package exports, its errors, and the parts that are written in TypeScript.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";

import * as deckwatch from "deckwatch";

import { captureLog, configMap, feedOf, sandbox, until } from "./support.mjs";

const require = createRequire(import.meta.url);

test("import and require give the same names, and no others", () => {
  const kinds = `Closed Config Conflict Deckwatch Failing Forbidden Internal Invalid Lagged NotFound
    NotLeader Timeout Unauthorized Unavailable`.split(/\s+/);
  const others = `Deny Error Monitoring Permanent Query Requeue Retry Selector Webhooks
    connect crd kind poll setLogger source stringify`.split(/\s+/);
  const names = [...kinds.map((it) => `${it}Error`), ...others].sort();
  assert.deepEqual(Object.keys(require("deckwatch")).sort(), names);
  for (const name of names) assert.equal(deckwatch[name], require("deckwatch")[name]);
  assert.deepEqual(Object.keys(require("deckwatch/testing")).sort(), ["FakeCluster", "check"]);
});

test("an error is an instance of its kind's class, with the server's answer", async (t) => {
  const { maps } = await sandbox(t);
  await maps.create(configMap("a"));
  const error = await maps.create(configMap("a")).catch((it) => it);
  for (const type of [deckwatch.ConflictError, deckwatch.DeckwatchError, Error]) {
    assert.ok(error instanceof type);
  }
  const fields = { kind: "conflict", status: 409, reason: "AlreadyExists", retryable: false };
  assert.deepEqual({ ...error }, fields);
  assert.match(error.stack, /^ConflictError: /);
  await assert.rejects(maps.get("b"), deckwatch.NotFoundError);
  await assert.rejects(deckwatch.connect({ kubeconfig: "absent.yaml" }), deckwatch.ConfigError);
});

test("a bad argument is an InvalidError that names it as JavaScript spells it", async (t) => {
  const { cluster, maps, watch } = await sandbox(t);
  const held = watch();
  const controller = cluster.controller(held).reconcile(() => {});
  for (const [call, message] of [
    [() => watch({ metadata_only: true }), /`metadataOnly`/],
    [() => watch({ decode: async () => {} }), /`decode` cannot be async/],
    [() => cluster.watch("pods", "shop"), /one object/],
    [() => cluster.watch(), /a string is needed/],
    [() => held.subscribe({ resync: 5 }), /`resyncMs`/],
    [() => held.subscribe({ signal: new AbortController() }), /`signal`/],
    [() => held.synced({ timeout: 5 }), /`timeout`, expected signal or timeoutMs/],
    [() => held.synced({ timeoutMs: "soon" }), /`timeoutMs`/],
    [() => held.onEvent(), /`callback`/],
    [() => held.groupBy(async () => {}), /`classify` cannot be async/],
    [() => maps.patch("a", {}, { type: "three-way" }), /`type`/],
    [() => cluster.controller("pods"), /a watch is needed/],
    [() => cluster.run(controller, { signal: {} }), /`signal`/],
    [() => cluster.run(controller, { election: { retryPeriodMs: -1 } }), /retryPeriodMs/],
    [() => new deckwatch.Requeue({ afterMs: -1 }), /`afterMs`/],
    [() => deckwatch.poll(() => [], { key: "id" }), /`everyMs`/],
    [() => deckwatch.setLogger(() => {}), /a logger is an object/],
  ]) {
    await assert.rejects(async () => call(), { name: "InvalidError", message }, String(call));
  }
});

for (const symbol of [Symbol.dispose, Symbol.asyncDispose]) {
  test(`${symbol.description} closes each handle, and twice is harmless`, async (t) => {
    const [{ cluster }, feed] = [await sandbox(t), feedOf(t, "a")];
    const [watch, queue] = [feed.watch(), cluster.queue("disposed")];
    const [events, groups] = [watch.subscribe(), watch.groupBy((row) => row.id)];
    for (const [handle, use] of [
      [events, () => events.take()],
      [groups, () => groups.size],
      [watch, () => watch.list()],
      [feed, () => feed.put({ id: "b" })],
      [queue, () => queue.take()],
      [cluster, () => cluster.watch("pods")],
    ]) {
      await handle[symbol]();
      await handle[symbol]();
      await assert.rejects(async () => use(), deckwatch.ClosedError, String(use));
    }
  });
}

test("modify starts again after a conflict, with an edited or a returned body", async (t) => {
  const { maps } = await sandbox(t);
  await maps.create(configMap("a", { n: "0" }));
  const seen = [];
  const edited = await maps.modify("a", async (body) => {
    if (seen.push(body.data.n) === 1) await maps.patch("a", { data: { n: "1" } });
    return (body.data.n += "!");
  });
  assert.deepEqual([seen, edited.data], [["0", "1"], { n: "1!" }]);
  const returned = await maps.modify("a", (body) => ({ ...body, data: { n: "2" } }));
  assert.deepEqual(returned.data, { n: "2" });
  const failure = new Error("mine");
  await assert.rejects(
    maps.modify("a", () => Promise.reject(failure)),
    failure,
  );
});

test("groups follow their objects", (t) => {
  const feed = feedOf(t, "nowhere");
  const groups = feed.watch().groupBy((row) => row.in);
  const ids = () =>
    Object.fromEntries([...groups].map(([it, rows]) => [it, rows.map((row) => row.id)]));
  feed.put({ id: "b", in: ["x", "y"] });
  feed.put({ id: "a", in: "x" });
  assert.deepEqual(ids(), { x: ["a", "b"], y: ["b"] });
  feed.put({ id: "b", in: 7 });
  feed.remove("a");
  assert.deepEqual([groups.keys(), groups.has("x"), groups.get("x")], [[7], false, undefined]);
});

test("changes of groups start whole, and end with the groups", async (t) => {
  const feed = feedOf(t, "a");
  feed.put({ id: "a", in: "x" });
  const [groups, heard] = [feed.watch().groupBy((row) => row.in), []];
  for await (const [group, rows] of groups.changes()) {
    heard.push(`${group}:${rows.map((row) => row.id)}`);
    if (group === "y") groups.close();
    else feed.put({ id: "a", in: "y" });
  }
  assert.deepEqual(heard, ["x:a", "x:", "y:a"]);
});

test("a poll aborts a fetch that takes too long, and then delivers differences", async (t) => {
  captureLog(t);
  let [rows, aborted] = [new Set([{ id: "a" }]), false];
  const fetch = async ({ signal }) => {
    if (!aborted) aborted = await until(() => signal.aborted);
    return rows;
  };
  const watch = deckwatch.poll(fetch, { key: "id", everyMs: 5, timeoutMs: 200 });
  t.after(() => watch.close());
  const events = watch.subscribe();
  assert.deepEqual((await events.take()).object, { id: "a" });
  rows = [];
  assert.equal((await events.take()).type, "deleted");
});
