// Runs the user's functions when the core asks for them.

import { ClosedError } from "./errors";
import { describe } from "./functions";
import { stringify } from "./json";
import { log } from "./logger";
import { type Calls, type Context, type EventFields, native, type Row } from "./native";
import { giveWay, turnIsOver, wait } from "./waiting";

export interface CallArgs {
  objects: Row[];
  events: EventFields[];
  context: Context | null;
  /** Aborted when the core no longer wants the answer. Its signal costs nothing until it is read. */
  cancellation: AbortController;
}

/** An answer that is JSON already. */
export class JsonText {
  constructor(readonly text: string) {}
}

/** One function of the user's. The core's end is `calls`. */
export class Callback {
  readonly calls: Calls = new native.Calls();

  constructor(private readonly answer: (args: CallArgs) => unknown) {}

  /** Answers each call, until the core has no more or `stop` is aborted. */
  async serve(stop?: AbortSignal): Promise<void> {
    const running = new Map<number, AbortController>();
    const suspend = () => {
      this.calls.suspend();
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
            const args = { objects, events, context, cancellation };
            void this.reply(id, args).then(() => running.delete(id));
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

  private async reply(id: number, args: CallArgs): Promise<void> {
    try {
      const answer = await this.answer(args);
      this.calls.answer(id, answer instanceof JsonText ? answer.text : stringify(answer ?? null));
    } catch (error) {
      this.calls.fail(id, describe(error));
    }
  }
}

/** The core renews a Lease only while this is answered, so a loop that hangs gives it up. */
export function signOfLife(): Callback {
  return new Callback(() => null);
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
