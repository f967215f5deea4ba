// What is Node's own in logs and traces. tests/observing has what every language does.

import assert from "node:assert/strict";
import { test } from "node:test";

import { setLogger } from "deckwatch";

import { program, reconcileOnce, sandbox } from "./support.mjs";

test("a logger with no `child` gets a handler's fields after the message", async (t) => {
  const lines = [];
  setLogger({ warn: (...line) => lines.push(line) });
  t.after(() => setLogger());
  const box = await sandbox(t);
  const handler = async (_, ctx) => {
    ctx.log.debug("dropped");
    ctx.log.warn("hello", { size: 1 });
  };
  await reconcileOnce(box, handler, { name: "mine" });
  const [[message, { reconcileId, ...fields }]] = lines;
  assert.equal(message, "hello");
  assert.deepEqual(fields, { controller: "mine", key: `${box.namespace}/primary`, size: 1 });
  assert.match(reconcileId, /^[0-9a-f]{16}$/);
});

test("nothing of OpenTelemetry is loaded for a program that does not", async (t) => {
  const { ended } = program(t, async ({ connect }, { kubeconfig }) => {
    const cluster = await connect({ kubeconfig });
    const stop = new AbortController();
    const controller = cluster.controller(cluster.watch("namespaces"));
    controller.reconcile(() => stop.abort());
    await cluster.run(controller, { signal: stop.signal });
    await cluster.close();
    console.log(Object.keys(require.cache).filter((it) => it.includes("opentelemetry")));
  });
  assert.deepEqual(await ended, { stdout: "[]\n", stderr: "", end: 0 });
});
