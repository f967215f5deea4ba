import { onAbort } from "./aborts";
import { InvalidError, LaggedError, NotFoundError } from "./errors";
import { type Event, eventOf } from "./events";
import type { Model } from "./model";
import type * as addon from "./native";
import { checked, encode, type SubscribeOptions, type WaitOptions } from "./options";
import { Stream } from "./stream";
import { receive, wait } from "./waiting";

/**
 * A watch's history from the moment of `subscribe()`, as an async iterator.
 *
 * There is no gap or repeat between the snapshot and the changes. It keeps the process alive until
 * it, its watch or its cluster is closed. Leaving a `for await` loop closes it.
 */
export class Subscription<T, E = Event<T>> extends Stream<E> {
  /** @internal */
  readonly native: addon.Subscription;
  private readonly convert;
  private readonly signal;
  /** While set, the process is held and `signal` is heard. */
  private attachment: AbortController | undefined;
  private closed = false;

  /** @internal */
  constructor(
    private readonly watch: addon.Watch,
    model: Model<T>,
    options: SubscribeOptions,
    private readonly isForMisfits = false,
  ) {
    super();
    const { signal, ...rest } = checked(options);
    this.native = isForMisfits ? watch.subscribeForMisfits() : watch.subscribe(encode(rest));
    this.convert = (fields: addon.EventFields) => eventOf(fields, model) as E | undefined;
    this.signal = signal;
    this.attach();
  }

  async take(options?: WaitOptions): Promise<E> {
    if (this.attachment === undefined && !this.closed) this.attach();
    try {
      return await receive(this.native, this.convert, options, this.isForMisfits);
    } catch (error) {
      // A loop that ends in an error is not told to return, and must not hold the process.
      if (error instanceof LaggedError || isPermanent(error)) this.detach();
      this.signal?.throwIfAborted();
      throw error;
    }
  }

  /** Closes it, as a `for await` loop does when it is left. */
  return(): Promise<IteratorReturnResult<undefined>> {
    this.close();
    return Promise.resolve({ done: true, value: undefined });
  }

  /** Drops the unread events and ends the iteration. */
  close(): void {
    this.closed = true;
    this.native.close();
    this.detach();
  }

  private attach(): void {
    this.attachment = new AbortController();
    const forget = onAbort(this.signal, () => this.close());
    wait(this.watch.closed(), this.attachment.signal, this.isForMisfits).then(forget, forget);
    if (this.signal?.aborted) this.close();
  }

  private detach(): void {
    this.attachment?.abort();
    this.attachment = undefined;
  }
}

function isPermanent(error: unknown): boolean {
  return error instanceof InvalidError || error instanceof NotFoundError;
}
