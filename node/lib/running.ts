// Keeps controllers going on the event loop.

import { isMainThread } from "node:worker_threads";

import { onAbort } from "./aborts";
import { serveAll, signOfLife } from "./calls";
import { Controller } from "./controller";
import { InvalidError } from "./errors";
import type * as addon from "./native";
import { checked, encode, type RunOptions } from "./options";
import { wait } from "./waiting";

const SIGNALS = ["SIGTERM", "SIGINT"] as const;

export async function run(cluster: addon.Cluster, args: unknown[]): Promise<void> {
  const controllers = args.flat();
  const options = controllers.at(-1) instanceof Controller ? {} : (controllers.pop() ?? {});
  if (!controllers.every((it) => it instanceof Controller)) {
    throw new InvalidError("run takes controllers, and then one object of options");
  }
  const { signal, signals = false, ...rest } = checked(options as RunOptions);
  if (typeof signals !== "boolean")
    throw new InvalidError("bad option `signals`: expected a boolean");
  if (signals && !isMainThread) {
    throw new InvalidError("bad option `signals`: only the main thread can handle signals");
  }
  const alive = signOfLife();
  const running = cluster.run(
    controllers.map((it) => it.native),
    alive.calls,
    encode(rest),
  );

  // A second signal finds no listener of ours, and so ends the process.
  const stop = () => {
    running.stop();
    forget();
    for (const name of SIGNALS) process.off(name, stop);
  };
  const forget = onAbort(signal, stop);
  for (const name of signals ? SIGNALS : []) process.on(name, stop);
  if (signal?.aborted) stop();

  const stopServing = serveAll([alive, ...controllers.flatMap((it) => it.callbacks)]);
  try {
    await wait(running);
  } finally {
    stop();
    stopServing();
  }
}
