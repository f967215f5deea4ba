import { Closing } from "./closing";
import { InvalidError } from "./errors";
import type { Event, ResetMark } from "./events";
import { requireFunction, requirePlainFunction } from "./functions";
import { Groups } from "./groups";
import { type Health, healthOf } from "./health";
import { type KubernetesObject, stringify } from "./json";
import { Listener } from "./listener";
import { type AnyDecodeOptions, Model } from "./model";
import type * as addon from "./native";
import {
  checked,
  seconds,
  type Selection,
  type SubscribeOptions,
  type WaitOptions,
} from "./options";
import { Subscription } from "./subscription";
import { giveWay, turnIsOver, wait } from "./waiting";

type WithoutResets = SubscribeOptions & { resets?: false };

/**
 * A cache of the objects that a query selects, kept current through any fault.
 *
 * After faults end it holds exactly what the server holds; until then `health` says why not. Before
 * the first sync, reads throw. They never answer "empty". Each read gives values of its own.
 */
export class Watch<T = KubernetesObject> extends Closing {
  /** @internal */
  readonly model: Model<T>;
  /** @internal */
  readonly native: addon.Watch;

  /** @internal */
  constructor(native: addon.Watch, decoding: AnyDecodeOptions<T>) {
    super();
    this.native = native;
    this.model = new Model(native, decoding);
    if (decoding.decode && decoding.onInvalid) {
      // Every object is then decoded, whether or not anybody reads it.
      Listener.start(new Subscription(native, this.model, {}, true), () => undefined);
    }
  }

  /** @internal */
  static nativeOf(watch: unknown): addon.Watch {
    if (watch instanceof Watch) return watch.native;
    throw new InvalidError("a watch is needed, as `cluster.watch` returns it");
  }

  /** Whether the cache is current, and if not, why. */
  get health(): Health {
    return healthOf(this.native.health());
  }

  /** How many objects it holds. */
  get size(): number {
    if (!this.model.options.decode) return this.native.count();
    for (const key of this.native.unjudged()) this.get(key);
    return this.native.countFitting();
  }

  /**
   * Waits for the first whole listing.
   *
   * It rejects at once on a bad selector, an unknown kind or a refusal, and at its time-out with the
   * last cause. The watch goes on trying either way.
   */
  async synced(options: WaitOptions = {}): Promise<void> {
    const { timeoutMs, signal } = checked(options, "signal", "timeoutMs");
    await wait(this.native.synced(seconds(timeoutMs)), signal);
    for (const key of this.model.options.onInvalid ? this.native.unjudged() : []) {
      if (turnIsOver()) await giveWay();
      this.get(key);
    }
  }

  /** The object of this name or key. With no `namespace`, it is in the watch's only one. */
  get(name: string | number, options: { namespace?: string | undefined } = {}): T | undefined {
    const row = this.native.get(String(name), checked(options, "namespace").namespace);
    return row ? this.model.fit(...row)[0] : undefined;
  }

  /** The objects in `namespace`, or in all, that have these labels, sorted by key. */
  list(options: { namespace?: string | undefined; labels?: Selection | undefined } = {}): T[] {
    const { namespace, labels } = checked(options, "namespace", "labels");
    return this.model.fitting(this.native.list(namespace, stringify(labels ?? "")));
  }

  /** The objects that have `value` in the named index, sorted by key. */
  lookup(index: string, value: string | number | bigint | boolean): T[] {
    return this.model.fitting(this.native.lookup(index, String(value)));
  }

  /**
   * A live map from what `classify` returns to the objects that gave it.
   *
   * `undefined` or `null` leaves an object out, and an array puts it in several groups.
   */
  groupBy<K>(classify: (object: T) => K | K[] | null | undefined): Groups<K, T> {
    requirePlainFunction("classify", classify);
    return new Groups(this.native.group(), this.model, classify);
  }

  /** Starts a subscription now, whether or not the watch has synced. */
  subscribe(options?: WithoutResets): Subscription<T>;
  subscribe(options: SubscribeOptions): Subscription<T, Event<T> | ResetMark>;
  subscribe(options: SubscribeOptions = {}): Subscription<T, Event<T> | ResetMark> {
    return new Subscription(this.native, this.model, options);
  }

  /** Calls a plain or async function with each event, in order. What it throws is logged. */
  onEvent(callback: (event: Event<T>) => unknown, options?: WithoutResets): Listener;
  onEvent(callback: (event: Event<T> | ResetMark) => unknown, options: SubscribeOptions): Listener;
  onEvent(callback: (event: Event<T>) => unknown, options: SubscribeOptions = {}): Listener {
    requireFunction("callback", callback);
    return Listener.start(new Subscription(this.native, this.model, options), callback);
  }

  /** Frees the cache and ends its subscriptions. */
  close(): void {
    this.native.close();
  }

  /** What is watched, in words. */
  override toString(): string {
    return this.native.describe();
  }
}
