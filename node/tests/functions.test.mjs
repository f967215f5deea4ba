// A function of the user's may throw or reject with anything. The runner fails a test whose
// rejection is unhandled.

import assert from "node:assert/strict";
import { test } from "node:test";

import { poll, setLogger } from "deckwatch";

import { captureLog, configMap, feedOf, sandbox, until } from "./support.mjs";

const revoked = Proxy.revocable({}, {});
revoked.revoke();
const THROWN = [
  new Error("x"),
  undefined,
  null,
  "x",
  Symbol("x"),
  Object.create(null),
  revoked.proxy,
];
const FAILURES = THROWN.flatMap((thrown) => [
  () => {
    throw thrown;
  },
  () => Promise.reject(thrown),
]);
const IDS = FAILURES.map((_, at) => String(at));

/** Fails in each way once, and then is `afterwards`. */
function failing(afterwards = () => {}) {
  const left = [...FAILURES];
  return (...args) => (left.shift() ?? afterwards)(...args);
}

const count = (lines, words) => lines.filter((it) => it.includes(words)).length;

test("an onEvent callback that fails is logged, and hears the next event", async (t) => {
  const [lines, feed] = [captureLog(t), feedOf(t, ...IDS, "last")];
  const last = await new Promise((resolve) => feed.watch().onEvent(failing(resolve)));
  assert.deepEqual([last.key, count(lines, "callback failed")], ["last", IDS.length]);
});

test("a decode, onInvalid or groupBy function that fails leaves its object out", async (t) => {
  const [lines, feed] = [captureLog(t), feedOf(t, ...IDS)];
  const decode = (row) => FAILURES[row.id]();
  assert.deepEqual(feed.watch({ decode, onInvalid: failing() }).list(), []);
  assert.equal(feed.watch().groupBy(decode).size, 0);
  await until(() => count(lines, "onInvalid for") === IDS.length);
  assert.equal(count(lines, "groupBy"), IDS.length);
});

test("a fetch that fails is tried again", async (t) => {
  captureLog(t);
  const watches = FAILURES.map((failure) => {
    const answers = [failure];
    return poll(() => (answers.pop() ?? (() => [{ id: 1 }]))(), { key: "id", everyMs: 5 });
  });
  await until(() => watches.every((it) => it.health.state === "live" && it.size === 1));
  for (const watch of watches) watch.close();
});

test("a when that fails lets its event pass", async (t) => {
  const [lines, queue] = [captureLog(t), (await sandbox(t)).cluster.queue("filtered")];
  const watch = feedOf(t, ...IDS, "refused").watch();
  queue.feed(watch, { when: (event) => FAILURES[event.key]?.() });
  await until(() => queue.size === IDS.length);
  assert.equal(count(lines, "`when` failed"), IDS.length);
});

test("Work.run logs a failure and retries the key", async (t) => {
  const [lines, { cluster }] = [captureLog(t), await sandbox(t)];
  const queue = cluster.queue("retried", { backoffMs: 1, maxBackoffMs: 1 });
  const body = failing((work) => (queue.close(), lines.push(`done at ${work.attempt}`)));
  queue.add("key");
  for await (const work of queue) await work.run(body);
  assert.equal(count(lines, "at key failed"), IDS.length);
  assert.ok(lines.includes(`done at ${IDS.length + 1}`));
});

test("a handler that fails is retried, and a map that fails is logged", async (t) => {
  const [lines, { cluster, maps, watch }] = [captureLog(t), await sandbox(t)];
  await maps.create(configMap("a"));
  let attempt;
  const controller = cluster
    .controller(watch(), { backoffMs: 1, maxBackoffMs: 1 })
    .watches(feedOf(t, ...IDS).watch(), { map: failing() })
    .reconcile(failing((_, ctx) => (attempt ??= ctx.attempt)));
  const running = cluster.run(controller);
  await until(() => attempt && count(lines, "`map` failed") === IDS.length);
  assert.deepEqual([attempt, count(lines, "failed on attempt")], [IDS.length + 1, IDS.length]);
  await cluster.close();
  await running;
});

test("a logger that fails is reported on stderr, and stops nothing", async (t) => {
  const stderr = t.mock.method(console, "error", () => {});
  setLogger({ error: failing() });
  t.after(() => setLogger());
  const watch = feedOf(t, ...IDS).watch();
  watch.onEvent(() => assert.fail());
  const reports = () => stderr.mock.calls.map((it) => it.arguments[1]);
  await until(() => count(reports(), "the logger failed") === IDS.length);
});

test("the core's lines reach a logger's methods, with the logger as this", async (t) => {
  const logger = {
    lines: [],
    warn(line) {
      this.lines.push(line);
    },
  };
  setLogger(logger);
  t.after(() => setLogger());
  const watch = poll(() => Promise.reject(new Error("no database")), { key: "id", everyMs: 5 });
  t.after(() => watch.close());
  await until(() => count(logger.lines, "no database"));
});
