import { bodyText } from "./bodies";
import { type Decoders, knownsOf } from "./decoders";
import { requireFunction } from "./functions";
import type { Body, KubernetesObject, Plain } from "./json";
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
import { parse } from "./parsing";
import { request, requestOne } from "./requests";
import { wait } from "./waiting";

/** A body for a `Resource<T>`. With no type named, it is any object. */
export type BodyOf<T> = KubernetesObject extends T
  ? T extends KubernetesObject
    ? object
    : Body<T>
  : Body<T>;

type Edit = [edited: string, returned?: string | undefined];

/**
 * Reads and writes the objects of one kind on the server. Its writes are not fenced.
 *
 * A name may be a "namespace/name" key. The namespace is the body's or the key's, else the option's,
 * else the resource's, else the context's. A write that may have been applied is never sent again,
 * and its error says so.
 */
export class Resource<T = KubernetesObject> {
  /** @internal */
  constructor(
    private readonly native: addon.Resource,
    private readonly kind: string,
    private readonly decoders: Decoders,
  ) {}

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

  /**
   * Writes an object whole. With a `resourceVersion`, any change since is a `ConflictError`.
   *
   * If the cluster watches this kind with `decode`, it reads first, to keep what a model lacks.
   */
  async replace(body: BodyOf<T>, options: WriteOptions = {}): Promise<Plain<T>> {
    if (this.decoders.of(this.native).length === 0)
      return this.send("replace", null, body, options);
    const { signal, ...rest } = checked(options);
    const text = bodyText(body, this.kind);
    return this.rewrite(this.native.modifyNamedIn(text, encode(rest)), signal, () => [text]);
  }

  /** Changes a part of an object. */
  patch(name: string, patch: object, options: PatchOptions = {}): Promise<Plain<T>> {
    return this.send("patch", name, patch, options);
  }

  /** Server-side apply. It needs a `fieldManager`, or a `name` given to `connect`. */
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
   * `change` may edit the body, or return a whole one of the same name.
   */
  async modify(
    name: string,
    change: (body: Plain<T>) => unknown,
    options: WriteOptions = {},
  ): Promise<Plain<T>> {
    requireFunction("change", change);
    const { signal, ...rest } = checked(options);
    return this.rewrite(this.native.modify(name, encode(rest)), signal, async (stored) => {
      const body = parse(stored) as Plain<T>;
      const result = await change(body);
      const returned = isMapping(result) ? bodyText(result, this.kind) : undefined;
      return [bodyText(body, this.kind), returned?.startsWith("{") ? returned : undefined];
    });
  }

  /** Reads and writes until there is no conflict. */
  private async rewrite(
    modification: addon.Modification,
    signal: AbortSignal | undefined,
    edit: (stored: string) => Edit | Promise<Edit>,
  ): Promise<Plain<T>> {
    for (;;) {
      const [[, stored]] = (await wait(modification.read(), signal)) as [addon.Row];
      const [edited, returned] = await edit(stored);
      const knowns = knownsOf(this.decoders.of(this.native), stored, this.kind);
      const [written] = await wait(modification.writeBody(edited, returned, knowns), signal);
      if (written) return parse(written[1]) as Plain<T>;
    }
  }

  private send<R>(
    verb: string,
    name: string | null,
    body: unknown,
    options: GetOptions,
  ): Promise<R> {
    return requestOne(options, (rest) =>
      this.native.send(verb, name, bodyText(body, this.kind), rest),
    );
  }
}

function isMapping(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
