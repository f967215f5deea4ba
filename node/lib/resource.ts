import { bodyText } from "./bodies";
import { type Decoders, knownsOf } from "./decoders";
import { requireFunction } from "./functions";
import type { BodyOf, KubernetesObject, Plain } from "./json";
import type * as addon from "./native";
import { checked, encode, type WriteOptions } from "./options";
import type { ExecOptions, ForwardOptions, LogOptions } from "./options";
import { parse } from "./parsing";
import { ExecResult, Forward, linesOf } from "./pods";
import { ResourceCalls } from "./request-calls";
import { objectIn, request } from "./requests";
import { wait } from "./waiting";

type Edit = [edited: string, returned?: string | undefined];

/**
 * Reads and writes the objects of one kind on the server. Its writes are not fenced.
 *
 * A name may be a "namespace/name" key. The namespace is the body's or the key's, else the option's,
 * else the resource's, else the context's. A write that may have been applied is never sent again,
 * and its error says so.
 */
export class Resource<T = KubernetesObject> extends ResourceCalls<T> {
  /** @internal */
  protected readonly native: addon.Resource;

  /** @internal */
  constructor(
    native: addon.Resource,
    private readonly kind: string,
    private readonly decoders: Decoders,
  ) {
    super();
    this.native = native;
  }

  /**
   * Writes an object whole. With a `resourceVersion`, any change since is a `ConflictError`.
   *
   * If the cluster watches this kind with `decode`, it reads first, to keep what a model lacks.
   */
  async replace(body: BodyOf<T>, options: WriteOptions = {}): Promise<Plain<T>> {
    if (this.decoders.of(this.native).length === 0) {
      const send = (rest: string) => this.native.replaceWhole(this.textOf(body), rest);
      return objectIn(await request(options, send)) as Plain<T>;
    }
    const { signal, ...rest } = checked(options);
    const text = bodyText(body, this.kind);
    return this.rewrite(this.native.modifyNamedIn(text, encode(rest)), signal, () => [text]);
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
    edit: (stored: string) => Edit | Promise<Edit>,
  ): Promise<Plain<T>> {
    for (;;) {
      const [, stored] = await wait(modification.read(), signal);
      const [edited, returned] = await edit(stored);
      const knowns = knownsOf(this.decoders.of(this.native), stored, this.kind);
      const written = await wait(modification.writeBody(edited, returned, knowns), signal);
      if (written) return parse(written[1]) as Plain<T>;
    }
  }

  /** @internal */
  protected textOf(body: unknown): string {
    return bodyText(body, this.kind);
  }
}

function isMapping(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
