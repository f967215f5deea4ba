// Keeps controllers going on the event loop.

import { isMainThread } from "node:worker_threads";

import { onAbort } from "./aborts";
import { serveAll } from "./calls";
import { Controller } from "./controller";
import { InvalidError } from "./errors";
import { Monitoring } from "./monitoring";
import type * as addon from "./native";
import { checked, encode, type RunOptions } from "./options";
import { wait } from "./waiting";
import { Webhooks } from "./webhooks";

const SIGNALS = ["SIGTERM", "SIGINT"] as const;

export async function run(cluster: addon.Cluster, args: unknown[]): Promise<void> {
  const isService = (it: unknown) =>
    it instanceof Controller || it instanceof Webhooks || it instanceof Monitoring;
  const services = args.flat();
  const options = isService(services.at(-1)) ? {} : (services.pop() ?? {});
  if (!services.every(isService)) {
    throw new InvalidError(
      "run takes controllers and webhooks, a Monitoring, and then one object of options",
    );
  }
  const { signal, signals = false, ...rest } = checked(options as RunOptions);
  if (typeof signals !== "boolean")
    throw new InvalidError("bad option `signals`: expected a boolean");
  if (signals && !isMainThread) {
    throw new InvalidError("bad option `signals`: only the main thread can handle signals");
  }
  const handles = services.map((it) => it.native.service());
  const running = cluster.run(handles, encode(rest));

  // A second signal finds no listener of ours, and so ends the process.
  const stop = () => {
    running.stop();
    forget();
    for (const name of SIGNALS) process.off(name, stop);
  };
  const forget = onAbort(signal, stop);
  for (const name of signals ? SIGNALS : []) process.on(name, stop);
  if (signal?.aborted) stop();

  const stopServing = serveAll(services.flatMap((it) => it.callbacks));
  try {
    await wait(running);
  } finally {
    stop();
    stopServing();
  }
}
