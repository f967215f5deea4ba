import { bodyText } from "./bodies";
import { type Decoders, knownsOf } from "./decoders";
import { InvalidError } from "./errors";
import { requireFunction } from "./functions";
import type { BodyOf, KubernetesObject, Plain } from "./json";
import { isWhole, type Kind } from "./kind";
import type * as addon from "./native";
import { checked, encode, type WriteOptions } from "./options";
import type { ExecOptions, ForwardOptions, LogOptions } from "./options";
import { parse } from "./parsing";
import { ExecResult, Forward, linesOf } from "./pods";
import { ResourceCalls } from "./request-calls";
import { request } from "./requests";
import { wait } from "./waiting";

type Edit = [edited: string, returned?: string | undefined];

/**
 * Reads and writes the objects of one kind on the server. Its writes are not fenced.
 *
 * A name may be a "namespace/name" key. The namespace is the body's or the key's, else the option's,
 * else the resource's, else the context's. A write that may have been applied is never sent again,
 * and its error says so.
 */
export class Resource<
  T = KubernetesObject,
  Read = Plain<T>,
  Written = BodyOf<T>,
  Patch = object,
> extends ResourceCalls<Read, Written, Patch> {
  /** @internal */
  protected readonly native: addon.Resource;

  /** @internal */
  constructor(
    native: addon.Resource,
    private readonly kind: string,
    private readonly decoders: Decoders,
    private readonly model?: Kind,
  ) {
    super();
    this.native = native;
  }

  /**
   * Writes an object whole. With a `resourceVersion`, any change since is a `ConflictError`.
   *
   * If the cluster has a model of this kind, it reads first, to keep what a model lacks.
   */
  async replace(body: Written, options: WriteOptions = {}): Promise<Read> {
    if (this.decoders.of(this.native).length === 0) {
      const send = (rest: string) => this.native.replaceWhole(this.textOf(body), rest);
      return this.read(await request(options, send), "replace", options) as Read;
    }
    const { signal, ...rest } = checked(options);
    const text = bodyText(body, this.kind);
    const modification = this.native.modifyNamedIn(text, encode(rest));
    return this.rewrite(modification, signal, options, () => [text]);
  }

  /**
   * Reads, calls `change` and replaces; again from the start after a conflict.
   *
   * `change` may edit the body, or return a whole one of the same name.
   */
  async modify(
    name: string,
    change: (body: Read) => unknown,
    options: WriteOptions = {},
  ): Promise<Read> {
    requireFunction("change", change);
    const { signal, ...rest } = checked(options);
    const modification = this.native.modify(name, encode(rest));
    const model = this.modelFor(options);
    if (model) return this.modifyModel(modification, model, change, signal);
    return this.rewrite(modification, signal, options, async (stored) => {
      const body = parse(stored) as Read;
      const result = await change(body);
      const returned = isMapping(result) ? bodyText(result, this.kind) : undefined;
      return [bodyText(body, this.kind), returned?.startsWith("{") ? returned : undefined];
    });
  }

  /**
   * Runs a program in a pod, with no shell. Any exit code is a result.
   *
   * An abort closes the connection, which may not end the program.
   */
  async exec(
    name: string,
    command: readonly string[],
    options: ExecOptions & { stdin?: string | Uint8Array | undefined } = {},
  ): Promise<ExecResult> {
    const { stdin, ...others } = checked(options);
    const start = (rest: string) => this.native.exec(name, command, stdin, rest);
    return new ExecResult(...(await request(others, start)));
  }

  /** The lines of a container's log, without their line feeds. Leaving the loop ends the request. */
  logs(name: string, options: LogOptions = {}): AsyncGenerator<string, void, undefined> {
    return linesOf(this.native, name, options);
  }

  /** Listens on a free port of 127.0.0.1, and carries each connection to a pod's port. */
  async forward(name: string, port: number, options: ForwardOptions = {}): Promise<Forward> {
    return new Forward(await request(options, (rest) => this.native.forward(name, port, rest)));
  }

  /** Reads and writes until there is no conflict. */
  private async rewrite(
    modification: addon.Modification,
    signal: AbortSignal | undefined,
    options: object,
    edit: (stored: string) => Edit | Promise<Edit>,
  ): Promise<Read> {
    for (;;) {
      const [, stored] = await wait(modification.read(), signal);
      const [edited, returned] = await edit(stored);
      const knowns = knownsOf(this.decoders.of(this.native), stored, this.kind);
      const written = await wait(modification.writeBody(edited, returned, knowns), signal);
      if (written) return this.read(written, "replace", options) as Read;
    }
  }

  /** As `rewrite`, and only what `change` does to the model is done to the object. */
  private async modifyModel(
    modification: addon.Modification,
    model: Kind,
    change: (body: Read) => unknown,
    signal: AbortSignal | undefined,
  ): Promise<Read> {
    for (;;) {
      const [, stored] = await wait(modification.read(), signal);
      const body = model.fit(parse(stored), false) as Read;
      const known = this.textOf(body);
      const [name, uid] = [nameIn(body), uidIn(body)];
      const result = await change(body);
      const isBody = isMapping(result) && this.textOf(result).startsWith("{");
      if (isBody && (nameIn(result) !== name || uidIn(result) !== uid)) {
        throw new InvalidError("`change` must edit the object in place, or return all of it");
      }
      const changed = this.textOf(isBody ? result : body);
      const written = await wait(modification.writeModel(known, changed), signal);
      if (written) return model.fit(parse(written[1]), true) as Read;
    }
  }

  /** @internal */
  protected read(row: addon.Maybe<addon.Row>, call: string, options: object): unknown {
    if (!row) return undefined;
    const object = parse(row[1]);
    const model = this.modelFor(options);
    try {
      return model ? model.fit(object, call !== "get" && call !== "list") : object;
    } catch (error) {
      // An object that does not fit can still be deleted.
      if (call === "delete") return undefined;
      throw error;
    }
  }

  private modelFor(options: object): Kind | undefined {
    return isWhole(options) ? this.model : undefined;
  }

  /** @internal */
  protected textOf(body: unknown): string {
    return bodyText(body, this.kind);
  }
}

function nameIn(body: unknown): string | undefined {
  return (body as Partial<KubernetesObject>).metadata?.name;
}

function isMapping(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function uidIn(body: unknown): string | undefined {
  return (body as Partial<KubernetesObject>).metadata?.uid;
}
