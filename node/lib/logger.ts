import { InvalidError } from "./errors";
import { describe } from "./functions";
import { native } from "./native";
import { wait } from "./waiting";

export type Fields = Record<string, unknown>;

/** Where deckwatch's lines go. `console` is one. A level that is left out is dropped. */
export interface Logger {
  debug?(message: string, fields?: Fields): unknown;
  info?(message: string, fields?: Fields): unknown;
  warn?(message: string, fields?: Fields): unknown;
  /** `cause` is what one of your functions threw, or the fields of a handler's line. */
  error?(message: string, cause?: unknown): unknown;
  /** As in pino and winston. With it, the fields of a handler's line go here and not after the message. */
  child?(fields: Fields): Logger;
}

/** A handler's `ctx.log`. */
export type HandlerLogger = Record<
  "debug" | "info" | "warn" | "error",
  (message: string, fields?: Fields) => void
>;

type Level = keyof HandlerLogger;

const toStderr = (message: string, ...cause: unknown[]) => {
  try {
    console.error("deckwatch: %s", message, ...cause);
  } catch {
    // Showing a value runs its getters, which may throw.
    console.error("deckwatch: %s", message, ...cause.map(describe));
  }
};
const DEFAULT: Logger = { warn: toStderr, error: toStderr };

let logger = DEFAULT;
let relaying = false;

/** Sends all log lines to `next`. With none, warnings and errors go to stderr again. */
export function setLogger(next: Logger = DEFAULT): void {
  if (typeof next !== "object" || (next as unknown) === null) {
    throw new InvalidError("a logger is an object with any of debug, info, warn and error");
  }
  flush();
  logger = next;
}

/** @internal */
export function log(level: Level, ...line: [message: string, cause?: unknown]): void {
  logTo(() => logger, level, line);
}

/** @internal */
export function loggerWith(own: Fields): HandlerLogger {
  const at = (level: Level) => (message: string, more?: Fields) => {
    const fields = { ...own, ...more };
    logTo(
      () => logger.child?.(fields) ?? logger,
      level,
      logger.child ? [message] : [message, fields],
    );
  };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}

/**
 * What a handler threw. It takes the fields' place after the message, so only a `child` gets those.
 * @internal
 */
export function logFailure(fields: Fields, message: string, cause: unknown): void {
  logTo(() => logger.child?.(fields) ?? logger, "error", [message, cause]);
}

function logTo(target: () => Logger, level: Level, line: [string, unknown?]): void {
  const write = async () => {
    await (target() as Record<Level, Logger["error"]>)[level]?.(...line);
  };
  write().catch((failure: unknown) => {
    toStderr(`the logger failed on "${line[0]}"`, failure);
  });
}

/**
 * Passes the core's records on from now until the process exits.
 * @internal
 */
export function startRelay(): void {
  if (relaying) return;
  relaying = true;
  process.on("exit", flush);
  void (async () => {
    for (;;) {
      await wait(native.logsReady(), undefined, true);
      flush();
    }
  })();
}

function flush(): void {
  const records = JSON.parse(native.takeLogs()) as { level: Level; message: string }[];
  for (const { level, message } of records) log(level, message);
}
