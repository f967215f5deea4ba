// The life of a process that uses the package. Each program's text runs in a child.

import assert from "node:assert/strict";
import { test } from "node:test";

import { configMap, kubeconfig, program, sandbox, script } from "./support.mjs";

const quietly = (stdout, end = 0) => ({ stdout, stderr: "", end });

/** Reads events that never stop coming, and calls `then` once they flow. */
async function flood({ connect, poll }, kubeconfig, then) {
  const cluster = await connect({ kubeconfig });
  const namespaces = cluster.watch("namespaces");
  await namespaces.synced();
  poll(() => [{ id: "now", at: Math.random() }], { key: "id", everyMs: 1 }).onEvent(() => {});
  const events = namespaces.subscribe({ resyncMs: 1 });
  for (let count = 0; await events.take(); count++) if (count === 50) then();
}

const flooding = (then) =>
  `(${flood})(require("deckwatch"), ${JSON.stringify(kubeconfig)}, ${then})`;

test("a program exits once it closes its cluster, whatever was open", async (t) => {
  const { namespace } = await sandbox(t);
  const main = async ({ connect }, { kubeconfig, namespace }) => {
    const cluster = await connect({ kubeconfig });
    const maps = cluster.watch("configmaps", { namespace });
    const queue = cluster.queue("idle");
    queue.feed(maps, { when: () => true });
    maps.subscribe();
    maps.onEvent(() => {});
    await cluster.leader(`${namespace}/lease`);
    const controller = cluster.controller(maps).reconcile(() => {});
    const waits = [queue.next(), maps.subscribe().next(), cluster.run(controller)];
    await maps.synced();
    await cluster.close();
    await Promise.all(waits);
    console.log("closed");
  };
  assert.deepEqual(await program(t, main, { namespace }).ended, quietly("closed\n"));
});

test("watches alone, and loops that were left or failed, do not hold a program", async (t) => {
  const main = async ({ connect, poll }, { kubeconfig }) => {
    const cluster = await connect({ kubeconfig });
    const namespaces = cluster.watch("namespaces", { decode: (it) => it, onInvalid() {} });
    await poll(() => [], { key: "id", everyMs: 10 }).synced();
    for await (const event of namespaces.subscribe()) if (event) break;
    try {
      for await (const event of cluster.watch("nonesuch").subscribe()) console.log(event);
    } catch (error) {
      console.log(error.kind);
    }
  };
  const { stdout, end } = await program(t, main).ended;
  assert.deepEqual([stdout, end], ["not_found\n", 0]);
});

test("an open subscription alone keeps a program alive, through a collection", async (t) => {
  const { namespace, maps } = await sandbox(t);
  const main = async ({ connect }, { kubeconfig, namespace }) => {
    const watch = (await connect({ kubeconfig })).watch("configmaps", { namespace });
    const listener = watch.onEvent((event) => {
      console.log(event.object.metadata.name);
      listener.close();
    });
    await watch.synced();
    setImmediate(() => {
      globalThis.gc();
      console.log("idle");
    });
  };
  const { says, ended } = program(t, main, { namespace });
  await says("idle");
  await maps.create(configMap("late"));
  assert.deepEqual(await ended, quietly("idle\nlate\n"));
});

test("process.exit while events flow is clean", async (t) => {
  assert.deepEqual(await script(t, flooding("() => process.exit(7)")).ended, quietly("", 7));
});

test("Ctrl-C while events flow ends the program", async (t) => {
  const { child, says, ended } = script(t, flooding("() => console.log('flowing')"));
  await says("flowing");
  child.kill("SIGINT");
  assert.deepEqual(await ended, quietly("flowing\n", "SIGINT"));
});

test("handles that are dropped are collected, and stop their work", async (t) => {
  const main = async ({ connect, poll }, { kubeconfig }) => {
    const cluster = await connect({ kubeconfig });
    const { signal } = new AbortController();
    const use = async () => {
      const watch = cluster.watch("namespaces");
      const [events, fetch, handler] = [watch.subscribe({ signal }), () => [], () => {}];
      await events.take({ signal });
      events.close();
      await poll(fetch, { key: "id", everyMs: 1 }).synced({ signal });
      const controller = cluster.controller(watch).reconcile(handler);
      await cluster.run(controller, { signal: AbortSignal.abort() });
      return [watch, events, fetch, handler].map((it) => new WeakRef(it));
    };
    const handles = await use();
    const isServed = () => cluster.explain().some((it) => it.handles.length > 0);
    do {
      await new Promise((resolve) => setTimeout(resolve, 10));
      globalThis.gc();
    } while (isServed() || handles.some((it) => it.deref()));
    console.log("collected", signal.aborted);
  };
  assert.deepEqual(await program(t, main).ended, quietly("collected false\n"));
});

for (const [where, prelude] of [
  ["the main thread uses the addon too", "require('deckwatch')"],
  ["only workers load the addon", ""],
]) {
  test(`workers can be terminated mid-stream when ${where}`, async (t) => {
    const main = async ({ Worker }, { once }, text) => {
      for (let round = 0; round < 4; round++) {
        const worker = new Worker(text, { eval: true });
        await once(worker, "message");
        await worker.terminate();
      }
      console.log("alive");
    };
    const report = () => require("node:worker_threads").parentPort.postMessage(0);
    const text = JSON.stringify(flooding(report));
    const run = `(${main})(require("node:worker_threads"), require("node:events"), ${text})`;
    assert.deepEqual(await script(t, `${prelude}; ${run}`).ended, quietly("alive\n"));
  });
}

test("SIGTERM ends a run with signals after its reconcile, and frees the Lease", async (t) => {
  const { cluster, namespace, maps } = await sandbox(t);
  await maps.create(configMap("a"));
  const main = async ({ connect }, { kubeconfig, namespace }) => {
    const cluster = await connect({ kubeconfig });
    const controller = cluster.controller(cluster.watch("configmaps", { namespace }));
    controller.reconcile(async (_, ctx) => {
      const signalled = new Promise((resolve) => process.once("SIGTERM", resolve));
      console.log("working");
      await signalled;
      await ctx.event("Drained", "after the signal");
      console.log("drained");
    });
    await cluster.run(controller, { signals: true, lease: `${namespace}/lease` });
    console.log(process.listenerCount("SIGTERM") + process.listenerCount("SIGINT"));
  };
  const { child, says, ended } = program(t, main, { namespace });
  await says("working");
  child.kill("SIGTERM");
  assert.deepEqual(await ended, quietly("working\ndrained\n0\n"));
  assert.ok(!(await cluster.resource("leases", { namespace }).get("lease")).spec.holderIdentity);
});

test("a worker that asks for signals is refused", async (t) => {
  const main = async ({ connect }, kubeconfig) => {
    const cluster = await connect({ kubeconfig });
    const controller = cluster.controller(cluster.watch("namespaces")).reconcile(() => {});
    await cluster.run(controller, { signals: true }).catch((it) => console.log(it.message));
  };
  const text = JSON.stringify(`(${main})(require("deckwatch"), ${JSON.stringify(kubeconfig)})`);
  const { ended } = script(
    t,
    `new (require("node:worker_threads").Worker)(${text}, { eval: true })`,
  );
  assert.match((await ended).stdout, /only the main thread/);
});

test("a cause that cannot be shown does not end a program with the default logger", async (t) => {
  const main = ({ source }) => {
    const feed = source({ key: "id" });
    feed.put({ id: "a" });
    feed.watch().onEvent(() => {
      feed.close();
      const unshowable = {
        [Symbol.for("nodejs.util.inspect.custom")]() {
          throw unshowable;
        },
      };
      throw unshowable;
    });
  };
  const { stderr, end } = await program(t, main).ended;
  assert.equal(end, 0);
  assert.match(stderr, /^deckwatch: the onEvent callback failed on added a/);
});
