// Runs the user's functions when the core asks for them.

import { ClosedError } from "./errors";
import { describe } from "./functions";
import { log } from "./logger";
import { type Calls, type Context, type EventFields, type Maybe, native, type Row } from "./native";
import { giveWay, turnIsOver, wait } from "./waiting";

/** One call of a function, which answers it through `calls`. */
export interface Call {
  calls: Calls;
  id: number;
  objects: Row[];
  events: EventFields[];
  context: Maybe<Context>;
  /** Aborted when the core no longer wants the answer. Its signal costs nothing until it is read. */
  cancellation: AbortController;
}

/** One function of the user's. The core's end is `calls`. */
export class Callback {
  readonly calls = native.newCalls();

  constructor(private readonly answer: (call: Call) => Promise<void>) {}

  /** Answers each call, until the core has no more or `stop` is aborted. */
  async serve(stop?: AbortSignal): Promise<void> {
    const running = new Map<number, AbortController>();
    const suspend = () => {
      this.calls.pause();
      for (const cancellation of running.values()) cancellation.abort();
    };
    // At once, so that it cannot fall into the next run.
    stop?.addEventListener("abort", suspend);
    this.calls.resume();
    try {
      for (;;) {
        for (const [id, start, objects, events, context] of this.calls.take()) {
          if (start) {
            const cancellation = new AbortController();
            running.set(id, cancellation);
            void this.answer({ calls: this.calls, id, objects, events, context, cancellation })
              .catch((error: unknown) => this.calls.fail(id, describe(error)))
              .then(() => running.delete(id));
          } else {
            running.get(id)?.abort();
          }
        }
        if (turnIsOver()) await giveWay();
        await wait(this.calls.ready(), stop, true);
      }
    } catch (error) {
      if (stop?.aborted) return;
      if (!(error instanceof ClosedError)) log("error", "a function is no longer called", error);
      suspend();
    }
  }
}

/** Serves all `callbacks` until the result is called. */
export function serveAll(callbacks: Callback[]): () => void {
  const stops = callbacks.map((callback) => {
    const stop = new AbortController();
    void callback.serve(stop.signal);
    return stop;
  });
  return () => {
    for (const stop of stops) stop.abort();
  };
}
