import { bodyText, kindIn, statusText } from "./bodies";
import type { KubernetesObject } from "./json";
import type { Context as NativeContext, Row } from "./native";
import {
  type Abortable,
  type AdoptOptions,
  type ApplyOptions,
  checked,
  type DeleteOptions,
  type OwnedOptions,
  type PatchOptions,
  type StatusOptions,
  type WriteOptions,
} from "./options";
import { type Address, addressed, patchArguments } from "./overloads";
import { parse } from "./parsing";
import { request, requestOne } from "./requests";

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
    private readonly primary: Row,
    private readonly cancellation: AbortController,
  ) {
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

  /**
   * A forced server-side apply under the controller's name, with the primary as owner.
   *
   * It rejects with a `ConflictError` if the object exists and is not the primary's child.
   */
  apply<R = KubernetesObject>(
    body: object,
    options: ApplyOptions & OwnedOptions & AdoptOptions = {},
  ): Promise<R> {
    return this.send("apply", {}, body, options);
  }

  /** Makes an object, with the primary as owner. */
  create<R = KubernetesObject>(
    body: object,
    options: WriteOptions & OwnedOptions = {},
  ): Promise<R> {
    return this.send("create", {}, body, options);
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
    return this.send("patch", address, patch, options as PatchOptions, kind);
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
    const [address, [options = {}]] = addressed(args);
    return this.send("delete", address, null, options as DeleteOptions);
  }

  /** Merge-patches the primary's status. `null` and `undefined` clear a field. */
  status<R = KubernetesObject>(status: object, options: StatusOptions = {}): Promise<R> {
    return requestOne(options, (rest) =>
      this.native.status(statusText(status, options.replace), false, rest),
    );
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
    { kind, name, target }: Address,
    body: unknown,
    options: Abortable,
    bodyKind?: string,
  ): Promise<R> {
    return requestOne(options, (rest) => {
      const targetText = target === undefined ? undefined : bodyText(target);
      const text = bodyText(body, bodyKind ?? kindIn(body));
      return this.native.send(verb, kind, name, targetText, text, rest);
    });
  }
}
