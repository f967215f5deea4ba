// Written by `make bindings` from the declarations in core/src. Do not edit.

import type * as core from "./handles";
import type { BodyOf, KubernetesObject, Plain } from "./json";
import type { Maybe } from "./native";
import type * as types from "./options";
import { checked } from "./options";
import { objectIn, objectsIn, request } from "./requests";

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
  async apply<R = KubernetesObject>(body: object, options: types.ContextApplyOptions = {}): Promise<R> {
    return objectIn(await request(options, (rest) => this.native.apply(this.textOf(body), rest))) as R;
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
  async create<R = KubernetesObject>(body: object, options: types.ContextCreateOptions = {}): Promise<R> {
    return objectIn(await request(options, (rest) => this.native.create(this.textOf(body), rest))) as R;
  }

  /**
   * Sets one of the primary's conditions, and leaves the others as they are. With no status, it
   * is `Unknown`. It sets `observedGeneration`, and moves `lastTransitionTime` only if the status
   * changes. A reason is one word in camel case.
   */
  async condition<R = KubernetesObject>(type: string, status: Maybe<boolean>, options: types.Abortable & { reason?: string } & { message?: string } = {}): Promise<R> {
    return objectIn(await request(checked(options, "signal", "reason", "message"), () => this.native.condition(type, status, options.reason, options.message))) as R;
  }

  /** The server's object of this kind and name or key, if there is one. */
  async get<R = KubernetesObject>(kind: string, name: string, options: types.ContextGetOptions = {}): Promise<R | undefined> {
    return objectIn(await request(options, (rest) => this.native.get(kind, name, rest))) as R | undefined;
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
export abstract class ResourceCalls<T> {
  /** @internal */
  protected abstract readonly native: core.Resource;
  /** @internal */
  protected abstract textOf(body: unknown): string;

  /** The object. It is an error of the kind `not_found` if there is none. */
  async get(name: string, options: types.GetOptions = {}): Promise<Plain<T>> {
    return objectIn(await request(options, (rest) => this.native.get(name, rest))) as Plain<T>;
  }

  /** The objects in the resource's namespace, or in all if it has none. */
  async list(options: types.ListOptions = {}): Promise<Plain<T>[]> {
    return objectsIn(await request(options, (rest) => this.native.list(rest))) as Plain<T>[];
  }

  /** Makes an object. It is a conflict if that exists. */
  async create(body: BodyOf<T>, options: types.WriteOptions = {}): Promise<Plain<T>> {
    return objectIn(await request(options, (rest) => this.native.create(this.textOf(body), rest))) as Plain<T>;
  }

  /**
   * Changes a part of an object. A model's nulls are left out, and a field of it that holds any
   * other default is refused, since it may never have been set.
   */
  async patch(name: string, patch: object, options: types.PatchOptions = {}): Promise<Plain<T>> {
    return objectIn(await request(options, (rest) => this.native.patch(name, this.textOf(patch), rest))) as Plain<T>;
  }

  /** Server-side apply. It needs a field manager, or a connection with a name. */
  async apply(body: BodyOf<T>, options: types.ApplyOptions = {}): Promise<Plain<T>> {
    return objectIn(await request(options, (rest) => this.native.apply(this.textOf(body), rest))) as Plain<T>;
  }

  /** Deletes an object, and gives its last state if the server sends one. */
  async delete(name: string, options: types.DeleteOptions = {}): Promise<Plain<T> | undefined> {
    return objectIn(await request(options, (rest) => this.native.delete(name, rest))) as Plain<T> | undefined;
  }
}
