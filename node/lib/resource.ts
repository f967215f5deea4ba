import { requireFunction } from "./functions";
import { type Body, type KubernetesObject, type Plain, stringify } from "./json";
import type * as addon from "./native";
import {
  type ApplyOptions,
  checked,
  type DeleteOptions,
  encode,
  type GetOptions,
  type ListOptions,
  type PatchOptions,
  type WriteOptions,
} from "./options";
import { request, requestOne } from "./requests";

/** A body for a `Resource<T>`. With no type named, it is any object. */
export type BodyOf<T> = KubernetesObject extends T
  ? T extends KubernetesObject
    ? object
    : Body<T>
  : Body<T>;

/**
 * Reads and writes the objects of one kind on the server. Its writes are not fenced.
 *
 * A name may be a "namespace/name" key. The namespace is the body's or the key's, else the option's,
 * else the resource's, else the context's. A write that may have been applied is never sent again,
 * and its error says so.
 */
export class Resource<T = KubernetesObject> {
  /** @internal */
  constructor(private readonly native: addon.Resource) {}

  /** The object. It rejects with a `NotFoundError` if there is none. */
  get(name: string, options: GetOptions = {}): Promise<Plain<T>> {
    return this.send("get", name, null, options);
  }

  /** The objects in the resource's namespace, or in all if it has none. */
  list(options: ListOptions = {}): Promise<Plain<T>[]> {
    return request(options, (rest) => this.native.list(rest));
  }

  /** Makes an object. It rejects with a `ConflictError` if that exists. */
  create(body: BodyOf<T>, options: WriteOptions = {}): Promise<Plain<T>> {
    return this.send("create", null, body, options);
  }

  /** Writes an object whole. With a `resourceVersion`, any change since is a `ConflictError`. */
  replace(body: BodyOf<T>, options: WriteOptions = {}): Promise<Plain<T>> {
    return this.send("replace", null, body, options);
  }

  /** Changes a part of an object. */
  patch(name: string, patch: object, options: PatchOptions = {}): Promise<Plain<T>> {
    return this.send("patch", name, patch, options);
  }

  /** Server-side apply. */
  apply(body: BodyOf<T>, options: ApplyOptions = {}): Promise<Plain<T>> {
    return this.send("apply", null, body, options);
  }

  /** Deletes an object, and gives its last state if the server sends one. */
  delete(name: string, options: DeleteOptions = {}): Promise<Plain<T> | undefined> {
    return this.send("delete", name, null, options);
  }

  /**
   * Reads, calls `change` and replaces; again from the start after a conflict.
   *
   * `change` may edit the body, or return another of the same name.
   */
  async modify(
    name: string,
    change: (body: Plain<T>) => unknown,
    options: WriteOptions = {},
  ): Promise<Plain<T>> {
    requireFunction("change", change);
    const { signal, ...rest } = checked(options);
    const modification = this.native.modify(name, encode(rest));
    for (;;) {
      const body = await requestOne<Plain<T>>({ signal }, () => modification.read());
      const returned = await change(body);
      const text = stringify(nameOf(returned) === nameOf(body) ? returned : body);
      const [stored] = await request<Plain<T>>({ signal }, () => modification.write(text));
      if (stored !== undefined) return stored;
    }
  }

  private send<R>(
    verb: string,
    name: string | null,
    body: unknown,
    options: GetOptions,
  ): Promise<R> {
    return requestOne(options, (rest) => this.native.send(verb, name, stringify(body), rest));
  }
}

function nameOf(body: unknown): unknown {
  return (body as Partial<KubernetesObject> | undefined)?.metadata?.name;
}
