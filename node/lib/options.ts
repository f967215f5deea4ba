// The options that the binding itself reads, and how the others reach the core.

import { InvalidError } from "./errors";
import { stringify } from "./json";
import type { Selector } from "./selector";

export type * from "./option-types";

/** Selector text as kubectl takes it, a mapping of keys to their values, or a `Selector`. */
export type Selection = string | Record<string, string> | Selector;

export interface Abortable {
  /** Gives up the wait, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

export interface WaitOptions extends Abortable {
  /** After this long the wait rejects with a `TimeoutError`. */
  timeoutMs?: number | undefined;
}

export interface Closable {
  /** Closes the subscription. An iteration then throws the signal's reason. */
  signal?: AbortSignal | undefined;
}

export interface Stoppable {
  /** Ends the run in good order. It then resolves. */
  signal?: AbortSignal | undefined;
  /** Whether SIGTERM and SIGINT do so too. Off by default. */
  signals?: boolean;
}

/**
 * Options that the core reads, as text. `Infinity` is a duration like any other.
 * @internal
 */
export function encode(options: object): string {
  const finite = ([name, value]: [string, unknown]) => {
    return [name, value === Infinity ? Number.MAX_SAFE_INTEGER : value];
  };
  return stringify(Object.fromEntries(Object.entries(checked(options)).map(finite)));
}

/**
 * Refuses what is no object, a `signal` that is none and, given `names`, any option but those.
 * @internal
 */
export function checked<O>(options: O, ...names: (keyof O)[]): O {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new InvalidError("options must be given as one object");
  }
  const { signal } = options as { signal?: Partial<AbortSignal> | null };
  if (signal !== undefined && typeof signal?.throwIfAborted !== "function") {
    throw new InvalidError("bad option `signal`: expected an AbortSignal");
  }
  const known = names.map(String);
  const unknown = Object.keys(options).find((name) => known.length > 0 && !known.includes(name));
  if (unknown === undefined) return options;
  throw new InvalidError(`unknown option \`${unknown}\`, expected ${known.join(" or ")}`);
}

/**
 * A `timeoutMs` as the core takes it.
 * @internal
 */
export function seconds(milliseconds: number | undefined): number | undefined {
  if (milliseconds === undefined) return undefined;
  if (typeof milliseconds === "number" && !Number.isNaN(milliseconds)) return milliseconds / 1000;
  throw new InvalidError("bad option `timeoutMs`: expected a number");
}
