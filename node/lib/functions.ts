// Guards around the user's functions, which may be none, and may return or throw anything.

import { InvalidError } from "./errors";

export function requireFunction(name: string, value: unknown): void {
  if (typeof value !== "function") throw new InvalidError(`\`${name}\` must be a function`);
}

/** For a function that runs during a read. */
export function requirePlainFunction(name: string, value: unknown): void {
  requireFunction(name, value);
  if ((value as object).constructor.name === "AsyncFunction") {
    throw new InvalidError(`\`${name}\` cannot be async, since reads do not wait`);
  }
}

/** What such a function returned. A promise is refused, and its rejection cannot end the process. */
export function immediate<T>(result: T): T {
  if (!(result instanceof Promise)) return result;
  result.catch(() => undefined);
  throw Object.assign(new Error(), { name: "a promise, which a read cannot wait for" });
}

/** What was thrown, in words. */
export function describe(thrown: unknown): string {
  try {
    return String(thrown);
  } catch {
    return `a value of type ${typeof thrown}`;
  }
}

/** The name or type of what was thrown, without its text, which may quote a Secret. */
export function nameOfThrown(thrown: unknown): string {
  try {
    // Not `instanceof`, which fails on the errors of another realm, as in a test runner's sandbox.
    const { name, stack } = thrown as Partial<Error>;
    return typeof name === "string" && typeof stack === "string" ? name : typeof thrown;
  } catch {
    return typeof thrown;
  }
}
