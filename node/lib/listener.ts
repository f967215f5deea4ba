import { Closing } from "./closing";
import { ClosedError } from "./errors";
import type { Event } from "./events";
import { log } from "./logger";
import { isPermanent, type Subscription } from "./subscription";

/** A callback that hears a watch's events until this or the watch is closed. */
export class Listener extends Closing {
  private readonly subscription: Closing;

  private constructor(subscription: Closing) {
    super();
    this.subscription = subscription;
  }

  /** @internal */
  static start<T>(subscription: Subscription<T>, callback: (event: Event<T>) => unknown): Listener {
    subscription.native.feedCallback();
    void listen(subscription, callback);
    return new Listener(subscription);
  }

  /** Stops calling back. A call that is running finishes. */
  close(): void {
    void this.subscription.close();
  }
}

async function listen<T>(events: Subscription<T>, callback: (event: Event<T>) => unknown) {
  for (;;) {
    let event;
    try {
      event = await events.take();
    } catch (error) {
      // A signal's reason may be any error, even one of ours.
      if (events.isClosed || error instanceof ClosedError) break;
      log("error", `an onEvent callback gets no events: ${(error as Error).message}`);
      if (!isPermanent(error)) break;
      events.native.waitForKind();
      continue;
    }
    try {
      await callback(event);
    } catch (error) {
      log("error", `the onEvent callback failed on ${event.type} ${event.key}`, error);
    }
  }
  events.close();
}
