// Calls a controller's handlers, and tells the core how each ended.

import { type Call, Callback } from "./calls";
import { Context } from "./context";
import type { Decoders } from "./decoders";
import { DeckwatchError, NotLeaderError } from "./errors";
import { describe, nameOfThrown, requireFunction } from "./functions";
import { logFailure } from "./logger";
import type { Model } from "./model";
import type * as addon from "./native";
import { delayOf, type DelayOptions } from "./queue";
import { type Failure, HandlerSpan } from "./tracing";

/** Returned by a handler that wants another call, whether or not anything changes. */
export class Requeue {
  readonly afterMs: number;

  constructor(options: DelayOptions = {}) {
    this.afterMs = delayOf(options) * 1000;
  }
}

/** A failure that is expected to pass. It is logged in one line, and shows on the object. */
export class Retry extends Error {
  override readonly name = "Retry";
  /** When the handler is called again. By default, with backoff. */
  readonly afterMs: number | undefined;

  constructor(message: string, options: DelayOptions = {}) {
    super(message);
    const seconds = delayOf(options);
    this.afterMs = options.afterMs === undefined ? undefined : seconds * 1000;
  }
}

/** A failure that is not tried again until something changes. It shows on the object. */
export class Permanent extends Error {
  override readonly name = "Permanent";

  /** `reason` is one word in camel case, such as "InvalidSpec". */
  constructor(
    readonly reason: string,
    message = "",
  ) {
    super(message);
  }
}

/**
 * It may return a `Requeue`, or throw a `Retry` or a `Permanent`. Anything else that it throws is
 * logged, and the key is retried with backoff.
 */
export type Handler<T> = (object: T, ctx: Context) => unknown;

/** @internal */
export function handling<T>(handler: Handler<T>, model: Model<T>, decoders: Decoders): Callback {
  requireFunction("handler", handler);
  return new Callback(async (call) => {
    const [row, context] = [call.objects[0] as addon.Row, call.context as addon.Context];
    const fitted = model.fit(...row);
    // The process may have been frozen since the core asked.
    if (context.isCancelled()) throw new NotLeaderError("the call was cancelled before it began");
    if (fitted.length === 0) return call.calls.answerMisfit(call.id);
    const ctx = new Context(context, row, call.cancellation, model, fitted[0], decoders);
    const span = HandlerSpan.start(context);
    const run = () => handler(fitted[0], ctx);
    try {
      tell(call, await (span ? traced(span, run) : run()));
    } catch (error) {
      if (is(error, Retry) || is(error, Permanent)) return tell(call, error);
      const message = context.failure(kindOf(error));
      if (message) logFailure(ctx.fields, message, error);
      throw error;
    }
  });
}

async function traced(span: HandlerSpan, run: () => unknown): Promise<unknown> {
  let failure: Failure = [];
  try {
    const result = await span.around(run);
    failure = publicFailure(result) ?? [];
    return result;
  } catch (error) {
    failure = publicFailure(error) ?? [nameOfThrown(error), kindOf(error)];
    throw error;
  } finally {
    span.end(failure);
  }
}

function publicFailure(it: unknown): Failure | undefined {
  return is(it, Retry) || is(it, Permanent) ? [it.name, undefined, it.message] : undefined;
}

function kindOf(error: unknown): string | undefined {
  if (nameOfThrown(error) === "AbortError") return "cancelled";
  return is(error, DeckwatchError) ? error.kind : undefined;
}

/** A slip from `throw` to `return` must not pass for success. */
function tell({ calls, id }: Call, result: unknown): void {
  if (is(result, Retry)) {
    calls.answerRetry(id, result.message, result.afterMs && result.afterMs / 1000);
  } else if (is(result, Permanent)) {
    calls.answerPermanent(id, describe(result.reason), result.message);
  } else if (is(result, Requeue)) {
    calls.answerHandled(id, result.afterMs / 1000, null);
  } else {
    calls.answerHandled(id, null, unused(result));
  }
}

/** An arrow function returns whatever its last call gave, so only plain data was meant as a result. */
function unused(result: unknown): string | undefined {
  const isData = typeof result === "object" && result?.constructor === Object;
  return isData && !("metadata" in result) ? "an object" : undefined;
}

function is<T>(value: unknown, type: abstract new (...args: never[]) => T): value is T {
  try {
    return value instanceof type;
  } catch {
    // It fails on a revoked proxy.
    return false;
  }
}
