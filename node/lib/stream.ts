import { Closing } from "./closing";
import { ClosedError } from "./errors";
import type { WaitOptions } from "./options";

/** Items that are read one by one, until it is closed. */
export abstract class Stream<Item> extends Closing implements AsyncIterableIterator<Item> {
  /**
   * The next item. An abort or a time-out loses none.
   *
   * Unlike `next`, it rejects with a `ClosedError` at the end.
   */
  abstract take(options?: WaitOptions): Promise<Item>;

  /** The next step of the iteration. An abort or a time-out loses no item. */
  next(options?: WaitOptions): Promise<IteratorResult<Item, undefined>> {
    return this.take(options).then(more, end);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}

function more<Item>(value: Item): IteratorYieldResult<Item> {
  return { done: false, value };
}

function end(error: unknown): IteratorReturnResult<undefined> {
  if (error instanceof ClosedError) return { done: true, value: undefined };
  throw error;
}
