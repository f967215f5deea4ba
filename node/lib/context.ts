import { bodyText, kindIn, statusText } from "./bodies";
import type { Decoders } from "./decoders";
import { InvalidError } from "./errors";
import { ContextCalls } from "./request-calls";
import type { BodyOf, Given, KubernetesObject, Plain } from "./json";
import { isWhole, Kind, type PatchOf, type StatusOf } from "./kind";
import { type Fields, type HandlerLogger, loggerWith } from "./logger";
import type { Model } from "./model";
import type { Context as NativeContext, Row } from "./native";
import {
  type Abortable,
  checked,
  type ContextApplyOptions,
  type ContextCreateOptions,
  type ContextGetOptions,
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
    private readonly decoders: Decoders,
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

  /** A forced server-side apply of an object of this kind, with the primary as owner. */
  override apply<M, W>(kind: Kind<M, W>, body: Given<W>, options?: ContextApplyOptions): Promise<M>;
  /**
   * A forced server-side apply under the controller's name, with the primary as owner. It is a
   * conflict if the object exists and is not the primary's child, but see the option `adopt`.
   */
  override apply<R = KubernetesObject>(
    body: BodyOf<Given<R>>,
    options?: ContextApplyOptions,
  ): Promise<Plain<R>>;
  override apply(...args: unknown[]): Promise<unknown> {
    return this.write(args, (body, options) => super.apply(body, options));
  }

  /** Makes an object of this kind, with the primary as owner. */
  override create<M, W>(
    kind: Kind<M, W>,
    body: Given<W>,
    options?: ContextCreateOptions,
  ): Promise<M>;
  /** Makes an object, with the primary as owner. */
  override create<R = KubernetesObject>(
    body: BodyOf<Given<R>>,
    options?: ContextCreateOptions,
  ): Promise<Plain<R>>;
  override create(...args: unknown[]): Promise<unknown> {
    return this.write(args, (body, options) => super.create(body, options));
  }

  /** The server's object of this kind and name or key, if there is one. */
  override get<M>(kind: Kind<M>, name: string, options?: ContextGetOptions): Promise<M | undefined>;
  override get<R = KubernetesObject>(
    kind: string,
    name: string,
    options?: ContextGetOptions,
  ): Promise<Plain<R> | undefined>;
  override async get(
    kind: string | Kind,
    name: string,
    options?: ContextGetOptions,
  ): Promise<unknown> {
    if (!(kind instanceof Kind)) return super.get(kind, name, options);
    const found = await super.get(kind.pinnedName, name, options);
    return found && isWhole(options) ? this.fit(kind, found, false) : found;
  }

  /** Patches the object of this kind and name or key. */
  patch<M, W>(
    kind: Kind<M, W>,
    name: string,
    patch: PatchOf<Given<W>>,
    options?: PatchOptions,
  ): Promise<M>;
  /** Patches the object of this kind and name or key. */
  patch<R = KubernetesObject>(
    kind: string,
    name: string,
    patch: object,
    options?: PatchOptions,
  ): Promise<Plain<R>>;
  /** Patches the object that a body, such as the primary, describes. */
  patch<R = KubernetesObject>(
    target: object,
    patch: object,
    options?: PatchOptions,
  ): Promise<Plain<R>>;
  /** Patches the object that the patch's own `kind` and `metadata` name, else the primary. */
  patch<R = KubernetesObject>(patch: object, options?: PatchOptions): Promise<Plain<R>>;
  async patch(...args: unknown[]): Promise<unknown> {
    if (args[0] instanceof Kind) {
      const [kind, name, patch, options] = args as [Kind, string, object, PatchOptions?];
      const patched = await this.patch(kind.pinnedName, requireName(name), patch, options);
      return isWhole(options) ? this.fit(kind, patched, true) : patched;
    }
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
    kind: string | Kind,
    name: string,
    options?: DeleteOptions,
  ): Promise<KubernetesObject | undefined>;
  /** Deletes the object that a body describes, and no later one of its name. One that is already gone is no error. */
  delete(target: object, options?: DeleteOptions): Promise<KubernetesObject | undefined>;
  async delete(...args: unknown[]): Promise<unknown> {
    if (args[0] instanceof Kind) args.splice(0, 2, args[0].pinnedName, requireName(args[1]));
    const [{ kind, name, target }, [options = {}]] = addressed(args);
    const send = (rest: string) =>
      name === undefined
        ? this.native.deleteObject(bodyText(target), rest)
        : this.native.deleteNamed(String(kind), name, rest);
    return objectIn(await request(options as DeleteOptions, send));
  }

  /** Merge-patches the primary's status. `null` and `undefined` clear a field. */
  status<M, W>(kind: Kind<M, W>, status: StatusOf<Given<W>>, options?: StatusOptions): Promise<M>;
  status<R = KubernetesObject>(status: object, options?: StatusOptions): Promise<Plain<R>>;
  async status(...args: unknown[]): Promise<unknown> {
    if (args[0] instanceof Kind) {
      const [kind, status, options] = args as [Kind, object, StatusOptions?];
      kind.require(parse(this.primary[1]) as object);
      return this.fit(kind, await this.status(status, options), true);
    }
    const [status, options = {}] = args as [object, StatusOptions?];
    const send = (rest: string) =>
      this.native.status([statusText(status, options.replace), false], rest);
    return objectIn(await request(options, send));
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

  /** Sends a body, which a kind may precede. */
  private async write(
    args: unknown[],
    send: (body: object, options?: object) => Promise<unknown>,
  ): Promise<unknown> {
    if (!(args[0] instanceof Kind)) return send(...(args as [object, object?]));
    const [kind, given, options] = args as [Kind, unknown, object?];
    const written = await send(
      this.noting(() => kind.stamped(given)),
      options,
    );
    return isWhole(options) ? this.fit(kind, written, true) : written;
  }

  /** @internal */
  protected textOf(body: unknown): string {
    return this.noting(() => bodyText(body, kindIn(body)));
  }

  /** After a body that could not be made, `prune` must not take its child for unwanted. */
  private noting<T>(make: () => T): T {
    try {
      return make();
    } catch (error) {
      this.native.noteBadBody();
      throw error;
    }
  }

  /** The model may be written back through a resource, which must know what it lacks. */
  private fit(kind: Kind, answer: unknown, isWritten: boolean): unknown {
    if (kind.validates) this.decoders.add(kind.pinnedName, kind.decode);
    return kind.fit(answer, isWritten);
  }
}

function requireName(name: unknown): string {
  if (typeof name === "string") return name;
  throw new InvalidError("a kind must be followed by the object's name or key");
}
