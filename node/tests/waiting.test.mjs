// Aborts, time-outs and sharing the event loop.

import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";

import { NotLeaderError, source, TimeoutError } from "deckwatch";

import { captureLog, configMap, feedOf, sandbox, until } from "./support.mjs";

test("an abort just as an event arrives loses none", async (t) => {
  const feed = feedOf(t);
  const events = feed.watch().subscribe();
  const delays = [(it) => it(), queueMicrotask, process.nextTick, setImmediate];
  let aborted = 0;
  for (let id = 0; id < 400; id++) {
    const stop = new AbortController();
    const taking = events.take({ signal: stop.signal });
    delays[id % 4](() => feed.put({ id }));
    delays[(id >> 2) % 4](() => stop.abort());
    const event = await taking.catch(() => (aborted++, events.take({ timeoutMs: 5000 })));
    assert.equal(event.object.id, id);
  }
  assert.ok(aborted > 0);
});

test("everything that waits rejects with its signal's reason, and forgets the signal", async (t) => {
  const { cluster, namespace, maps } = await sandbox(t);
  await cluster.leader(`${namespace}/taken`);
  const [stop, reason] = [new AbortController(), new Error("enough")];
  const [{ signal }, silent] = [stop, source({ key: "id" }).watch()];
  t.after(() => silent.close());
  const waits = () => [
    silent.synced({ signal }),
    silent.subscribe({ signal }).next(),
    silent.subscribe().take({ signal }),
    cluster.queue("idle").next({ signal }),
    cluster.leader(`${namespace}/taken`, { signal }),
    ...["get", "delete"].map((verb) => maps[verb]("a", { signal })),
    ...["create", "replace", "apply"].map((verb) => maps[verb](configMap("a"), { signal })),
    maps.list({ signal }),
    maps.patch("a", {}, { signal }),
    maps.modify("a", () => {}, { signal }),
  ];
  const begun = waits();
  // More than ten would make Node warn of a leak.
  assert.equal(getEventListeners(signal, "abort").length, 1);
  stop.abort(reason);
  for (const outcome of await Promise.allSettled([...begun, ...waits()])) {
    assert.equal(outcome.reason, reason);
  }
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});

test("a wait that times out is a TimeoutError, and the next read goes on", async (t) => {
  const { cluster } = await sandbox(t);
  const feed = source({ key: "id" });
  t.after(() => feed.close());
  const watch = feed.watch();
  const events = watch.subscribe();
  await assert.rejects(watch.synced({ timeoutMs: 10 }), TimeoutError);
  await assert.rejects(events.next({ timeoutMs: 10 }), TimeoutError);
  await assert.rejects(cluster.queue("idle").take({ timeoutMs: 0 }), TimeoutError);
  feed.put({ id: "a" });
  assert.equal((await events.take({ timeoutMs: Infinity })).key, "a");
});

test("a listener stops quietly when its signal's reason is one of our errors", async (t) => {
  const [lines, feed, stop, heard] = [captureLog(t), feedOf(t, "a"), new AbortController(), []];
  const watch = feed.watch();
  watch.onEvent((event) => heard.push(event.key), { signal: stop.signal });
  await until(() => heard.length > 0);
  stop.abort(new NotLeaderError("deposed"));
  const later = watch.subscribe({ initial: false });
  feed.put({ id: "b" });
  await later.take();
  await new Promise(setImmediate);
  assert.deepEqual([heard, lines.filter((it) => it.includes("onEvent"))], [["a"], []]);
});

test("a listener that waits out an unknown kind still hears its signal", async (t) => {
  const { cluster } = await sandbox(t);
  const [lines, { signal }] = [captureLog(t), new AbortController()];
  const listener = cluster.watch("nonesuch").onEvent(() => {}, { signal });
  await until(() => lines.some((it) => it.includes("gets no events")));
  assert.equal(getEventListeners(signal, "abort").length, 1);
  listener.close();
  await until(() => getEventListeners(signal, "abort").length === 0);
});

test("a subscription that is never empty lets timers run", async (t) => {
  const feed = feedOf(t, 0);
  let fired = false;
  setTimeout(() => (fired = true), 20);
  for await (const { object } of feed.watch().subscribe()) {
    if (fired || object.id === 50_000) break;
    feed.put({ id: object.id + 1 });
  }
  assert.ok(fired);
});

test("two listeners that keep waking each other let timers run", async (t) => {
  const feeds = [feedOf(t), feedOf(t)];
  let [steps, fired] = [0, false];
  const done = new Promise((resolve) => {
    for (const [at, feed] of feeds.entries()) {
      feed.watch().onEvent(() => {
        if (steps === 10) setTimeout(() => (fired = true));
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.5);
        if (fired || ++steps === 100) resolve(fired);
        else feeds[1 - at].put({ id: steps });
      });
    }
  });
  feeds[0].put({ id: 0 });
  assert.ok(await done);
});

test("events flow under a fake clock", { timeout: 10_000 }, async (t) => {
  const feed = feedOf(t);
  const events = feed.watch().subscribe();
  t.mock.timers.enable();
  for (let id = 0; id < 500; id++) {
    feed.put({ id });
    assert.equal((await events.take()).object.id, id);
  }
});
