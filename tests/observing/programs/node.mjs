// The operator that `test_languages.py` describes.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import { SpanKind, trace } from "@opentelemetry/api";
import { NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { connect, Monitoring, Permanent, Retry, setLogger } from "deckwatch";
import { collectDefaultMetrics, Counter, register } from "prom-client";

const show = (line) => console.log(JSON.stringify(line));
const seconds = ([whole, nanoseconds]) => whole + nanoseconds / 1e9;
const onEnd = (span) =>
  show({
    span: span.name,
    id: span.spanContext().spanId,
    parent: span.parentSpanContext?.spanId ?? null,
    kind: SpanKind[span.kind],
    attributes: span.attributes,
    events: span.events,
    error: span.status.message ?? null,
    start: seconds(span.startTime),
    end: seconds(span.endTime),
  });
new NodeTracerProvider({ spanProcessors: [{ onStart() {}, onEnd }] }).register();
const tracer = trace.getTracer("test");

function logger({ controller, key, reconcileId: id } = {}) {
  const write = (log) => show({ log, fields: { controller, key, id } });
  return { info: write, warn: write, error: write, child: logger };
}
setLogger(logger());

class Broken extends Error {
  name = "Broken";
}

function fail() {
  throw new Broken("private-matter");
}

async function reconcile({ metadata: { name } }, ctx) {
  await sleep(1);
  ctx.log.info("hello");
  tracer.startSpan("own").end();
  if (name === "broken") fail();
  if (name === "retry") throw new Retry("starting", { afterMs: 3_600_000 });
  if (name === "permanent") throw new Permanent("InvalidSpec", "size must be odd");
  await ctx.get("configmaps", "absent");
  await ctx.patch({ data: { seen: "yes" } });
  return { phase: "Ready" };
}

collectDefaultMetrics();
new Counter({ name: "orders_total", help: "Orders taken." }).inc(3);
const monitoring = new Monitoring({ readinessTimeoutMs: 300 })
  .readiness("fine", () => true)
  .readiness("database", async () => false)
  .readiness("queue", fail)
  .readiness("cache", ({ signal }) => once(signal, "abort"))
  .metrics(() => register.metrics())
  .metrics(fail);

const cluster = await connect();
const watch = (speed) =>
  cluster.watch("configmaps", { namespace: cluster.namespace, labels: { speed } });
const seen = cluster
  .controller(watch("quick"), { name: "seen", backoffMs: 120_000 })
  .reconcile(reconcile)
  .every(500, () => {})
  .daemon(() => {});
const hasty = cluster
  .controller(watch("slow"), { name: "hasty", timeoutMs: 200 })
  .reconcile((_, ctx) => once(ctx.signal, "abort"));
await tracer.startActiveSpan("run", () =>
  cluster.run(seen, hasty, monitoring, { serve: process.env.SERVE, signals: true }),
);
await cluster.close();
