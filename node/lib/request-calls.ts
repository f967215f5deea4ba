// Written by `make bindings` from the declarations in core/src. Do not edit.

import type * as core from "./handles";
import type { BodyOf, Given, KubernetesObject, Plain } from "./json";
import type { Maybe, Row } from "./native";
import type * as types from "./options";
import { checked } from "./options";
import { objectIn, request } from "./requests";

// prettier-ignore
export abstract class ContextCalls {
  /** @internal */
  protected abstract readonly native: core.Context;
  /** @internal */
  protected abstract textOf(body: unknown): string;

  /**
   * A forced server-side apply under the controller's name, with the primary as owner. It is a
   * conflict if the object exists and is not the primary's child, but see the option `adopt`.
   */
  async apply<R = KubernetesObject>(body: BodyOf<Given<R>>, options: types.ContextApplyOptions = {}): Promise<Plain<R>> {
    return objectIn(await request(options, (rest) => this.native.apply(this.textOf(body), rest))) as Plain<R>;
  }

  /**
   * Deletes the children in `owns` watches that earlier reconciles applied, and that this one has
   * neither applied nor passed to `keep`. It refuses after an apply that failed or still runs, in a
   * timer or a daemon, and if the controller's field manager may be another's too.
   */
  async prune(options: types.Abortable = {}): Promise<void> {
    await request(checked(options, "signal"), () => this.native.prune());
  }

  /** Makes an object, with the primary as owner. */
  async create<R = KubernetesObject>(body: BodyOf<Given<R>>, options: types.ContextCreateOptions = {}): Promise<Plain<R>> {
    return objectIn(await request(options, (rest) => this.native.create(this.textOf(body), rest))) as Plain<R>;
  }

  /**
   * Sets one of the primary's conditions, and leaves the others as they are. With no status, it
   * is `Unknown`. It sets `observedGeneration`, and moves `lastTransitionTime` only if the status
   * changes. A reason is one word in camel case.
   */
  async condition<R = KubernetesObject>(type: string, status: Maybe<boolean>, options: types.Abortable & { reason?: string } & { message?: string } = {}): Promise<Plain<R>> {
    return objectIn(await request(checked(options, "signal", "reason", "message"), () => this.native.condition(type, status, options.reason, options.message))) as Plain<R>;
  }

  /** The server's object of this kind and name or key, if there is one. */
  async get<R = KubernetesObject>(kind: string, name: string, options: types.ContextGetOptions = {}): Promise<Plain<R> | undefined> {
    return objectIn(await request(options, (rest) => this.native.get(kind, name, rest))) as Plain<R> | undefined;
  }

  /**
   * Waits on the clock that a fake cluster moves. It ends with an error, which is not logged, once
   * the handler should stop.
   */
  async sleep(timeMs: number, options: types.Abortable = {}): Promise<void> {
    await request(checked(options, "signal"), () => this.native.sleep(timeMs / 1000));
  }
}

// prettier-ignore
export abstract class ResourceCalls<Read, Written, Patch> {
  /** @internal */
  protected abstract readonly native: core.Resource;
  /** @internal */
  protected abstract textOf(body: unknown): string;
  /** @internal */
  protected abstract read(row: Maybe<Row>, call: string, options: object): unknown;

  /** The object. It is an error of the kind `not_found` if there is none. */
  async get(name: string, options: types.GetOptions = {}): Promise<Read> {
    return this.read(await request(options, (rest) => this.native.get(name, rest)), "get", options) as Read;
  }

  /** The objects in the resource's namespace, or in all if it has none. */
  async list(options: types.ListOptions = {}): Promise<Read[]> {
    return (await request(options, (rest) => this.native.list(rest))).map((row) => this.read(row, "list", options)) as Read[];
  }

  /** Makes an object. It is a conflict if that exists. */
  async create(body: Written, options: types.WriteOptions = {}): Promise<Read> {
    return this.read(await request(options, (rest) => this.native.create(this.textOf(body), rest)), "create", options) as Read;
  }

  /**
   * Changes a part of an object. A model's nulls are left out, and a field of it that holds any
   * other default is refused, since it may never have been set.
   */
  async patch(name: string, patch: Patch, options: types.PatchOptions = {}): Promise<Read> {
    return this.read(await request(options, (rest) => this.native.patch(name, this.textOf(patch), rest)), "patch", options) as Read;
  }

  /** Server-side apply. It needs a field manager, or a connection with a name. */
  async apply(body: Written, options: types.ApplyOptions = {}): Promise<Read> {
    return this.read(await request(options, (rest) => this.native.apply(this.textOf(body), rest)), "apply", options) as Read;
  }

  /** Deletes an object, and gives its last state if the server sends one. */
  async delete(name: string, options: types.DeleteOptions = {}): Promise<Read | undefined> {
    return this.read(await request(options, (rest) => this.native.delete(name, rest)), "delete", options) as Read | undefined;
  }
}
