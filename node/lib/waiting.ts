// Waits for the core's futures, which are polled here and ring a bell when they can go on.

import { setImmediate } from "node:timers";
import { MessageChannel } from "node:worker_threads";

import { type Mailbox, native, type Operation, type Row } from "./native";
import { checked, seconds, type WaitOptions } from "./options";

/** How long a busy consumer keeps the event loop before other work gets a turn. */
const TURN_MS = 2;

const waiting = new Map<number, () => void>();
let lastToken = 0;

const bell = new native.Bell(() => {
  startTurn();
  for (const token of bell.take()) waiting.get(token)?.();
});

// Unlike a timer, a port is out of reach of a test runner's fake clock.
const anchor = new MessageChannel().port1;
let holds = 0;

/** Keeps the process alive until the result is called, once. */
function hold(): () => void {
  if (holds++ === 0) anchor.ref();
  return () => {
    if (--holds === 0) anchor.unref();
  };
}

/** The outcome of `operation`. A wait in the `background` does not keep the process alive. */
export function wait(
  operation: Operation,
  signal?: AbortSignal,
  background = false,
): Promise<Row[]> {
  return new Promise((resolve, reject) => {
    signal?.addEventListener("abort", poll);
    const [token, release] = [++lastToken, background ? undefined : hold()];
    waiting.set(token, poll);
    poll();

    function poll(): void {
      try {
        signal?.throwIfAborted();
        const rows = operation.poll(bell, token);
        if (rows === null) return;
        resolve(rows);
      } catch (error) {
        operation.cancel();
        // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- a signal's reason
        reject(error);
      }
      waiting.delete(token);
      signal?.removeEventListener("abort", poll);
      release?.();
    }
  });
}

let turnEnds = 0;
let nextTurn: Promise<void> | undefined;

function startTurn(): void {
  turnEnds = process.uptime() * 1000 + TURN_MS;
}

/** Whether a loop that may never have to wait should now `giveWay`. All loops share one turn. */
export function turnIsOver(): boolean {
  return process.uptime() * 1000 >= turnEnds;
}

export function giveWay(): Promise<void> {
  return (nextTurn ??= new Promise((resolve) => {
    setImmediate(() => {
      nextTurn = undefined;
      startTurn();
      resolve();
    });
  }));
}

/**
 * The next item that `convert` does not hide. Every wait comes before the take, so that an abort
 * finds nothing in hand.
 */
export async function receive<Raw, Item>(
  mailbox: Mailbox<Raw>,
  convert: (raw: Raw) => Item | undefined,
  options: WaitOptions,
  background = false,
): Promise<Item> {
  const { signal, timeoutMs } = checked(options, "signal", "timeoutMs");
  const [began, timeout] = [process.uptime(), seconds(timeoutMs)];
  for (;;) {
    if (turnIsOver()) await giveWay();
    signal?.throwIfAborted();
    const raw = mailbox.take();
    if (raw === null) {
      const left = timeout === undefined ? undefined : timeout - (process.uptime() - began);
      await wait(mailbox.ready(left), signal, background);
      continue;
    }
    const item = convert(raw);
    if (item !== undefined) return item;
  }
}
