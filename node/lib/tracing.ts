// Replays a handler's span, as the core describes it, to the program's OpenTelemetry.

import type * as OpenTelemetry from "@opentelemetry/api";

import { log } from "./logger";
import type * as addon from "./native";

/** Where any copy of the API 1.x keeps what the program has registered. */
const REGISTERED = Symbol.for("opentelemetry.js.api.1");

interface SpanRecord {
  name: string;
  attributes: OpenTelemetry.Attributes;
  error: string | null;
  /** In microseconds since 1970. */
  start: number;
  end: number;
  children: SpanRecord[];
}

/** @internal */
export type Failure = [type?: string, errorKind?: string, publicMessage?: string];

/** It is `null` if it cannot be loaded. */
let loaded: typeof OpenTelemetry | null | undefined;

function apiIfSetUp(): typeof OpenTelemetry | null {
  if (!(globalThis as { [REGISTERED]?: { trace?: unknown } })[REGISTERED]?.trace) return null;
  if (loaded !== undefined) return loaded;
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- an optional peer
    return (loaded = require("@opentelemetry/api") as typeof OpenTelemetry);
  } catch {
    log("warn", "reconciles are not traced: install @opentelemetry/api beside deckwatch");
    return (loaded = null);
  }
}

/**
 * A handler's span, if the program has registered a tracer provider.
 * @internal
 */
export class HandlerSpan {
  private readonly tracer: OpenTelemetry.Tracer;
  private readonly span: OpenTelemetry.Span;

  static start(context: addon.Context): HandlerSpan | undefined {
    const api = apiIfSetUp();
    const start = api && context.span();
    return start ? new HandlerSpan(api, context, JSON.parse(start) as SpanRecord) : undefined;
  }

  private constructor(
    private readonly api: typeof OpenTelemetry,
    private readonly context: addon.Context,
    { name, attributes }: SpanRecord,
  ) {
    this.tracer = api.trace.getTracer("deckwatch");
    // A root: whatever was active when the run began would make one trace without end.
    this.span = this.tracer.startSpan(name, { attributes, root: true });
    if (this.span.isRecording()) context.recordRequests();
  }

  around(call: () => unknown): unknown {
    const { context, trace } = this.api;
    return context.with(trace.setSpan(context.active(), this.span), call);
  }

  end([type, errorKind, publicMessage]: Failure): void {
    if (this.span.isRecording()) {
      const ended = this.context.endedSpan(type, errorKind, publicMessage);
      this.replay(this.span, JSON.parse(ended) as SpanRecord);
    }
    this.span.end();
  }

  private replay(span: OpenTelemetry.Span, { attributes, error, children }: SpanRecord): void {
    const { ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } = this.api;
    span.setAttributes(attributes);
    if (error !== null) span.setStatus({ code: SpanStatusCode.ERROR, message: error });
    for (const it of children) {
      const options = { kind: SpanKind.CLIENT, startTime: it.start / 1000 };
      const child = this.tracer.startSpan(it.name, options, trace.setSpan(ROOT_CONTEXT, span));
      this.replay(child, it);
      child.end(it.end / 1000);
    }
  }
}
