import { InvalidError } from "./errors";
import { type Event, eventOf } from "./events";
import { filter, type FilterOptions } from "./filters";
import { requireFunction } from "./functions";
import type { KubernetesObject } from "./json";
import { log } from "./logger";
import type { Model } from "./model";
import type * as addon from "./native";
import { checked, encode, type FeedOptions, type WaitOptions } from "./options";
import { Stream } from "./stream";
import { receive } from "./waiting";
import { Watch } from "./watch";

export interface DelayOptions {
  /** How long from now. By default, at once. */
  afterMs?: number;
}

/** @internal */
export function delayOf(options: DelayOptions): number {
  const { afterMs = 0 } = checked(options, "afterMs");
  if (typeof afterMs === "number" && afterMs >= 0) return afterMs / 1000;
  throw new InvalidError(`bad option \`afterMs\`: expected zero or more, not ${String(afterMs)}`);
}

/** One worker's turn with one key. No other gets the key until it ends, best through `run`. */
export class Work<T = KubernetesObject> {
  readonly key: string;
  /** 1, plus the failures since the key was last done. */
  readonly attempt: number;
  private readonly native;
  private readonly decode: () => Event<T>[];
  private decoded: Event<T>[] | undefined;

  /** @internal */
  constructor([key, attempt, events, feeds, native]: addon.Turn, models: Model<T>[]) {
    this.key = key;
    this.attempt = attempt;
    this.native = native;
    this.decode = () =>
      events.flatMap((it, at) => eventOf(it, models[feeds[at] as number] as Model<T>) ?? []);
  }

  /** All of the key's events since it was last done, merged if the queue passed its budget. */
  get events(): Event<T>[] {
    return (this.decoded ??= this.decode());
  }

  /** Calls `body`, and is done when that is. What it throws is logged, and the key is retried. */
  async run(body: (work: this) => unknown): Promise<void> {
    try {
      requireFunction("body", body);
      await body(this);
      this.done();
    } catch (error) {
      log("error", `attempt ${String(this.attempt)} at ${this.key} failed`, error);
      this.retry();
    }
  }

  /** Ends the turn, and forgets the key's events and failures. Only the first ending counts. */
  done(): void {
    this.native.done();
  }

  /** As `done`, and the key comes again. */
  requeue(options: DelayOptions = {}): void {
    this.native.requeue(delayOf(options));
  }

  /** Ends the turn as a failure. The key comes again after its backoff, with its events. */
  retry(): void {
    this.native.retry();
  }
}

/**
 * Keys that wait for any number of workers, as an async iterator.
 *
 * No key is with two workers at once, and any number of adds meanwhile cause one more turn. Changes
 * go ahead of the initial list and of resyncs. A worker that leaves its loop does not close it.
 */
export class Queue<T = KubernetesObject> extends Stream<Work<T>> {
  private readonly models: Model<T>[] = [];

  /** @internal */
  constructor(private readonly native: addon.Queue) {
    super();
  }

  /** How many keys are due and wait for a worker. */
  get size(): number {
    return this.native.depth();
  }

  /** Adds a key. Of several delays, the one that ends first counts. */
  add(key: string, options: DelayOptions = {}): void {
    this.native.add(key, delayOf(options));
  }

  /** Adds the key of each event that passes `when`, along with the event. */
  feed<U>(watch: Watch<U>, options: FeedOptions & FilterOptions<U> = {}): void {
    const [{ when, ...rest }, fed] = [checked(options), Watch.nativeOf(watch)];
    const callback = filter(when, watch.model);
    const number = this.native.feed(fed, callback?.calls, encode(rest));
    this.models[number] = watch.model as Model<unknown> as Model<T>;
    void callback?.serve();
  }

  take(options?: WaitOptions): Promise<Work<T>> {
    return receive(this.native, (taken) => new Work(taken, this.models), options);
  }

  /** Takes no more keys, and drops the delayed ones. Those in line are still handed out. */
  close(): void {
    this.native.close();
  }
}
