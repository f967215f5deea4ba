// The addon, which is private. Objects and options cross as JSON text, and durations as seconds.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

import type { ErrorDocument } from "./error";
import { errorOf, InternalError } from "./errors";
import { type Library, METHODS, type Notifier } from "./handles";

export type * from "./handles";

export type Row = [key: string, text: string];
export type EventFields = [
  type: string,
  key: string | null,
  object: string | null,
  previous: string | null,
  initial: boolean,
  missed: boolean,
];
export type Maybe<T> = T | null | undefined;

interface Handle {
  dispatch(method: string, args: unknown[]): unknown;
}

interface Addon {
  Handle: { prototype: Record<string, unknown> };
  library(): Library;
  notifier(notify: () => void): Notifier;
}

function typed({ message }: Error): Error {
  const isOurs = message.startsWith("{");
  return isOurs ? errorOf(JSON.parse(message) as ErrorDocument) : new InternalError(message);
}

function bundled(path: string): Error {
  return new InternalError(
    `deckwatch cannot find its addon, ${path}. If a bundler built this program, mark "deckwatch" ` +
      "as external (esbuild: --external:deckwatch; webpack: externals; Rollup: external) and ship " +
      "node_modules/deckwatch with the bundle. Otherwise, install the package again.",
  );
}

function load(): Addon {
  const platform = `${process.platform}-${process.arch}`;
  const file = `deckwatch-${platform}.node`;
  // A bundle in ES module format has no `__dirname`.
  if (typeof __dirname !== "string") throw bundled(file);
  const path = join(__dirname, file);
  if (!existsSync(path)) {
    const files = existsSync(__dirname) ? readdirSync(__dirname) : [];
    if (!files.some((it) => /^deckwatch-.+\.node$/.test(it))) throw bundled(path);
    throw new InternalError(`this copy of deckwatch was not built for ${platform}: no ${path}`);
  }
  // Not `require`, whose cache would share one copy among a test runner's sandboxes.
  const addon = { exports: {} };
  process.dlopen(addon, path);
  return addon.exports as Addon;
}

const addon = load();
for (const [name, method] of Object.entries(METHODS)) {
  addon.Handle.prototype[name] = function (this: Handle, ...args: unknown[]): unknown {
    try {
      return this.dispatch(method, args);
    } catch (error) {
      throw typed(error as Error);
    }
  };
}

export const native = addon.library();
export const newNotifier = (notify: () => void): Notifier => addon.notifier(notify);
