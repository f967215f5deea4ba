// Waits for the core's futures, which are polled here and tell a notifier when they can go on.

import timers from "node:timers";
import { MessageChannel } from "node:worker_threads";

import { onAbort } from "./aborts";
import { type Maybe, newNotifier, type Operation } from "./native";
import { checked, seconds, type WaitOptions } from "./options";

/** How long a busy consumer keeps the event loop before other work gets a turn. */
const TURN_MS = 2;

// Read once, since a test runner's fake clock replaces it.
const { setImmediate } = timers;

const waiting = new Map<number, () => void>();
let lastToken = 0;

// A notification starts no turn: Node delivers up to a thousand in a row without running its timers.
const notifier = newNotifier(() => {
  for (const token of notifier.take()) waiting.get(token)?.();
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
export function wait<T>(
  operation: Operation<T>,
  signal?: AbortSignal,
  background = false,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const token = ++lastToken;
    const forget = onAbort(signal, poll);
    const release = background ? undefined : hold();
    waiting.set(token, poll);
    poll();

    function poll(): void {
      try {
        signal?.throwIfAborted();
        const outcome = operation.poll(notifier, token);
        if (outcome.length === 0) return;
        resolve(outcome[0] as T);
      } catch (error) {
        operation.cancel();
        // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- a signal's reason
        reject(error);
      }
      waiting.delete(token);
      forget();
      release?.();
    }
  });
}

let turnEnds = 0;
let nextTurn: Promise<void> | undefined;

/** Whether a loop that may never have to wait should now `giveWay`. All loops share one turn. */
export function turnIsOver(): boolean {
  return process.uptime() * 1000 >= turnEnds;
}

export function giveWay(): Promise<void> {
  return (nextTurn ??= new Promise((resolve) => {
    setImmediate(() => {
      nextTurn = undefined;
      turnEnds = process.uptime() * 1000 + TURN_MS;
      resolve();
    });
  }));
}

interface Mailbox<T> {
  ready(timeout: Maybe<number>): Operation<void>;
  take(): Maybe<T>;
}

/**
 * The next item that `convert` does not hide. Every wait comes before the take, so that an abort
 * finds nothing in hand.
 */
export async function receive<Raw, Item>(
  mailbox: Mailbox<Raw>,
  convert: (raw: Raw) => Item | undefined,
  options: WaitOptions | undefined,
  background = false,
): Promise<Item> {
  const signal = options === undefined ? undefined : checked(options, "signal", "timeoutMs").signal;
  const timeout = seconds(options?.timeoutMs);
  const deadline = timeout === undefined ? undefined : process.uptime() + timeout;
  for (;;) {
    if (turnIsOver()) await giveWay();
    signal?.throwIfAborted();
    const raw = mailbox.take() ?? undefined;
    if (raw === undefined) {
      const left = deadline === undefined ? undefined : deadline - process.uptime();
      await wait(mailbox.ready(left), signal, background);
      continue;
    }
    const item = convert(raw);
    if (item !== undefined) return item;
  }
}
