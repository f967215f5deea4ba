// Carries out scenario steps with the Node API: see ../README.md.

import { createInterface } from "node:readline";

import {
  DeckwatchError,
  Permanent,
  Requeue,
  Retry,
  Selector,
  source,
  stringify,
  TimeoutError,
} from "deckwatch";
import { FakeCluster } from "deckwatch/testing";

let fake, cluster, outage, held, sources, turns, calls;

const ms = (seconds) => seconds && seconds * 1000;
const labelled = (label) => label && ((event) => label in (event.object.metadata.labels ?? {}));

function sized(object) {
  if (!/^\d+$/.test(object.data.size)) throw new TypeError("the size is no integer");
  return object;
}

function told({ type, key = null, object = null, old = null, initial, missed }) {
  return { type, key, object, old, initial, missed };
}

async function waiting(stream) {
  try {
    return await stream.take({ timeoutMs: 0 });
  } catch (error) {
    if (!(error instanceof TimeoutError)) throw error;
  }
}

const given = (options) =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));

/** Makes the one call that a `context` step asks for. */
function callContext(step, primary, ctx) {
  const { verb, kind, name, target, body, reason, message } = step;
  const { namespace, subresource, owned, adopt, replace, type } = step;
  const [fieldManager, fieldValidation] = [step.field_manager, step.field_validation];
  const options = given({
    namespace,
    subresource,
    owned,
    adopt,
    replace,
    type,
    fieldManager,
    fieldValidation,
  });
  if (verb === "event") return ctx.event(reason, message, options);
  if (verb === "condition") return ctx.condition(type, step.holds, given({ reason, message }));
  const object = target === "primary" ? primary : target && JSON.parse(target);
  if (verb === "prune") {
    if (object) ctx.keep(object);
    return ctx.prune();
  }
  const args = [kind, name, object, body && JSON.parse(body)].filter(Boolean);
  return ctx[verb](...args, ...(Object.keys(options).length > 0 ? [options] : []));
}

function record(controller, handler, object, { key, attempt, causes }) {
  const told = causes.map(({ type, kind = null, key = null }) => ({ type, kind, key }));
  calls.push({ controller, handler, key, attempt, object, causes: told });
}

function fail(handler, { failures = 0, failing = handler, raises, seconds }, ctx) {
  if (ctx.attempt > failures || failing !== handler) return;
  if (raises === "retry") throw new Retry("not yet", { afterMs: ms(seconds) });
  if (raises === "permanent") throw new Permanent("InvalidSpec", "it cannot work");
  throw new Error("the scenario asks for a failure");
}

function daemon(step) {
  const own = fake;
  return async (object, ctx) => {
    try {
      for (;;) {
        record(step.id, "daemon", ctx.latest(), ctx);
        fail("daemon", step, ctx);
        await ctx.sleep(ms(step.daemon));
      }
    } finally {
      if (ctx.cancelled && own === fake) record(step.id, "cancelled", object, ctx);
    }
  };
}

function handler(name, step) {
  const { id, apply, requeue } = step;
  return async (object, ctx) => {
    const { pending } = held[id];
    const asked = pending.get(ctx.key);
    if (pending.delete(ctx.key)) {
      await callContext(asked.step, object, ctx).then(asked.resolve, asked.reject);
      return;
    }
    record(id, name, object, ctx);
    fail(name, step, ctx);
    if (apply) await ctx.apply(JSON.parse(apply));
    if (step.prune) await ctx.prune();
    if (requeue) return new Requeue({ afterMs: ms(requeue) });
  };
}

function closeAll() {
  fake?.close();
  for (const feed of Object.values(sources ?? {})) feed.close();
}

const steps = {
  async start(options) {
    closeAll();
    fake = new FakeCluster();
    cluster = await fake.connect(options);
    [held, sources, turns, calls] = [{}, {}, {}, []];
  },
  load: ({ path }) => fake.load(path),
  disconnect(step) {
    outage = fake.disconnected({ expireHistory: step.expire_history });
  },
  reconnect: () => outage.close(),
  fail: ({ verb, kind, ...options }) => fake.fail(verb, kind, options),
  advance: ({ seconds }) => fake.advance(ms(seconds)),
  settle: ({ allow_failures }) => fake.settle({ allowFailures: allow_failures }),
  failures: () => fake.failures,
  objects: ({ kind }) => fake.objects(kind),
  requests: () => fake.takeRequests(),
  explain: () =>
    cluster.explain().map(({ query, objects, handles }) => {
      return { labels: String(query.labels), objects, handles: handles.length };
    }),
  union: ({ labels, value }) => String(new Selector(labels).union(value)),

  watch({
    id,
    kind,
    strict,
    if_missing: ifMissing,
    shard_by: shardBy,
    namespace_labels: namespaceLabels,
    ...options
  }) {
    const decode = strict ? sized : undefined;
    held[id] = cluster.watch(kind, { ...options, ifMissing, shardBy, namespaceLabels, decode });
  },
  source({ id, key, strict, indexes }) {
    sources[id] = source({ key });
    held[id] = sources[id].watch({ indexes, decode: strict ? sized : undefined });
  },
  put: ({ id, body }) => sources[id].put(JSON.parse(body)),
  reset: ({ id, body }) => sources[id].reset(JSON.parse(body)),
  remove: ({ id, key }) => sources[id].remove(key),
  synced: ({ id }) => held[id].synced(),
  list: ({ id, ...options }) => held[id].list(options),
  get: ({ id, name, namespace }) => held[id].get(name, { namespace }),
  lookup: ({ id, index, value }) => held[id].lookup(index, value),
  size: ({ id }) => held[id].size,
  health: ({ id }) => held[id].health.state,
  subscribe({ id, of, resync, buffer_bytes: bufferBytes, on_lag: onLag, ...options }) {
    held[id] = held[of].subscribe({ ...options, resyncMs: ms(resync), bufferBytes, onLag });
  },
  async next({ id }) {
    const event = await waiting(held[id]);
    return event && told(event);
  },

  write({ verb, kind, namespace, name, body, ...step }) {
    const args = [name, body && JSON.parse(body)].filter(Boolean);
    const options = { fieldManager: step.field_manager, fieldValidation: step.field_validation };
    return cluster.resource(kind, { namespace })[verb](...args, options);
  },
  rewrite: (step) => cluster.resource(step.kind).replace(steps.get(step)),

  queue({ id, backoff }) {
    held[id] = cluster.queue(id, { backoffMs: ms(backoff) });
  },
  add: ({ id, key, seconds }) => held[id].add(key, { afterMs: ms(seconds) }),
  feed: ({ id, of, when }) => held[id].feed(held[of], { when: labelled(when) }),
  async take({ id }) {
    const work = await waiting(held[id]);
    if (!work) return;
    turns[work.key] = work;
    return { key: work.key, attempt: work.attempt, events: work.events.map(told) };
  },
  finish: ({ key, outcome, seconds }) => turns[key][outcome]({ afterMs: ms(seconds) }),

  controller(step) {
    const { id, of, trigger, when, backoff, finalizer, owns, watches, index, map } = step;
    const options = {
      name: step.unnamed ? undefined : id,
      replaces: step.replaces,
      ready: step.ready,
      workers: 1,
      trigger,
      when: labelled(when),
      backoffMs: ms(backoff),
    };
    const controller = cluster.controller(held[of], options).reconcile(handler("reconcile", step));
    if (finalizer) controller.finalize(finalizer, handler("finalize", step));
    if (step.every) controller.every(ms(step.every), handler("timer", step));
    if (step.daemon) controller.daemon(daemon(step));
    if (owns) controller.owns(held[owns]);
    if (watches) {
      controller.watches(held[watches], { index, map: map && ((it) => it.metadata.labels?.[map]) });
    }
    const stopping = new AbortController();
    const { lease, shards } = step;
    held[id] = {
      controller,
      pending: new Map(),
      stopping,
      run: cluster.run(controller, { lease, shards, signal: stopping.signal }),
    };
  },
  context: ({ id, key, ...step }) =>
    new Promise((resolve, reject) => {
      held[id].pending.set(key, { step, resolve, reject });
      held[id].controller.enqueue(key);
    }),
  calls: () => calls.splice(0),
  stop({ id }) {
    held[id].stopping.abort();
    return held[id].run;
  },
  close: ({ id }) => held[id].close(),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { op, ...step } = JSON.parse(line);
  try {
    console.log(stringify({ value: (await steps[op](step)) ?? null }));
  } catch (error) {
    if (!(error instanceof DeckwatchError)) throw error;
    const { kind, status = null, reason = null, message } = error;
    console.log(stringify({ error: { kind, status, reason, message } }));
  }
}
closeAll();
