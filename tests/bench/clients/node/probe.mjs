// The client's side of the line protocol, and the handler that all Node clients share.

import { createRequire } from "node:module";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { createInterface } from "node:readline";
import { crc32 } from "node:zlib";

const TICK_MS = 5;
const burst = Number(process.env.BENCH_BURST);
const delays = monitorEventLoopDelay({ resolution: TICK_MS });
let [calls, checksum] = [0, 0];

/** Finds the development dependencies of the npm package. */
export const require = createRequire(new URL("../../../../node/package.json", import.meta.url));

export function handle(pod) {
  checksum += crc32(`${pod.metadata.name} ${pod.status.phase}`);
  if (++calls === burst) console.log("done");
}

/** Starts `client` when the driver says so. It returns a function that counts its objects. */
export async function run(versions, client) {
  console.log("ready", JSON.stringify(`${versions}Node ${process.versions.node}`));
  let count;
  for await (const line of createInterface({ input: process.stdin })) {
    if (line === "start") {
      delays.enable();
      count = await client();
      continue;
    }
    const stall = Math.max(delays.max / 1e6 - TICK_MS, 0) / 1e3;
    console.log("report", JSON.stringify({ calls, checksum, cached: count(), stall }));
    [calls, checksum] = [0, 0];
    delays.reset();
  }
  process.exit(0);
}
