import type { Callback } from "./calls";
import type { Decoders } from "./decoders";
import { filter, type FilterOptions, type Key, keyOf, type Keys, mapper } from "./filters";
import { type Handler, handling } from "./handlers";
import type { KubernetesObject } from "./json";
import type { Model } from "./model";
import type * as addon from "./native";
import { checked, type ControllerOptions, encode } from "./options";
import { delayOf, type DelayOptions } from "./queue";
import { Watch } from "./watch";

export interface RelationOptions<U> extends FilterOptions<U> {
  /** An index of the primary watch, which holds the other object's name or key. */
  index?: string;
  /** Or a function that returns the primaries' keys. A bare name is in the object's namespace. */
  map?: (object: U) => Keys | Promise<Keys>;
}

/**
 * Calls a handler for each object of a primary watch, when it or a related object changes.
 *
 * Nothing is called until all its watches have synced, nor for an absent object. One key is with one
 * worker at a time, and a change meanwhile causes exactly one more call. Set it up first, and then
 * pass it to `cluster.run`.
 */
export class Controller<T = KubernetesObject> {
  /** @internal */
  readonly native: addon.Controller;
  /** @internal */
  readonly callbacks: Callback[] = [];
  private readonly model: Model<T>;

  /** @internal */
  constructor(
    cluster: addon.Cluster,
    private readonly decoders: Decoders,
    primary: Watch<T>,
    options: ControllerOptions & FilterOptions<T>,
  ) {
    const [{ when, ...rest }, watch] = [checked(options), Watch.nativeOf(primary)];
    this.model = primary.model;
    this.native = cluster.controller(watch, this.keep(filter(when, this.model)), encode(rest));
  }

  /** Its name in logs and metrics, and the field manager of its writes. */
  get name(): string {
    return this.native.name();
  }

  /** Sets what is called for each object that is not terminating. */
  reconcile(handler: Handler<T>): this {
    this.native.reconcile(this.handling(handler));
    return this;
  }

  /**
   * Stores the finalizer `name` on each object before its first reconcile. Once the object is
   * terminating, `handler` is called until it succeeds, and then the finalizer is removed.
   */
  finalize(name: string, handler: Handler<T>): this {
    this.native.addFinalizer(name, this.handling(handler));
    return this;
  }

  /**
   * Calls `handler` for each object once in each period, whether or not it fails.
   *
   * The first calls are spread over the period. None overlaps its key's reconcile.
   */
  every(periodMs: number, handler: Handler<T>): this {
    this.native.every(periodMs / 1000, this.handling(handler));
    return this;
  }

  /**
   * Runs one long task for each object. After a failure it starts again, with backoff.
   *
   * It holds no worker. `ctx.signal` is aborted before its object is finalized, and when that, its
   * shard or the Lease goes. `ctx.latest()` gives the object as it is now.
   */
  daemon(handler: Handler<T>): this {
    this.native.daemon(this.handling(handler));
    return this;
  }

  /** Reconciles the owner of any object of `watch` whose event passes `when`. */
  owns<U>(watch: Watch<U>, options: FilterOptions<U> = {}): this {
    const { when } = checked(options, "when");
    this.native.owns(Watch.nativeOf(watch), this.keep(filter(when, watch.model)));
    return this;
  }

  /** Reconciles the primary objects that an object of `watch` leads to, or led to. */
  watches<U>(watch: Watch<U>, options: RelationOptions<U>): this {
    const [{ index, map, when }, other] = [
      checked(options, "index", "map", "when"),
      Watch.nativeOf(watch),
    ];
    const [keys, passes] = [mapper(map, watch.model), filter(when, watch.model)];
    this.native.watches(other, index, this.keep(keys), this.keep(passes));
    return this;
  }

  /**
   * Declares a right that no watch or `owns` implies, for `deckwatch manifests`.
   *
   * `resource` is a kind with an optional subresource, as in "pods/exec". The right holds in
   * `namespace`, in all for "*", and by default wherever the primaries are.
   */
  needs(
    resource: string,
    ...verbs: string[] | [...string[], { namespace?: string | undefined }]
  ): this {
    const last = verbs.at(-1);
    const hasOptions = typeof last === "object";
    const { namespace } = checked(hasOptions ? last : {}, "namespace");
    this.native.needs(resource, (hasOptions ? verbs.slice(0, -1) : verbs) as string[], namespace);
    return this;
  }

  /** Reconciles a key. It may be called at any time. */
  enqueue(key: Key, options: DelayOptions = {}): void {
    this.native.enqueue(keyOf(key), delayOf(options));
  }

  private keep(callback: Callback | undefined): addon.Calls | undefined {
    if (callback) this.callbacks.push(callback);
    return callback?.calls;
  }

  private handling(handler: Handler<T>): addon.Calls {
    const callback = handling(handler, this.model, this.decoders);
    this.callbacks.push(callback);
    return callback.calls;
  }
}
