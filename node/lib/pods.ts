// Commands, logs and ports of pods.

import { Closing } from "./closing";
import type * as addon from "./native";
import { checked, encode, type LogOptions } from "./options";
import { giveWay, turnIsOver, wait } from "./waiting";

/** How a command in a pod ended, and what it wrote. */
export class ExecResult {
  /** @internal */
  constructor(code: number, stdout: Uint8Array, stderr: Uint8Array) {
    this.code = code;
    this.stdoutBytes = stdout;
    this.stderrBytes = stderr;
  }

  readonly code: number;
  readonly stdoutBytes: Uint8Array;
  readonly stderrBytes: Uint8Array;

  /** Its standard output as text. What is not UTF-8 becomes U+FFFD. */
  get stdout(): string {
    return textOf(this.stdoutBytes);
  }

  /** Its standard error as text. */
  get stderr(): string {
    return textOf(this.stderrBytes);
  }
}

function textOf(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}

/** A local port that leads to a pod's. It keeps the process alive until it or its cluster is closed. */
export class Forward extends Closing {
  /** Where it listens, as "127.0.0.1:port". */
  readonly address: string;
  /** The port of `address`. */
  readonly port: number;

  /** @internal */
  constructor(private readonly native: addon.Forward) {
    super();
    this.address = native.address();
    this.port = native.port();
    void wait(native.closed());
  }

  /** Stops listening, and ends every connection. */
  close(): void {
    this.native.close();
  }
}

/** @internal */
export async function* linesOf(
  pods: addon.Resource,
  name: string,
  options: LogOptions,
): AsyncGenerator<string, void, undefined> {
  const { signal, ...rest } = checked(options);
  signal?.throwIfAborted();
  const reader = pods.logs(name, encode(rest));
  try {
    for (let lines = reader.take(); lines; lines = reader.take()) {
      for (const line of lines) {
        if (turnIsOver()) await giveWay();
        signal?.throwIfAborted();
        yield line;
      }
      await wait(reader.ready(), signal);
    }
  } finally {
    reader.close();
  }
}
