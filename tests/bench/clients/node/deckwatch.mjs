// deckwatch with default options: whole objects, one async subscription.

import { connect } from "deckwatch";

import { handle, require, run } from "./probe.mjs";

async function follow(pods) {
  for await (const event of pods.subscribe()) handle(event.object);
}

await run(`deckwatch ${require("./package.json").version}, `, async () => {
  const pods = (await connect()).watch("pods");
  follow(pods);
  return () => pods.size;
});
