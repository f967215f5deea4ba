// A paged list and a watch into a Map, written by hand on `http` and `JSON.parse`.

import { get } from "node:http";
import { json } from "node:stream/consumers";

import { handle, run } from "./probe.mjs";

const cache = new Map();

function put(pod) {
  cache.set(`${pod.metadata.namespace}/${pod.metadata.name}`, pod);
  handle(pod);
}

function request(query) {
  const url = `${process.env.BENCH_URL}/api/v1/pods?${new URLSearchParams(query)}`;
  return new Promise((resolve, reject) => get(url, resolve).on("error", reject));
}

async function follow() {
  let listing = {};
  do {
    const page = await json(await request({ limit: 500, continue: listing.continue ?? "" }));
    page.items.forEach(put);
    listing = page.metadata;
  } while (listing.continue);

  const events = await request({ watch: true, resourceVersion: listing.resourceVersion });
  let rest = "";
  events.setEncoding("utf8").on("data", (chunk) => {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      const { type, object } = JSON.parse(line);
      if (type === "ADDED" || type === "MODIFIED") put(object);
    }
  });
}

await run("", () => {
  follow();
  return cache;
});
