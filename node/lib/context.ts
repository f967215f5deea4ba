import { bodyText, kindIn, statusText } from "./bodies";
import { ContextCalls } from "./request-calls";
import type { KubernetesObject } from "./json";
import { type Fields, type HandlerLogger, loggerWith } from "./logger";
import type { Model } from "./model";
import type { Context as NativeContext, Row } from "./native";
import {
  type Abortable,
  checked,
  type DeleteOptions,
  type PatchOptions,
  type StatusOptions,
} from "./options";
import { addressed, patchArguments } from "./overloads";
import { parse } from "./parsing";
import { objectIn, request } from "./requests";

/** One reason for a call of a handler. */
export interface Cause {
  readonly type:
    | ("added" | "modified" | "deleted")
    | ("resync" | "requeue" | "retry" | "enqueued" | "timer" | "daemon");
  /** The kind of the object that changed, as RBAC names it: "deployments.apps". */
  readonly kind: string | undefined;
  readonly key: string | undefined;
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
export class Context extends ContextCalls {
  /** The primary's key. */
  readonly key: string;

  /** @internal */
  protected readonly native: NativeContext;

  /** @internal */
  constructor(
    native: NativeContext,
    private readonly primary: Row,
    private readonly cancellation: AbortController,
    private readonly model: Model<unknown>,
    private fitted: unknown,
  ) {
    super();
    this.native = native;
    this.key = primary[0];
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

  /** Why it runs, for logs and metrics. Do the right thing whatever they are. */
  get causes(): Cause[] {
    return this.native.causes().map(([type, kind, key]) => ({ type, kind, key }) as Cause);
  }

  /** The logger that `setLogger` was given, with `controller`, `key` and `reconcileId` as fields. */
  get log(): HandlerLogger {
    return loggerWith(this.fields);
  }

  /** @internal */
  get fields(): Fields {
    const { native, key } = this;
    return { controller: native.controller(), key, reconcileId: native.id() };
  }

  /** The primary as the cache has it now, or else the last state that fitted its model. */
  latest<T = KubernetesObject>(): T {
    const [fitted = this.fitted] = this.model.fit(...this.native.latest());
    return (this.fitted = fitted) as T;
  }

  /** Spares the child of this kind, namespace and name from this reconcile's `prune`. */
  keep(child: object): void {
    this.native.keep(this.textOf(child));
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
  /** Patches the object that the patch's own `kind` and `metadata` name, else the primary. */
  patch<R = KubernetesObject>(patch: object, options?: PatchOptions): Promise<R>;
  async patch(...args: unknown[]): Promise<unknown> {
    const [address, [patch, options = {}]] = patchArguments(args);
    const kind = address.kind ?? kindIn(address.target ?? patch) ?? kindIn(parse(this.primary[1]));
    const send = (rest: string) => {
      const text = bodyText(patch, kind);
      if (address.name !== undefined)
        return this.native.patchNamed(String(address.kind), address.name, text, rest);
      if (address.target === undefined) return this.native.patch(text, rest);
      return this.native.patchObject(bodyText(address.target), text, rest);
    };
    return objectIn(await request(options as PatchOptions, send));
  }

  /** Deletes the object of this kind and name or key. One that is already gone is no error. */
  delete(
    kind: string,
    name: string,
    options?: DeleteOptions,
  ): Promise<KubernetesObject | undefined>;
  /** Deletes the object that a body describes, and no later one of its name. One that is already gone is no error. */
  delete(target: object, options?: DeleteOptions): Promise<KubernetesObject | undefined>;
  async delete(...args: unknown[]): Promise<unknown> {
    const [{ kind, name, target }, [options = {}]] = addressed(args);
    const send = (rest: string) =>
      name === undefined
        ? this.native.deleteObject(bodyText(target), rest)
        : this.native.deleteNamed(String(kind), name, rest);
    return objectIn(await request(options as DeleteOptions, send));
  }

  /** Merge-patches the primary's status. `null` and `undefined` clear a field. */
  async status<R = KubernetesObject>(status: object, options: StatusOptions = {}): Promise<R> {
    const send = (rest: string) =>
      this.native.status([statusText(status, options.replace), false], rest);
    return objectIn(await request(options, send)) as R;
  }

  /**
   * Records a Kubernetes Event on the primary. A repeat raises the count of the first.
   *
   * A failure is logged and not thrown, unless this replica no longer leads.
   */
  async event(reason: string, message: string, options: EventOptions = {}): Promise<void> {
    const { type = "Normal", signal } = checked(options, "type", "signal");
    await request({ signal }, () => this.native.event(reason, message, type));
  }

  /** @internal */
  protected textOf(body: unknown): string {
    try {
      return bodyText(body, kindIn(body));
    } catch (error) {
      this.native.noteBadBody();
      throw error;
    }
  }
}
