// Watches on sources other than Kubernetes.

import { Callback } from "./calls";
import { Closing } from "./closing";
import { describe, requireFunction } from "./functions";
import { type Plain, type Row, stringify } from "./json";
import { startRelay } from "./logger";
import { type AnyDecodeOptions, type DecodeOptions, Model } from "./model";
import { type Feed as NativeFeed, native } from "./native";
import { type CacheOptions, checked, encode, type SourceOptions } from "./options";
import { Watch } from "./watch";

export interface PollOptions extends SourceOptions {
  /** The field path that names each row. */
  key: string;
  /** The time from the end of one fetch to the start of the next. */
  everyMs: number;
}

export type Fetch<R> = (options: { signal: AbortSignal }) => Iterable<R> | Promise<Iterable<R>>;

/** Watches anything that can be listed. Subscribers hear the differences. Calls never overlap. */
export function poll<T, R>(
  fetch: Fetch<R>,
  options: PollOptions & DecodeOptions<T, Plain<R>>,
): Watch<T>;
export function poll<R = Row>(fetch: Fetch<R>, options: PollOptions): Watch<Plain<R>>;
export function poll<T>(
  fetch: Fetch<unknown>,
  options: PollOptions & AnyDecodeOptions<T>,
): Watch<T> {
  requireFunction("fetch", fetch);
  const { key, everyMs, ...given } = checked(options);
  const [decoding, rest] = Model.split(given);
  const callback = new Callback(async ({ calls, id, cancellation: { signal } }) => {
    calls.answerJson(id, stringify(listed(await fetch({ signal })) ?? null));
  });
  const watch = native.poll(callback.calls, key, everyMs / 1000, encode(rest));
  startRelay();
  void callback.serve();
  return new Watch(watch, decoding);
}

/** Any iterable as an array. Anything else is left for the core to refuse. */
function listed(rows: unknown): unknown {
  const isIterable = typeof rows === "object" && rows !== null && Symbol.iterator in rows;
  return isIterable ? [...(rows as Iterable<unknown>)] : rows;
}

/** Rows that the program pushes. A write shows in every watch by the time it returns. */
export class Feed<R = Row> extends Closing {
  /** @internal */
  constructor(private readonly native: NativeFeed) {
    super();
  }

  /** Makes it hold exactly these rows. Subscribers hear the differences. */
  reset(rows: Iterable<R>): void {
    this.native.reset(stringify(listed(rows)));
  }

  /** Adds or replaces one row. */
  put(row: R): void {
    this.native.put(stringify(row));
  }

  /** Removes the row with this key, if there is one. */
  remove(key: string | number): void {
    this.native.remove(String(key));
  }

  /** Says that the rows may be stale. Watches are "retrying" until the next `reset`. */
  fail(cause: unknown): void {
    this.native.fail(describe(cause));
  }

  /** A watch on the rows, which syncs at the first write. */
  watch<T>(options: CacheOptions & DecodeOptions<T, Plain<R>>): Watch<T>;
  watch(options?: CacheOptions): Watch<Plain<R>>;
  watch<T>(options: CacheOptions & AnyDecodeOptions<T> = {}): Watch<T> {
    const [decoding, rest] = Model.split(checked(options));
    return new Watch(this.native.watch(encode(rest)), decoding);
  }

  /** Frees the rows and closes the watches. */
  close(): void {
    this.native.close();
  }
}

/** A feed to push rows into. `key` is the field path that names each row. */
export function source<R = Row>(options: { key: string }): Feed<R> {
  const feed = new Feed<R>(native.newFeed(checked(options, "key").key));
  startRelay();
  return feed;
}
