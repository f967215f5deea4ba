// The client's side of the line protocol, and the handler that all Node clients share.

import { createRequire } from "node:module";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { createInterface } from "node:readline";
import { crc32 } from "node:zlib";

const TICK_MS = 5;
const delays = monitorEventLoopDelay({ resolution: TICK_MS });
let burst = Number(process.env.BENCH_BURST);
let [calls, checksum] = [0, 0];
/** When each pod was last handled, if the driver asks. */
let times;

export const onCluster = process.env.BENCH_SCENARIO === "cluster";

/** Finds the development dependencies of the npm package. */
export const require = createRequire(new URL("../../../../node/package.json", import.meta.url));

function letters(pod) {
  let count = 0;
  for (const container of pod.spec.containers) count += container.image.length;
  for (const condition of pod.status.conditions) count += condition.status.length;
  for (const [key, value] of Object.entries(pod.metadata.labels))
    count += key.length + value.length;
  return count;
}

export function handle(pod) {
  const { name } = pod.metadata;
  checksum += crc32(`${name} ${onCluster ? letters(pod) : pod.status.phase}`);
  if (times) times[name] = (performance.timeOrigin + performance.now()) * 1e6;
  if (++calls === burst) console.log("done");
}

function report(cached) {
  const stall = onCluster ? null : Math.max(delays.max / 1e6 - TICK_MS, 0) / 1e3;
  console.log("report", JSON.stringify({ calls, checksum, cached, stall, times }));
  [calls, checksum] = [0, 0];
  delays.reset();
}

/** Starts `client` when the driver says so. It returns its cache, with `size` and maybe `list()`. */
export async function run(versions, client) {
  console.log("ready", JSON.stringify(`${versions}Node ${process.versions.node}`));
  let cache;
  for await (const line of createInterface({ input: process.stdin })) {
    const [word, count, timed] = line.split(" ");
    if (word === "start") {
      // Its ticks would cost more than events that arrive singly.
      if (!onCluster) delays.enable();
      cache = await client();
    } else if (word === "expect") {
      burst = Number(count);
      times = timed && {};
      console.log("expecting");
    } else if (word === "list") {
      for (let left = Number(count); left > 0; left--) cache.list().forEach(handle);
    } else {
      report(cache.size);
    }
  }
  process.exit(0);
}
