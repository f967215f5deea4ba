// deckwatch with default options: whole objects, one async subscription.

import { connect } from "deckwatch";

import { handle, onCluster, require, run } from "./probe.mjs";

async function follow(pods) {
  for await (const event of pods.subscribe()) handle(event.object);
}

await run(`deckwatch ${require("./package.json").version}, `, async () => {
  const options = onCluster ? { indexes: { node: "spec.nodeName" } } : {};
  const pods = (await connect()).watch("pods", options);
  follow(pods);
  return pods;
});
