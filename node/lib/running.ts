// Keeps controllers going on the event loop.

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
  const alive = signOfLife();
  const running = cluster.run(
    controllers.map((it) => it.native),
    alive.calls,
    encode(rest),
  );

  // A second signal finds no listener of ours, and so ends the process.
  const stop = () => {
    running.stop();
    signal?.removeEventListener("abort", stop);
    for (const name of SIGNALS) process.off(name, stop);
  };
  signal?.addEventListener("abort", stop);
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
