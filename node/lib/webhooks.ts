import { bodyText, kindIn } from "./bodies";
import { type Call, Callback } from "./calls";
import { InvalidError } from "./errors";
import { immediate, requireFunction, requirePlainFunction } from "./functions";
import { type KubernetesObject, type Plain, stringify } from "./json";
import { log, startRelay } from "./logger";
import { causeOf, type DecodeOptions } from "./model";
import { native, type Webhooks as NativeWebhooks } from "./native";
import { checked, encode, type WebhookOptions } from "./options";
import { parse } from "./parsing";

/** Thrown by a webhook to refuse the request. Whoever asked sees the message. */
export class Deny extends Error {
  override readonly name = "Deny";
  /** The HTTP status of the refusal, from 400 to 599. By default, 403. */
  readonly status: number | undefined;

  constructor(message: string, options: { status?: number } = {}) {
    super(message);
    this.status = checked(options, "status").status;
  }
}

/** A write that the API server is about to make. */
export interface Admission<T = KubernetesObject> {
  /** What is to be stored. It is `undefined` for a deletion. */
  readonly object: T;
  /** What is stored now, for an update or a deletion. */
  readonly old: T | undefined;
  readonly operation: "CREATE" | "UPDATE" | "DELETE" | "CONNECT";
  /** The type of `object`. For a subresource it may be another, such as a Scale. */
  readonly kind: { group: string; version: string; kind: string };
  /** What is written to. */
  readonly resource: { group: string; version: string; resource: string };
  /** The operation's CreateOptions, UpdateOptions or DeleteOptions. Empty for a CONNECT. */
  readonly options: Record<string, unknown>;
  /** Who asks. */
  readonly user: {
    username?: string;
    uid?: string;
    groups?: string[];
    extra?: Record<string, string[]>;
  };
  /** Whether nothing will be stored, so that the handler must have no side effect. */
  readonly dryRun: boolean;
  /** `null` if the server has yet to make one up. */
  readonly name: string | null;
  readonly namespace: string | null;
  readonly subresource: string | null;
  /** Tells this request from others. */
  readonly uid: string;
  /** Aborted when the handler's time is up. */
  readonly signal: AbortSignal;
  /** Adds a line that kubectl shows, whether or not the request passes. */
  readonly warn: (message: string) => void;
}

/** An `Admission` whose `object` is a model. */
export type DecodedAdmission<T> = Omit<Admission, "object"> & { readonly object: T };

/** Options of `validate` and `mutate`. */
export interface RouteOptions {
  /** With it, the manifests hold a configuration that sends the webhook this kind's writes. */
  kind?: string | undefined;
}

type Decode = DecodeOptions<unknown>["decode"];

/**
 * Admission and conversion webhooks, which every replica of `cluster.run` serves over TLS.
 *
 * A handler that throws anything but `Deny`, or runs past its time, refuses the request.
 */
export class Webhooks {
  /** @internal */
  readonly native: NativeWebhooks;
  /** @internal */
  readonly callbacks: Callback[] = [];

  constructor(options: WebhookOptions) {
    this.native = native.newWebhooks(encode(options));
    startRelay();
  }

  /** Calls `handler` for the requests that come to `path`. It throws `Deny` to refuse. */
  validate<T = KubernetesObject>(
    path: string,
    handler: (request: Admission<Plain<T>>) => unknown,
    options: RouteOptions = {},
  ): this {
    return this.route(path, false, checked(options, "kind").kind, handler);
  }

  /** As `mutate`, and `request.object` is a model. The fields that the model lacks are kept. */
  mutate<T>(
    path: string,
    handler: (request: DecodedAdmission<T>) => unknown,
    options: Pick<DecodeOptions<T>, "decode"> & RouteOptions,
  ): this;
  /** As `validate`, and the handler may edit `request.object`, or return the whole object to store. */
  mutate<T = KubernetesObject>(
    path: string,
    handler: (request: Admission<Plain<T>>) => unknown,
    options?: RouteOptions,
  ): this;
  mutate(
    path: string,
    handler: (request: never) => unknown,
    options: { decode?: Decode } & RouteOptions = {},
  ): this {
    const { decode, kind } = checked(options, "decode", "kind");
    if (decode !== undefined) requirePlainFunction("decode", decode);
    return this.route(path, true, kind, handler, decode);
  }

  /** `handler` returns the object in that version. `kind` is the name of the CRD. */
  convert<T = KubernetesObject>(
    path: string,
    handler: (object: Plain<T>, apiVersion: string) => object | Promise<object>,
    options: { kind: string },
  ): this {
    requireFunction("handler", handler);
    const { kind } = checked(options, "kind");
    const callback = new Callback(async ({ calls, id, objects, cancellation: { signal } }) => {
      const [wanted, object] = objects.map(([, text]) => parse(text));
      try {
        const { apiVersion } = wanted as { apiVersion: string };
        const converted: unknown = await handler(object as Plain<T>, apiVersion);
        // A slip from `throw` to `return` must not empty the object.
        if (converted instanceof Error) throw converted;
        calls.answerJson(id, bodyText(converted ?? null));
      } catch (error) {
        if (!signal.aborted) log("error", `the webhook ${path} failed`, error);
        throw error;
      }
    });
    this.native.convert(path, kind, callback.calls);
    this.callbacks.push(callback);
    return this;
  }

  private route(
    path: string,
    mutates: boolean,
    routedKind: string | undefined,
    handler: (request: never) => unknown,
    decode?: Decode,
  ): this {
    requireFunction("handler", handler);
    const verdictOn = async ({ objects, cancellation: { signal } }: Call): Promise<string> => {
      const [fields, given, old] = objects.map(([, text]) =>
        text === "{}" ? undefined : parse(text),
      );
      const warnings: string[] = [];
      const warn = (message: unknown) => void warnings.push(String(message));
      try {
        const kind = kindIn(given);
        const object = decode && given ? decoded(decode, given) : given;
        const before = mutates ? bodyText(object ?? null, kind) : undefined;
        const request = { ...(fields as object), object, old, signal, warn };
        const result = await handler(request as never);
        // A slip from `throw` to `return` must not admit the request.
        if (result instanceof Error) throw result;
        if (!mutates) return stringify({ object: result === false ? result : undefined, warnings });

        const after = bodyText(result ?? request.object ?? null, kind);
        if ((result ?? null) === null && after === before) return stringify({ warnings });
        const known = decode && given ? `"known":${String(before)},` : "";
        return `{"object":${after},${known}"warnings":${JSON.stringify(warnings)}}`;
      } catch (error) {
        if (error instanceof Deny)
          return stringify({ deny: error.message, status: error.status, warnings });
        if (!signal.aborted) log("error", `the webhook ${path} failed`, error);
        throw error;
      }
    };
    const callback = new Callback(async (call) =>
      call.calls.answerJson(call.id, await verdictOn(call)),
    );
    this.native.route(path, mutates, routedKind, callback.calls);
    this.callbacks.push(callback);
    return this;
  }
}

function decoded(decode: Decode, object: unknown): unknown {
  try {
    return immediate(decode(object as KubernetesObject));
  } catch (thrown) {
    if (thrown instanceof Deny) throw thrown;
    throw new InvalidError(`the object does not fit the model: ${causeOf(thrown)}`);
  }
}
