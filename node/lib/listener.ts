import { Closing } from "./closing";
import type { Event } from "./events";
import { log } from "./logger";
import type { Subscription } from "./subscription";

/** A callback that hears a watch's events until this or the watch is closed. */
export class Listener extends Closing {
  private readonly subscription: Closing;

  private constructor(subscription: Closing) {
    super();
    this.subscription = subscription;
  }

  /** @internal */
  static start<T>(subscription: Subscription<T>, callback: (event: Event<T>) => unknown): Listener {
    subscription.native.listen(false);
    void listen(subscription, callback);
    return new Listener(subscription);
  }

  /** Stops calling back. A call that is running finishes. */
  close(): void {
    void this.subscription.close();
  }
}

async function listen<T>(events: Subscription<T>, callback: (event: Event<T>) => unknown) {
  // The only errors are the end, and the reason of a signal that closed it.
  for (let event; (event = await events.take().catch(() => undefined));) {
    try {
      await callback(event);
    } catch (error) {
      log("error", `the onEvent callback failed on ${event.type} ${event.key}`, error);
    }
  }
  events.close();
}
