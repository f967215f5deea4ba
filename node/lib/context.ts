import { type KubernetesObject, stringify } from "./json";
import { type Context as NativeContext, native } from "./native";
import {
  type Abortable,
  type ApplyOptions,
  checked,
  type DeleteOptions,
  type PatchOptions,
  type WriteOptions,
} from "./options";
import { request, requestOne } from "./requests";

export interface OwnedOptions {
  /** Whether the primary becomes the owner. The default is that it does. */
  owned?: boolean;
}

export interface EventOptions extends Abortable {
  /** "Normal" by default. */
  type?: "Normal" | "Warning";
}

/**
 * One reconcile's way to write. The namespace defaults to the primary's.
 *
 * The key's next reconcile waits until the controller's caches show these writes. None begins once
 * this replica has stopped leading.
 */
export class Context {
  /** The primary's key. */
  readonly key: string;

  /** @internal */
  constructor(
    private readonly native: NativeContext,
    key: string,
    private readonly cancellation: AbortController,
  ) {
    this.key = key;
  }

  /** 1, plus the failures since this key was last reconciled. */
  get attempt(): number {
    return this.native.attempt();
  }

  /** Whether the handler should stop: its time is up, or this replica no longer leads. */
  get cancelled(): boolean {
    return this.native.isCancelled();
  }

  /** Aborted when the handler should stop. Its key and its worker stay taken until it does. */
  get signal(): AbortSignal {
    return this.cancellation.signal;
  }

  /** A forced server-side apply under the controller's name, with the primary as owner. */
  apply<R = KubernetesObject>(body: object, options: ApplyOptions & OwnedOptions = {}): Promise<R> {
    return this.send("apply", [], body, options);
  }

  /** Makes an object, with the primary as owner. */
  create<R = KubernetesObject>(
    body: object,
    options: WriteOptions & OwnedOptions = {},
  ): Promise<R> {
    return this.send("create", [], body, options);
  }

  /** Patches the object of this kind and name or key. */
  patch<R = KubernetesObject>(
    kind: string,
    name: string,
    patch: object,
    options?: PatchOptions,
  ): Promise<R>;
  /** Patches the object that a body, such as the primary, describes. */
  patch<R = KubernetesObject>(target: object, patch: object, options?: PatchOptions): Promise<R>;
  async patch(...args: unknown[]): Promise<unknown> {
    const [target, [patch, options = {}]] = addressed(args);
    return this.send("patch", target, patch, options as PatchOptions);
  }

  /** Deletes the object of this kind and name or key. One that is already gone is no error. */
  delete(
    kind: string,
    name: string,
    options?: DeleteOptions,
  ): Promise<KubernetesObject | undefined>;
  /** Deletes the object that a body describes. One that is already gone is no error. */
  delete(target: object, options?: DeleteOptions): Promise<KubernetesObject | undefined>;
  async delete(...args: unknown[]): Promise<unknown> {
    const [target, [options = {}]] = addressed(args);
    return this.send("delete", target, null, options as DeleteOptions);
  }

  /** Merge-patches the primary's status with exactly this. */
  async status<R = KubernetesObject>(status: object, options: Abortable = {}): Promise<R> {
    return requestOne(checked(options, "signal"), () => this.native.status(stringify(status)));
  }

  /**
   * Records a Kubernetes Event on the primary. A repeat raises the count of the first.
   *
   * A failure is logged and not thrown, unless this replica no longer leads.
   */
  async event(reason: string, message: string, options: EventOptions = {}): Promise<void> {
    const { type = "Normal" } = checked(options, "type", "signal");
    await request(options, () => this.native.event(reason, message, type));
  }

  private send<R>(
    verb: string,
    [kind, name]: string[],
    body: unknown,
    options: Abortable,
  ): Promise<R> {
    return requestOne(options, (rest) => this.native.send(verb, kind, name, stringify(body), rest));
  }
}

/** The kind and key that the first one or two arguments name, and the other arguments. */
function addressed(args: unknown[]): [string[], unknown[]] {
  if (typeof args[0] === "string" && typeof args[1] === "string") {
    return [[args[0], args[1]], args.slice(2)];
  }
  return [native.address(stringify(args[0] ?? null)), args.slice(1)];
}
