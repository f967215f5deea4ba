// Waits for the core's futures, which are polled here and tell a notifier when they can go on.

import { performance } from "node:perf_hooks";
import timers from "node:timers";
import { MessageChannel } from "node:worker_threads";

import { onAbort } from "./aborts";
import { type Maybe, newNotifier, type Operation } from "./native";
import { checked, seconds, type WaitOptions } from "./options";

/** How long a busy consumer keeps the event loop before other work gets a turn. */
const TURN_MS = 2;

// Read once, since a test runner's fake clock replaces them.
const { setImmediate } = timers;
const { nodeTiming } = performance;

const waiting = new Map<number, () => void>();
let lastToken = 0;
let lastIdleTime = 0;

// Node delivers up to a thousand notifications in a row without running its timers. So one starts a
// turn only if the event loop has been idle, which spares a lone event from giving way first.
const notifier = newNotifier(() => {
  const { idleTime } = nodeTiming;
  if (idleTime > lastIdleTime) startTurn();
  lastIdleTime = idleTime;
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
